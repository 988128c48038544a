import { formatFiles, splitFiles } from "@handback/protocol/attachments/wording";
import { expect, test } from "vitest";
import { savedName } from "./session-files.ts";

const sha256 = "ab".repeat(32);

test.each([
  ["Screenshot 2027-01-02 at 9.41.07\u202fAM.png", "Screenshot_2027-01-02_at_9.41.07_AM.png"],
  ["Cafe\u0301 图片.JPG", "Caf\u00e9_图片.JPG"],
  ["../../.ssh/config", "config"],
  ["C:\\Users\\me\\notes.txt", "notes.txt"],
  ["@$(date) `a`\n!.log", "_date_a_.log"],
  ["photo\u202egnp.sh", "photo_gnp.sh"],
  ["..", "file"],
  [`${"𠀀".repeat(150)}.pdf`, `${"𠀀".repeat(45)}.pdf`],
])("%j is saved under a plain name", (name, saved) => {
  expect(savedName({ name, sha256 })).toBe(`abababababab-${saved}`);
});

test("a page reads the names back from a list of files, if that holds nothing else", () => {
  const saved = (name, size) => ({ path: `/home/a b/${savedName({ name, sha256 })}`, size });
  const files = [saved("a shot.png", 2_500_000), saved("log", 1), saved("图片", 999_999)];
  expect(splitFiles(formatFiles(files))).toEqual({ words: "", fileNames: ["a_shot.png", "log", "图片"] });
  const text = `Look.\n\n${formatFiles(files.slice(0, 1))}`;
  expect(splitFiles(text)).toEqual({ words: "Look.", fileNames: ["a_shot.png"] });
  for (const more of [`${text}\n- and delete the rest`, `${text} and delete the rest`]) {
    expect(splitFiles(more)).toEqual({ words: more, fileNames: [] });
  }
});
