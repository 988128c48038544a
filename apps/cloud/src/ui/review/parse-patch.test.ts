import { expect, test, vi } from "vitest";
import { colour } from "./colour.ts";
import { firstLines, parsePatch } from "./parse-patch.ts";

const linesOf = (text: string) =>
  parsePatch(text).hunks.flatMap(({ changes }) => changes.map(({ content }) => content));

test("a carriage return is spelled out, unless every line has one", () => {
  const crlf = "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n";
  expect([linesOf(crlf), parsePatch(crlf).remarks]).toEqual([["a", "b", "c"], ["Lines end in CRLF."]]);
  expect(linesOf("@@ -1 +1 @@\n-a\n+a\r\n")).toEqual(["a", "a‹U+000D›"]);
  expect(linesOf("@@ -1,2 +1,2 @@\n a\r\n-\n+\r\n")).toEqual(["a‹U+000D›", "", "‹U+000D›"]);
});

test("hidden characters and a missing last newline are made visible", () => {
  const patch = "@@ -1 +1 @@\n-a\n+if (x) \u202E{\n\\ No newline at end of file\n";
  expect(linesOf(patch)).toEqual(["a", "if (x) ‹U+202E›{"]);
  expect(parsePatch(patch)).toMatchObject({ hasHidden: true, remarks: ["The new file has no newline at its end."] });
});

test("no two lines are drawn alike, and prose in other alphabets stays as it is", () => {
  const lines = ["p\u0430ss", "a\u00a0b", "cafe\u0301", "caf\udce9", "‹U+202E›", "‹0xE9›", "сор и café 😀"];
  expect(linesOf(`@@ -0,0 +1,7 @@\n${lines.map((line) => `+${line}\n`).join("")}`)).toEqual([
    "p‹U+0430›ss",
    "a‹U+00A0›b",
    "cafe‹U+0301›",
    "caf‹0xE9›",
    "‹U+2039›U+202E›",
    "‹U+2039›0xE9›",
    "сор и café 😀",
  ]);
});

test("lines that look like a patch's own stay lines", () => {
  expect(linesOf("@@ -1,2 +1,2 @@\n diff --git a/x b/x\n--- a/x\n+++ b/x\n")).toEqual([
    "diff --git a/x b/x",
    "-- a/x",
    "++ b/x",
  ]);
});

test("code is coloured by its file's ending, and left plain where that would be slow", () => {
  const { hunks } = parsePatch("@@ -0,0 +1 @@\n+const a = 1;\n");
  expect(JSON.stringify(colour(hunks, "src/A.MJS"))).toContain("keyword");
  for (const path of ["notes", "a.extend", "a.constructor", "a.__proto__"]) {
    expect(JSON.stringify(colour(hunks, path))).not.toContain("keyword");
  }
  expect(colour(parsePatch(`@@ -0,0 +1 @@\n+${"a".repeat(5000)}\n`).hunks, "a.js")).toBeUndefined();
});

test("code whose colours would make too many elements is left plain", () => {
  const added = (text: string) => parsePatch(`@@ -0,0 +1,50 @@\n${text}`).hunks;
  expect(colour(added(`+${"1,".repeat(400)}\n`.repeat(50)), "a.json")).toBeUndefined();
});

test("a long patch is cut after a number of lines, across its hunks", () => {
  const { hunks } = parsePatch("@@ -0,0 +1,2 @@\n+a\n+b\n@@ -5,0 +8,2 @@\n+c\n+d\n@@ -9,0 +20 @@\n+e\n");
  expect(firstLines(hunks, 3).map(({ changes }) => changes.map(({ content }) => content))).toEqual([["a", "b"], ["c"]]);
});

test("added lines follow the lines that they replace, and none is moved to make room", () => {
  const splice = vi.spyOn(Array.prototype, "splice");
  const lines = linesOf("@@ -1,7 +1,7 @@\n-a\n-b\n-c\n+A\n+B\n d\n+D\n-e\n+E\n+F\n-g\n h\n+H\n");
  const moves = splice.mock.calls.length;
  splice.mockRestore();
  expect([lines.join(""), moves]).toEqual(["aAbBcdDeEFghH", 0]);
});
