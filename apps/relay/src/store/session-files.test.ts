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
