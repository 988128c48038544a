import { LIMITS } from "@handback/protocol/limits";
import { expect, test } from "vitest";
import { formatDiff } from "./assignment.ts";
import { judgeItems, placeFindings } from "./check-opinion.ts";

const file = (path: string, patch: string | null) => ({
  ...{ path, status: "modified", after: { id: "a".repeat(40) }, patch },
  lines: patch === null ? null : { added: 1, removed: 0 },
});

test("a reviewer is told which files its diff leaves out, and a long one crowds out no other", () => {
  const files = [file("lock", "+".repeat(LIMITS.opinionDiff)), file("logo", null), file("code", "@@ -1 +1 @@\n+mine")];
  const { text, remarks } = formatDiff({ files, overview: { totals: { files: 4 }, caveats: [] } });
  expect(text).toMatch(/"lock": modified\nLEFT OUT.*"logo": modified\nLEFT OUT.*"code": modified\n@@.*mine/s);
  expect(remarks.join(" ")).toMatch(/^The diff names 2 files as LEFT OUT.*1 more changed file/);
});

test("each Done when item takes exactly one verdict", () => {
  const answers = (...items: number[]) => items.map((item) => ({ item, verdict: "met", reason: "Seen" }));
  expect(judgeItems(["A", "B"], answers(2, 1)).map(({ text }) => text)).toEqual(["A", "B"]);
  for (const wrong of [[1], [1, 1], [1, 2, 3]])
    expect(() => judgeItems(["A", "B"], answers(...wrong))).toThrow("each item");
});

test("a finding is tied to a line only where the diff shows it, and names no file outside the work", () => {
  const files = [file("a.ts", "@@ -4,2 +4,3 @@\n a\n+@@ -1 +9 @@\n c")];
  const place = (path: string, line: number) => placeFindings("/code", files, [{ file: path, line, text: "Wrong" }])[0];
  expect([3, 4, 6, 7, 9].map((line) => place("./a.ts", line).version !== null)).toEqual([
    false,
    true,
    true,
    false,
    false,
  ]);
  expect(place("/code/a.ts", 5).path).toBe("a.ts");
  for (const path of ["/home/me/key", "../other/a.ts"]) expect(() => place(path, 1)).toThrow("not a file of the work");
});
