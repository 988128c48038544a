/** Where comments on lines, and on ranges of them, stand among the lines that a diff draws. */
import type { ChangedFile } from "@handback/protocol/review/channel";
import type { ChangeData } from "react-diff-view";
import type { LinePlace } from "./comments.ts";

export type ShownFile = Pick<ChangedFile, "path" | "status"> & Partial<Pick<ChangedFile, "before" | "after">>;

export function placeOf({ path, before, after }: ShownFile, change: ChangeData): LinePlace {
  if (change.type === "delete") return { path, side: "old", line: change.lineNumber, version: before?.id ?? "" };
  const line = change.type === "insert" ? change.lineNumber : change.newLineNumber;
  return { path, side: "new", line, version: after?.id ?? "" };
}

/** Undefined if that side lacks the line. */
function numberOn(side: LinePlace["side"], change: ChangeData): number | undefined {
  if (change.type === "normal") return side === "old" ? change.oldLineNumber : change.newLineNumber;
  return (change.type === "delete") === (side === "old") ? change.lineNumber : undefined;
}

/** From the first of these lines to the last. */
export function linesAcross(changes: ChangeData[], ends: (ChangeData | undefined)[]): ChangeData[] {
  const indexes = ends.flatMap((end) => (end ? changes.indexOf(end) : []));
  return changes.slice(Math.min(...indexes), Math.max(...indexes) + 1);
}

export function linesAt(changes: ChangeData[], { side, line, startLine = line }: LinePlace): ChangeData[] {
  return changes.filter((change) => {
    const number = numberOn(side, change) ?? 0;
    return number >= startLine && number <= line;
  });
}

/** A range is on the side of its last line, so it starts at the first line that this side has. */
export function startOf(lines: ChangeData[], side: LinePlace["side"]): number | undefined {
  return lines.map((change) => numberOn(side, change)).find((number) => number !== undefined);
}
