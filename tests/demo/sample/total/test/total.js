import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/total.js";

test("the total is the sum of the expenses", () => {
  assert.equal(total({ expenses: [{ cents: 250 }, { cents: 100 }] }), 350);
});
