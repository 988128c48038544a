import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { LongResults, splitText } from "./long-results.ts";

test("parts fit, keep their characters whole, and add up to the text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", '"', "\x01", "漢", "🌍"), size: "large" });
  const property = fc.property(text, fc.integer({ min: 40, max: 200 }), (whole, bytes) => {
    const parts = splitText(whole, bytes);
    expect(parts.join("")).toBe(whole);
    expect(parts.filter((part) => Buffer.byteLength(JSON.stringify(part)) > bytes || !part.isWellFormed())).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

test("a later relay gives the other parts, and only to the process that got the first", () => {
  const paths = scratchHome();
  const resultsOf = (processId: string) => new LongResults(paths, processId, 1000);
  expect(resultsOf("one").fit("get_task", "Short.")).toBe("Short.");
  const [, result] = /result "(\w+)" and part 2/.exec(resultsOf("one").fit("get_task", `${"a".repeat(1200)}z`)) ?? [];
  expect(resultsOf("one").readMore({ result, part: 3 })).toMatch(/az\n\n\[That was the last part/);
  expect(() => resultsOf("one").readMore({ result, part: 4 })).toThrow("has 3 parts");
  for (const named of [result, `../../one/results/${result}`]) {
    expect(() => resultsOf("two").readMore({ result: named, part: 2 })).toThrow("no such result");
  }
});
