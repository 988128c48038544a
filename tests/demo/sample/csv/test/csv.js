import assert from "node:assert/strict";
import test from "node:test";
import { toCsv } from "../src/csv.js";

test("a comma in a name does not split its row", () => {
  assert.equal(toCsv({ expenses: [{ what: "Tea, cake", paidBy: "Red", cents: 900 }] }), '"Tea, cake",Red,900');
});
