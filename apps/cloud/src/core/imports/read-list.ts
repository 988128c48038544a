/** Markdown or plain lines: a top-level item is a task, its nested items are its Done when list, and the rest describes it. */
import { namesTheList } from "./done-when.ts";
import { checkAmount, type Item, noteOn, type Reading, unreadable } from "./item.ts";
import { joinLines, type Line, outline, splitLines } from "./outline.ts";

interface Entry {
  line: Line;
  heading: string | undefined;
  /** All the lines that belong to it. */
  under: Line[];
}

const isWords = ({ kind }: Line): boolean => kind === "item" || kind === "text";
const isLabel = ({ kind, text }: Line): boolean => kind === "text" && /:[*_]{0,2}$/.test(text);
const isCounted = ({ numbering }: Line): boolean => /^\(?\d/.test(numbering ?? "");
const isTicked = ({ box, text }: Line): boolean => box === "ticked" || /^~~[^~]+~~$/.test(text);

function leastIndent(lines: readonly Line[]): number {
  return lines.reduce((least, { indent }) => Math.min(least, indent), Number.POSITIVE_INFINITY);
}

/** They are where nothing has a bullet, and where several stand to the left of every bullet and one has bullets right under it. */
function arePlainLinesTasks(lines: readonly Line[]): boolean {
  const bulletsAt = leastIndent(lines.filter(({ kind, text }) => kind === "item" && text));
  const outer = lines.filter((line) => line.kind === "text" && line.indent < bulletsAt && !isLabel(line));
  const hasBullets = ({ number }: Line): boolean => {
    const next = lines[number];
    return next !== undefined && (next.kind === "item" || namesTheList(next));
  };
  return bulletsAt === Number.POSITIVE_INFINITY || (outer.length > 1 && outer.some(hasBullets));
}

/** People leave out the indentation of the bullets under "1." and "2.". One such bullet may just be a mixed list. */
function areBulletsUnderNumbers(lines: readonly Line[]): boolean {
  const items = lines.filter(({ kind }) => kind === "item");
  const left = leastIndent(items);
  const outer = items.filter(({ indent }) => indent === left);
  const parents = outer.filter((line, index) => isCounted(line) && !isCounted(outer[index + 1] ?? line));
  return parents.length > 1 && parents[0]?.numbering !== parents[1]?.numbering && isCounted(outer[0] as Line);
}

function findEntries(lines: readonly Line[]): { entries: Entry[]; strays: Line[] } {
  const takesPlain = arePlainLinesTasks(lines);
  const nestsBullets = areBulletsUnderNumbers(lines);
  const entries: Entry[] = [];
  const strays: Line[] = [];
  let open: Entry | undefined;
  let heading: string | undefined;

  function isUnder(line: Line, top: Line): boolean {
    if (line.kind === "heading" || line.kind === "rule") return line.indent > top.indent;
    if (!isWords(line) || namesTheList(line)) return true;
    // A stray space before the next number does not nest it.
    if (isCounted(line) && isCounted(top) && line.indent === top.indent + 1) {
      return Number.parseInt(line.numbering ?? "", 10) !== Number.parseInt(top.numbering ?? "", 10) + 1;
    }
    if (line.indent > top.indent) return true;
    if (line.kind === "item") return nestsBullets && isCounted(top) && !isCounted(line);
    // As in Markdown, a line right under an item goes on with it.
    return !takesPlain && !isLabel(line) && lines[line.number - 2]?.kind !== "blank";
  }

  for (const line of lines) {
    if (line.kind === "comment") continue;
    if (open && isUnder(line, open.line)) {
      open.under.push(line);
      continue;
    }
    open = undefined;
    if (line.kind === "item" || (line.kind === "text" && takesPlain && !isLabel(line))) {
      open = { line, heading, under: [] };
      if (line.text) checkAmount(entries.push(open));
    } else if (line.kind !== "blank" && line.kind !== "rule") {
      heading = line.text;
      if (line.kind !== "heading") strays.push(line);
    }
    // What stands under an empty box belongs to no task, so it is read as if the box were not there.
    if (!line.text) open = undefined;
  }
  return { entries, strays };
}

function toItem({ line, heading, under }: Entry, includeDone: boolean): Item {
  // Under a line without a bullet, indentation alone makes an item.
  const isOutline = line.kind === "text" && under.every(({ kind }) => kind !== "item");
  const nested: { line: Line; more: string[] }[] = [];
  const description: string[] = [];
  let open: (typeof nested)[number] | undefined;
  for (const next of under) {
    if (next.kind !== "code" && namesTheList(next)) continue;
    if (next.kind === "item" || (isOutline && next.kind === "text")) {
      open = { line: next, more: [] };
      nested.push(open);
    } else if (open && (!next.text || next.indent > open.line.indent)) {
      open.more.push(next.raw);
      if (!next.text && description.at(-1)?.trim()) description.push("");
    } else {
      open = undefined;
      description.push(next.raw);
    }
  }
  const doneWhen = nested
    .filter((item) => includeDone || !isTicked(item.line))
    .map((item) => `${item.line.text}\n${joinLines(item.more)}`.trim())
    .filter(Boolean);
  return {
    place: `Line ${line.number}`,
    title: line.text.replace(/^(\*\*|~~)([^*~]+)\1$/, "$2"),
    description: joinLines(description),
    doneWhen,
    status: isTicked(line) ? "done" : "todo",
    priority: "none",
    labels: [],
    source: {},
    group: heading,
  };
}

export function readList(text: string, includeDone: boolean): Reading {
  const lines = outline(splitLines(text));
  const unclosed = lines.find(({ isNeverClosed }) => isNeverClosed);
  if (unclosed) {
    const what = unclosed.kind === "code" ? "code block" : "comment";
    throw unreadable(`Line ${unclosed.number} opens a ${what} that is never closed. Close it, or remove that line.`);
  }
  const { entries, strays } = findEntries(lines);
  if (entries.length === 0 && strays.some(({ kind }) => kind === "table")) {
    throw unreadable("This is a Markdown table. Make it a list, or save it as CSV.");
  }
  const ticked = includeDone ? [] : entries.flatMap(({ line, under }) => (isTicked(line) ? [] : under));
  const textsOf = (some: Line[]): string[] => some.map((line) => line.text);
  return {
    items: entries.map((entry) => toItem(entry, includeDone)),
    notes: [
      ...noteOn("Left out, since it is in no item", textsOf(strays)),
      ...noteOn(
        "Left out of Done when, since it is ticked",
        textsOf(ticked.filter((line) => line.kind === "item" && isTicked(line))),
      ),
    ],
  };
}
