import { expect, test } from "vitest";
import { mayGoOn, splitLines, withLines } from "./more-lines.ts";
import { parsePatch } from "./parse-patch.ts";

const patch = parsePatch("@@ -3,6 +3,7 @@\n c\n d\n e\n+new\n f\n g\n h\n");
const lines = splitLines("a\nb\nc\nd\ne\nnew\nf\ng\nh\ni\u202e\nj\nk\n");
const unchanged = (...ranges) =>
  withLines(patch, lines, ranges)
    .filter((hunk) => !patch.hunks.includes(hunk))
    .map(({ changes }) => changes.map((line) => `${line.oldLineNumber} ${line.newLineNumber} ${line.content}`));

test("more lines come once each, with both numbers, and hide nothing", () => {
  expect(unchanged({ from: 11, to: 99 }, { from: -1, to: 11 })).toEqual([
    ["1 1 a", "2 2 b"],
    ["9 10 i‹U+202E›", "10 11 j", "11 12 k"],
  ]);
  expect(unchanged({ from: 10, to: 10 }, { from: 12, to: 12 })).toEqual([["9 10 i‹U+202E›"], ["11 12 k"]]);
});

test("a hunk with less context than usual ends its file", () => {
  expect([patch, parsePatch("@@ -1,2 +1,3 @@\n+new\n a\n b\n")].map(({ hunks }) => mayGoOn(hunks))).toEqual([
    true,
    false,
  ]);
});
