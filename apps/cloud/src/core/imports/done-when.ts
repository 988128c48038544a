/** A Done when list as text: typed into its field, in a spreadsheet's cell, or as the checkboxes of a description. */
import { LIMITS } from "@handback/protocol/limits";
import { joinLines, type Line, outline, splitLines } from "./outline.ts";

/** Starts a line that goes on with the item above, as an agent's items of several lines need. */
const CONTINUATION = "    ";
const LIST_NAME = /^[#*_\s]{0,8}(?:done when|acceptance criteria|definition of done)[:*_\s]{0,8}$/i;

/** A line such as "Done when:", which only announces the items. */
export function namesTheList({ text }: Line): boolean {
  return LIST_NAME.test(text);
}

/** An item that would be taken for a heading, or lose its own first word, is given a bullet to lose. */
export function formatItems(items: readonly string[]): string {
  const firstLines = outline(items.flatMap((item) => [splitLines(item)[0] ?? "", ""]));
  return items
    .map((item, index) => {
      const line = firstLines[2 * index];
      const isPlain = line?.kind === "text" && !namesTheList(line) && !/^[-=]+$/.test(line.text);
      return `${isPlain ? "" : line?.box ? "• [ ] " : "• "}${item.replaceAll("\n", `\n${CONTINUATION}`)}`;
    })
    .join("\n");
}

/** A pasted list loses its headings, bullets, numbers and boxes, since the items get numbers of their own. */
export function parseItems(text: string): string[] {
  const all = splitLines(text);
  const isAllIndented = all.every((raw) => !raw.trim() || raw.startsWith(CONTINUATION));
  const rawLines = isAllIndented ? splitLines(joinLines(all)) : all;
  const items: string[][] = [];
  let open: string[] | undefined;
  for (const line of outline(rawLines.map((raw) => (raw.startsWith(CONTINUATION) ? "" : raw)))) {
    const raw = rawLines[line.number - 1] ?? "";
    const goesOn = raw.startsWith(CONTINUATION);
    if (open && (goesOn || line.kind === "code")) open.push(goesOn ? raw.slice(CONTINUATION.length) : raw);
    else if (["heading", "rule", "comment"].includes(line.kind) || (line.kind === "text" && namesTheList(line))) {
      open = undefined;
    } else if (goesOn) items.push(...parseItems(raw).map((item) => [item]));
    else if (line.text) {
      open = [line.text];
      items.push(open);
    }
  }
  return items.map((lines) => lines.join("\n").trim());
}

/** Takes the open checkboxes out of a description. Ticked ones stay in it, as do those that a task has no room for. */
export function takeCheckboxes(markdown: string, room: number): { description: string; doneWhen: string[] } {
  const rawLines = splitLines(markdown);
  if (!/\[\s{0,2}\]|[☐□⬜]/.test(markdown)) return { description: rawLines.join("\n").trim(), doneWhen: [] };
  const doneWhen: string[] = [];
  const kept: Line[] = [];
  let taken: Line | undefined;
  for (const line of outline(rawLines)) {
    const longer = `${doneWhen.at(-1)} ${line.text}`;
    if (taken && line.kind === "text" && line.indent > taken.indent && longer.length <= LIMITS.item) {
      doneWhen[doneWhen.length - 1] = longer;
      continue;
    }
    const isOpenBox = line.kind === "item" && line.box === "empty";
    taken = isOpenBox && line.text && line.text.length <= LIMITS.item && doneWhen.length < room ? line : undefined;
    if (taken) doneWhen.push(line.text);
    else if (!isOpenBox || line.text) kept.push(line);
  }
  // A heading at the end would now stand over nothing.
  const last = kept.findLast(({ kind }) => kind !== "blank");
  const end = last && doneWhen.length > 0 && (last.kind === "heading" || namesTheList(last)) ? last : undefined;
  const description = kept.filter((line) => line !== end).map(({ raw }) => raw);
  return { description: description.join("\n").trim(), doneWhen };
}
