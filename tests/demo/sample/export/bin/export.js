import { readFileSync } from "node:fs";
import { toCsv } from "../src/csv.js";

console.log(toCsv(JSON.parse(readFileSync("examples/trip.json", "utf8"))));
