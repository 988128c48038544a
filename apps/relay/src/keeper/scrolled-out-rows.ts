/** Skips the plain rows of a flood that would scroll out of the scrollback at once, since drawing is most of its cost. */
import type { Size } from "./contract.ts";

const LINE_END = "\r\n";
const CONTROL = /[^\P{Cc}\t\r\n]/u;
/** Characters that are sure to take one column each. */
const NARROW_RUN = /[ -~]+/g;

/** Such text sets no mode and no colour, asks nothing, and never moves the cursor up. */
export function isPlain(text: string): boolean {
  return !CONTROL.test(text);
}

function withoutScrolledOutLines(text: string, rows: number, scrollback: number): string {
  let from = 0;
  for (let lines = 0; lines < rows; lines++) {
    from = text.indexOf(LINE_END, from + 1);
    if (from < 0) return text;
  }
  let to = text.length;
  for (let lines = 0; lines <= rows + scrollback; lines++) {
    to = text.lastIndexOf(LINE_END, to - 1);
    if (to <= from) return text;
  }
  return text.slice(0, from) + text.slice(to);
}

/** Whole rows go, so the run ends in the same column. */
function withoutScrolledOutWraps(run: string, { columns, rows }: Size, scrollback: number): string {
  const first = (rows + 1) * columns;
  const skipped = Math.floor((run.length - first) / columns) - (rows + scrollback + 1);
  return skipped > 0 ? run.slice(0, first) + run.slice(first + skipped * columns) : run;
}

/**
 * For plain text. The first rows stay, since they may land above a scrolling region, and so do enough of the last to
 * replace all that the terminal holds. The result differs only for a cursor below such a region, where each line
 * overwrites the one before.
 */
export function withoutScrolledOutRows(text: string, size: Size, scrollback: number): string {
  const lines = withoutScrolledOutLines(text, size.rows, scrollback);
  if (lines.length < size.columns * scrollback) return lines;
  return lines.replace(NARROW_RUN, (run) => withoutScrolledOutWraps(run, size, scrollback));
}
