import assert from "node:assert/strict";
import test from "node:test";
import { largest } from "../src/largest.js";

test("the largest expense is the one that cost the most", () => {
  assert.deepEqual(largest({ expenses: [{ cents: 100 }, { cents: 250 }] }), { cents: 250 });
});
