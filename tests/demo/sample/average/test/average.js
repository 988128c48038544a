import assert from "node:assert/strict";
import test from "node:test";
import { average } from "../src/average.js";

test("the average is the total divided among the people", () => {
  assert.equal(average({ people: ["Red", "Green"], expenses: [{ cents: 250 }, { cents: 100 }] }), 175);
});
