import { join } from "node:path";
import { expect, test } from "vitest";
import { outputOf, startProgram } from "../support/program.ts";
import { judge } from "./report.ts";

test("a named measure runs alone, and gives its figures as JSON", { tags: ["services"] }, async () => {
  const words = ["--import", "tsx", join(import.meta.dirname, "main.ts"), "size", "--no-hapi", "--json"];
  const { results } = JSON.parse(await outputOf(startProgram(process.execPath, words, {}).finished));
  expect(results).toMatchObject([{ measure: "size", handback: expect.any(Number) }]);
});

test.each([
  [{ of: "ratio", atMost: 0.1 }, 100, true],
  [{ of: "ratio", atMost: 0.1 }, 99, false],
  [{ of: "ratio", atLeast: 0.25 }, 41, false],
  [{ of: "ratio", atMost: 0.1 }, undefined, undefined],
  [{ of: "value", atMost: 5 }, 1000, false],
])("10 against the target %j, beside %s, is met: %s", (target, value, isMet) => {
  expect(judge("any", { name: "Any", unit: "ms", handback: 10, peer: { name: "Peer", value }, target }).isMet).toBe(
    isMet,
  );
});
