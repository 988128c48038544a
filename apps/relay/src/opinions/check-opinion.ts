/** Checks what a reviewer says against the task and the diff. */
import { isAbsolute, normalize, relative, sep } from "node:path";
import type { Finding, JudgedItem } from "@handback/protocol/opinions/opinion";
import { Refusal } from "@handback/protocol/refusal";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { numbered } from "@handback/protocol/wording";
import type { Diff } from "../review/read-diff.ts";

type Input = ToolInput<"finish_review">;

const HUNK_HEADING = /(?:^|\n)@@ -\S+ \+(\d+)(?:,(\d+))? @@/g;

export function judgeItems(doneWhen: string[], criteria: Input["criteria"] = []): JudgedItem[] {
  const items = doneWhen.flatMap((text, index) => {
    const answer = criteria.find(({ item }) => item === index + 1);
    return answer ? { number: answer.item, text, verdict: answer.verdict, reason: answer.reason } : [];
  });
  if (items.length === doneWhen.length && criteria.length === doneWhen.length) return items;
  const mend =
    doneWhen.length > 0
      ? `with exactly one entry in \`criteria\` for each item:\n${numbered(doneWhen)}`
      : "without `criteria`, since the task has no Done when items.";
  throw new Refusal("invalid_input", `Call finish_review again, ${mend}`);
}

function showsLine(patch: string, line: number): boolean {
  return [...patch.matchAll(HUNK_HEADING)].some(
    ([, start, lines = 1]) => line >= Number(start) && line < Number(start) + Number(lines),
  );
}

/** The server learns no path outside the work. A finding on a line that `files` show is tied to that version of its file. */
export function placeFindings(folder: string, files: Diff["files"], findings: Input["findings"] = []): Finding[] {
  return findings.map(({ file, line, text }) => {
    const path = (isAbsolute(file) ? relative(folder, file) : normalize(file)).replaceAll(sep, "/");
    if (path === "" || isAbsolute(path) || path.split("/")[0] === "..") {
      const mend = "Call finish_review again, with each path as the diff gives it.";
      throw new Refusal("invalid_input", `${JSON.stringify(file)} is not a file of the work. ${mend}`);
    }
    const changed = files.find((each) => each.path === path);
    const version = changed?.after && changed.patch && showsLine(changed.patch, line) ? changed.after.id : null;
    return { path, line, text, version };
  });
}
