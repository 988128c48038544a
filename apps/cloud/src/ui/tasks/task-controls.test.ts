import { expect, test } from "vitest";
import { formatItems, parseFields, parseItems } from "./task-controls.ts";

test("a pasted list gives the same items as plain lines", () => {
  const pasted = "\uFEFF1. Tests pass\r\n\r\n- [ ] Docs say so \r\n * 2 cores suffice\r\n";
  expect(parseItems(pasted)).toEqual(["Tests pass", "Docs say so", "2 cores suffice"]);
});

test("an item of several lines survives the form", () => {
  const items = ["It prints:\n\n  hello\n- world", "It exits"];
  expect(parseItems(formatItems(items))).toEqual(items);
});

test("only edited fields are sent, and an emptied one is cleared", () => {
  expect(parseFields({ done_by: "", waits_for: " dev-1,DEV-2  DEV-3" })).toEqual({
    done_by: null,
    waits_for: ["dev-1", "DEV-2", "DEV-3"],
  });
});
