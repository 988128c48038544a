/** Turns a patch into hunks that hide nothing. */
import { spellOutLookAlikes } from "@handback/protocol/review/look-alikes";
import { type ChangeData, type HunkData, parseDiff } from "react-diff-view";
import { codePointMark, revealHidden } from "../tasks/reveal-hidden.ts";

/** The real names never reach the parser, which cannot read them all. */
const HEADER = "diff --git a/file b/file\n--- a/file\n+++ b/file\n";

export interface Patch {
  hunks: HunkData[];
  /** What the lines alone do not show. */
  remarks: string[];
  hasHidden: boolean;
  isCrlf: boolean;
}

/** Puts each added line after the removed line that it replaces. The parser's own option for this is quadratic. */
function pairUp(changes: readonly ChangeData[]): ChangeData[] {
  const rows: ChangeData[][] = [];
  let unpaired = 0;
  for (const [index, change] of changes.entries()) {
    if (change.type === "insert" && unpaired < rows.length) {
      rows[unpaired++]?.push(change);
      continue;
    }
    if (changes[index - 1]?.type !== "delete") unpaired = rows.length;
    rows.push([change]);
    if (change.type !== "delete") unpaired = rows.length;
  }
  return rows.flat();
}

/** No two lines come out alike, so text that reads like one of these marks has its bracket spelled out. */
export function spellOut(line: string): string {
  const marked = line
    .replace(/‹(?=U\+|0x)/g, codePointMark("2039"))
    .replace(/\p{Surrogate}/gu, (byte) => `‹0x${(byte.charCodeAt(0) - 0xdc00).toString(16).toUpperCase()}›`);
  return spellOutLookAlikes(revealHidden(marked), codePointMark);
}

export function parsePatch(text: string): Patch {
  // A carriage return is spelled out, unless every line has one.
  const isCrlf = text.includes("\r\n") && !/(?:^|\n)[ +-](?:[^\n]*[^\r\n])?\n(?!\\)/.test(text);
  const [file] = parseDiff(HEADER + (isCrlf ? text.replaceAll("\r\n", "\n") : text));
  let hasHidden = false;
  function reveal(change: ChangeData): ChangeData {
    const content = spellOut(change.content);
    hasHidden ||= change.type === "insert" && content !== change.content;
    return { ...change, content };
  }
  const hunks = (file?.hunks ?? []).map((hunk) => ({
    ...hunk,
    content: spellOut(hunk.content),
    changes: pairUp(hunk.changes).map(reveal),
  }));
  const remarks = [
    isCrlf && "Lines end in CRLF.",
    file?.oldEndingNewLine === false && "The old file has no newline at its end.",
    file?.newEndingNewLine === false && "The new file has no newline at its end.",
  ];
  return { hunks, remarks: remarks.filter((remark) => remark !== false), hasHidden, isCrlf };
}

/** The hunks as far as that many lines go. */
export function firstLines(hunks: readonly HunkData[], amount: number): HunkData[] {
  let left = amount;
  return hunks.flatMap((hunk) => {
    const changes = hunk.changes.slice(0, left);
    left -= changes.length;
    return changes.length > 0 ? { ...hunk, changes } : [];
  });
}
