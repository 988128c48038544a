/** The unchanged lines that a patch leaves out, as hunks of their own. Lines are numbered as in the new file. */
import type { ChangeData, HunkData } from "react-diff-view";
import { type Patch, spellOut } from "./parse-patch.ts";

/** Both ends are included. */
export interface LineRange {
  from: number;
  to: number;
}

/** As many as git puts around a change. */
export const CONTEXT_LINES = 3;

/** The lines between two hunks. It is empty if `to` is less than `from`. */
export function gapBetween(above: HunkData | undefined, below: HunkData | undefined, total: number): LineRange {
  return { from: above ? above.newStart + above.newLines : 1, to: below ? below.newStart - 1 : total };
}

export function isInHunks(hunks: readonly HunkData[], line: number): boolean {
  return hunks.some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines);
}

/** Only the file's end cuts a hunk's context short. */
export function mayGoOn(hunks: readonly HunkData[]): boolean {
  const last = hunks.at(-1)?.changes.slice(-CONTEXT_LINES) ?? [];
  return last.length === CONTEXT_LINES && last.every(({ type }) => type === "normal");
}

export function splitLines(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

/** The parts of the ranges that lie in the gap, in order, with those that touch joined. */
function within(gap: LineRange, ranges: readonly LineRange[]): LineRange[] {
  const joined: LineRange[] = [];
  for (const range of ranges.toSorted((one, other) => one.from - other.from)) {
    const part = { from: Math.max(range.from, gap.from), to: Math.min(range.to, gap.to) };
    const last = joined.at(-1);
    if (part.to < part.from) continue;
    if (last && part.from <= last.to + 1) last.to = Math.max(last.to, part.to);
    else joined.push(part);
  }
  return joined;
}

export function withLines({ hunks, isCrlf }: Patch, lines: string[], ranges: readonly LineRange[]): HunkData[] {
  return [...hunks, undefined].flatMap((below, index) => {
    const above = hunks[index - 1];
    const shift = above ? above.oldStart + above.oldLines - above.newStart - above.newLines : 0;
    const added = within(gapBetween(above, below, lines.length), ranges).map(({ from, to }): HunkData => {
      const changes = lines.slice(from - 1, to).map((line, at): ChangeData => {
        const content = spellOut(isCrlf ? line.replace(/\r$/, "") : line);
        return { type: "normal", isNormal: true, content, oldLineNumber: from + at + shift, newLineNumber: from + at };
      });
      const { length } = changes;
      return { content: "", oldStart: from + shift, newStart: from, oldLines: length, newLines: length, changes };
    });
    return below ? [...added, below] : added;
  });
}
