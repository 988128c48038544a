import fc from "fast-check";
import { expect, test } from "vitest";
import { formatItems, parseItems } from "./done-when.ts";

test.each([
  "\uFEFF1. Tests pass\r\n\r\n- [ ] Docs say so \r\n * 2 cores suffice\r\n",
  "## Checks\n- [ ] Tests pass\n- [ ] \n- [x] Docs say so\n---\n-\n• 2 cores suffice",
  "Done when:\n\t1) Tests pass\n\t2) Docs say so\n\t3) 2 cores suffice",
  "Checks\n======\n\n    - Tests pass\n    - Docs say so\n    - 2 cores suffice",
  "    [ ] Tests pass\n    [] Docs say so\n    ☐ 2 cores suffice",
])("a pasted list gives the same items as plain lines: %j", (pasted) => {
  expect(parseItems(pasted)).toEqual(["Tests pass", "Docs say so", "2 cores suffice"]);
});

test("a pasted code block belongs to the item above it", () => {
  expect(parseItems("- It prints\n```\n# ok\n```\n- It exits")).toEqual(["It prints\n```\n# ok\n```", "It exits"]);
});

test("any items survive the form", () => {
  const line = fc.constantFrom("It works", "# of rows is 3", "- 5 is shown", "[ ] is drawn", "1. comes first", "---");
  const odd = fc.constantFrom("```", "<!-- x", "Done when:", "a | b", "|-|-|", "1.1 is out", "==", "- [x] y", "[x]");
  const item = fc.array(fc.oneof(line, odd, fc.constantFrom("", "  indented")), { minLength: 1, maxLength: 3 });
  const items = fc.array(item.map((lines) => lines.join("\n").trim()).filter(Boolean), { maxLength: 4 });
  fc.assert(
    fc.property(items, (given) => {
      expect(parseItems(formatItems(given))).toEqual(given);
    }),
    { seed: 19, numRuns: 500 },
  );
});
