import { LIMITS } from "@handback/protocol/limits";
import { expect, test } from "vitest";
import { INPUT_BOX_RULES } from "../agents/adapter.ts";
import { asMessage, asPastes, MESSAGE_PREFIX, showsMessage } from "./message.ts";

const CLI = INPUT_BOX_RULES;

test.each(["!ls", "  !ls", "\n\t/clear", "\u00a0@file now", "\uFEFF!ls", "\u200B!ls", "exit"])(
  "%j stays a message",
  (text) => {
    expect(asMessage(text, CLI).trimEnd()).toBe(MESSAGE_PREFIX + text.trim());
  },
);

test("other text, and a shell's commands, are typed as they are", () => {
  expect(asMessage("Hello!\r\n!there\n", CLI)).toBe("Hello!\n!there");
  expect(asMessage("/bin/ls", {})).toBe("/bin/ls");
});

test.each(["a\x1b[201~b", "a\rb", "a\x03", "a\x7f", "a\u009b", "\0", " \n", "x".repeat(LIMITS.document + 1)])(
  "control characters, blank text and too much text are refused (%#)",
  (text) => expect(() => asMessage(text, CLI)).toThrow(/^A message /),
);

test("short pastes add up to the message, and split no character", () => {
  const message = `a${"🌍".repeat(700)}\n\nb`;
  const pieces = asPastes(message, { needsShortPastes: true })
    .split("\x1b[200~")
    .map((piece) => piece.replace("\x1b[201~", ""));
  expect(pieces.join("")).toBe(message);
  expect(pieces.filter((piece) => piece.length > 700 || /\p{Surrogate}/u.test(piece))).toEqual([]);
});

test.each([
  ["> one two\n  three", true],
  ["  two three", true],
  ["> [Pasted text #1 +200 lines]", true],
  [">", false],
  ["> one two", false],
  ["> mine one two three", false],
  ["> mine[paste #1 +3 lines]", false],
  ["> one two three mine", false],
])("a box with %j shows the message alone: %s", (box, expected) => {
  expect(showsMessage(box, "one two three", CLI)).toBe(expected);
});
