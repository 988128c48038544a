/**
 * Says what each line of a typed list is. People use bullets and indentation that Markdown does not know, so those are
 * read here, and the Markdown parser gets the lines without them to find headings, rules, comments and code.
 * Pages use this file too, so it imports nothing of the server's.
 */
import MarkdownIt from "markdown-it";

export interface Line {
  /** Counts from 1. */
  number: number;
  kind: "blank" | "item" | "text" | "heading" | "rule" | "comment" | "code" | "table";
  raw: string;
  /** In columns. */
  indent: number;
  /** Without its indentation, and an item's without its bullet and box. */
  text: string;
  /** What a numbered item has in place of a bullet, such as "3." or "b)". */
  numbering?: string | undefined;
  box?: "empty" | "ticked" | undefined;
  /** It opens code or a comment that takes the rest of the text. */
  isNeverClosed?: boolean;
}

const TAB_COLUMNS = 4;
/** U+F0A7 and U+F0B7, like an "o" before a tab, are how Word's bullets are pasted. */
const BULLET = /^(?:[-*+–—→➤►▶§](?=\s|$)|[•◦‣⁃∙·▪▫■●○◆◇\uF0A7\uF0B7]|o(?=\t)|-(?=\p{L}{2})|\*(?=\p{L}[^*]*$))/u;
const NUMBERING =
  /^(?:(?:\(?(?:\d{1,9}|[a-z]|[ivx]{2,5})\)|(?:\d{1,9}|[a-z]|[ivx]{2,5})\.|\d{1,2}:|\d{1,2} [-–])(?=\s|$)|\d{1,9}[.)](?=\p{L}{2}))/iu;
/** Only under an item with its first number, since "2.0 is released" is no item. */
const SUB_NUMBERING = /^(\d{1,9})(?:\.\d{1,9})+\.?(?=\s)/;
const BOX = /^(?:\[\s{0,2}([x✓✔]?)\s{0,2}\](?![([:])|[☐□⬜]\uFE0F?|([☑☒✅✓✔])\uFE0F?)/iu;
const RULE = /^([-*_=])(?: ?\1){2,}$/;

/** With no rule that nests, fills tables or looks inside a line, its time is in proportion to the text. */
const parser = new MarkdownIt("zero", { html: true })
  .enable(["fence", "heading", "lheading", "hr", "html_block", "list"])
  .disable(["inline"]);

const KINDS: Record<string, Line["kind"]> = {
  fence: "code",
  heading_open: "heading",
  hr: "rule",
  html_block: "comment",
};

function readLine(raw: string, index: number, lastNumber: number): Line {
  const text = raw.trim();
  let indent = 0;
  for (const space of raw.slice(0, raw.length - raw.trimStart().length)) {
    indent += space === "\t" ? TAB_COLUMNS - (indent % TAB_COLUMNS) : 1;
  }
  const line = { number: index + 1, raw, indent, text };
  if (!text) return { ...line, kind: "blank" };
  if (RULE.test(text)) return { ...line, kind: "rule" };
  if (text.startsWith("|") && text.endsWith("|")) return { ...line, kind: "table" };
  const [subNumbering, above] = SUB_NUMBERING.exec(text) ?? [];
  const isSubItem = Number(above) === lastNumber;
  const numbering = NUMBERING.exec(text)?.[0];
  const mark = (isSubItem ? subNumbering : numbering) ?? BULLET.exec(text)?.[0] ?? "";
  const rest = text.slice(mark.length).trimStart();
  const [boxText = "", tick, tickSign] = BOX.exec(rest) ?? [];
  if (!mark && !boxText) return { ...line, kind: "text" };
  const box = boxText ? (tick || tickSign ? "ticked" : "empty") : undefined;
  const words = rest.slice(boxText.length).trimStart();
  return { ...line, kind: "item", indent: indent + (isSubItem ? TAB_COLUMNS : 0), text: words, numbering, box };
}

function forParser({ kind, text }: Line): string {
  if (kind === "item") return text.includes("-->") ? "- -->" : "- item";
  // Of HTML only a comment counts, since any other tag would take the lines after it along.
  return /^<(?!!--)/.test(text) ? `text ${text}` : text;
}

export function splitLines(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n|[\n\r\u2028\u2029]/);
}

export function outline(rawLines: readonly string[]): Line[] {
  let lastNumber = Number.NaN;
  const lines = rawLines.map((raw, index) => {
    const line = readLine(raw, index, lastNumber);
    if (line.numbering) lastNumber = Number.parseInt(line.numbering, 10);
    return line;
  });
  // The last line is this function's own, so a block that reaches it was never closed.
  for (const { type, map } of parser.parse([...lines.map(forParser), "", "end"].join("\n"), {})) {
    const kind = KINDS[type];
    if (!kind || !map) continue;
    const block = lines.slice(...map);
    // Several lines above a row of dashes are a group, and no heading.
    if (kind === "heading" && block.length > 2) continue;
    if (block[0] && map[1] > lines.length + 1) block[0].isNeverClosed = true;
    for (const line of block) line.kind = kind;
  }
  return lines;
}

/** The lines as they were typed, less the indentation that they share. */
export function joinLines(rawLines: readonly string[]): string {
  const margin = rawLines.reduce(
    (least, raw) => (raw.trim() ? Math.min(least, raw.length - raw.trimStart().length) : least),
    Number.POSITIVE_INFINITY,
  );
  return rawLines
    .map((raw) => raw.slice(margin).trimEnd())
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
}
