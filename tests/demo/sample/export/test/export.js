import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";

test("the program prints the example trip", () => {
  assert.match(execFileSync(process.execPath, ["bin/export.js"], { encoding: "utf8" }), /^Cabin,Red,25000\n/);
});
