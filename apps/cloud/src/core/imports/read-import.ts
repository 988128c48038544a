/** Turns a text into the tasks that it would make, without looking at any project. */
import { hash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "@handback/protocol/limits";
import { label } from "@handback/protocol/tasks/fields";
import type { ImportRequest } from "@handback/protocol/tasks/import";
import { checkImportText } from "@handback/protocol/tasks/import-text";
import type { TaskSource } from "@handback/protocol/tasks/source";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { count, normalized, paragraphs } from "@handback/protocol/wording";
import { findHeader } from "./csv-table.ts";
import { type Item, noteOn, type Reading, unreadable } from "./item.ts";
import { splitLines } from "./outline.ts";
import { readCsv } from "./read-csv.ts";
import { readGithub } from "./read-github.ts";
import { readList } from "./read-list.ts";

export type ReadTask = Pick<Item, "title" | "description" | "doneWhen" | "status" | "priority" | "labels"> & {
  source: TaskSource;
  /** The same whenever this item is read again. */
  digest: string;
};

const READERS: Record<TaskSource["kind"], (text: string, includeDone: boolean) => Reading> = {
  list: readList,
  github: readGithub,
  csv: readCsv,
};

/** By the name's ending. Pasted or piped text has none, so that goes by how it begins. */
function kindOf(name: string, text: string): TaskSource["kind"] {
  if (/\.json$/i.test(name) || /^(?:\[\s*){0,2}\{\s*"|^\[\s*\]$/.test(text.trim())) return "github";
  if (/\.[ct]sv$/i.test(name)) return "csv";
  if (/\.(md|markdown)$/i.test(name)) return "list";
  const header = findHeader(text);
  return header && header.known > 1 && !/^\s*[-*+•#\d]/.test(header.cells[0] ?? "") ? "csv" : "list";
}

function checkFits({ place, title, description, doneWhen }: Item): void {
  const refuse = (what: string): never => {
    throw unreadable(`${place} has ${what}.`);
  };
  // JSON can spell these out, so the check of the whole text does not see them.
  if (/[\0\p{Surrogate}]/u.test([title, description, ...doneWhen].join())) refuse("a NUL or half of a character");
  if (description.length > LIMITS.document) refuse(`a description of more than ${count(LIMITS.document, "character")}`);
  if (doneWhen.length > LIMITS.list) refuse(`more than ${count(LIMITS.list, "Done when item")}`);
  if (doneWhen.some((item) => item.length > LIMITS.item)) {
    refuse(`a Done when item of more than ${count(LIMITS.item, "character")}`);
  }
}

/** A title that is too long is cut between words, and heads the description whole. */
function withShortTitle(item: Item): Item {
  const title = item.title.replace(/\s+/g, " ").trim();
  if (title.length <= LIMITS.title) return { ...item, title };
  const start = title.slice(0, LIMITS.title - 1).replace(/ \S{0,30}$|\p{Surrogate}$/u, "");
  return { ...item, title: `${start}…`, description: paragraphs(item.title, item.description) };
}

function splitLabels(given: readonly string[]): { labels: string[]; unfit: string[] } {
  const labels = new Set<string>();
  const unfit: string[] = [];
  for (const name of given.flatMap((entry) => entry.split(",")).filter((part) => part.trim())) {
    const { data } = label.safeParse(name);
    if (data && (labels.has(data) || labels.size < LIMITS.labels)) labels.add(data);
    else unfit.push(name);
  }
  return { labels: [...labels], unfit };
}

/** An item that no tracker has named is known by its title, and by how many before it have that title. */
function identify(items: readonly Item[]): { identities: Map<string, Item>; repeats: string[] } {
  const identities = new Map<string, Item>();
  const repeats: string[] = [];
  const seen = new Set<string>();
  const uses = new Map<string, number>();
  for (const item of items) {
    const { title, description, doneWhen, status, group } = item;
    const whole = item.identity ?? JSON.stringify([title, description, doneWhen, status, group]);
    if (seen.has(whole)) {
      repeats.push(title);
      continue;
    }
    seen.add(whole);
    const words = normalized(title, "NFC").toLowerCase();
    uses.set(words, (uses.get(words) ?? 0) + 1);
    identities.set(item.identity ?? `${uses.get(words)} ${words}`, item);
  }
  return { identities, repeats };
}

export function readImport({ name, text: given, includeDone = false }: Omit<ImportRequest, "project">): {
  tasks: ReadTask[];
  doneLeftOut: number;
  notes: string[];
} {
  checkImportText(name, given);
  // Text that was copied or piped from a terminal may still have its colours.
  const text = stripVTControlCharacters(given)
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n");
  if (!text.trim()) throw unreadable(`There is nothing in ${name}.`);
  const kind = kindOf(name, text);
  if (kind !== "github" && splitLines(text).length > LIMITS.importedLines) {
    throw unreadable(
      `An import takes up to ${count(LIMITS.importedLines, "line")}, and this has more. Import it in parts.`,
    );
  }
  const { items, notes } = READERS[kind](text, includeDone);
  if (items.length === 0) throw unreadable(`There are no tasks in ${name}. ${notes.join(" ")}`.trim());
  const { identities, repeats } = identify(items.map(withShortTitle));
  const wanted = [...identities].filter(([, { status }]) => includeDone || !isClosed(status));
  const unfitLabels: string[][] = [];
  const tasks = wanted.map(([identity, item]): ReadTask => {
    checkFits(item);
    const { title, description, doneWhen, status, priority } = item;
    const { labels, unfit } = splitLabels(item.labels);
    unfitLabels.push(unfit);
    const source = { kind, ...item.source, name: item.source.name ?? name };
    return {
      title,
      description,
      doneWhen,
      status,
      priority,
      labels,
      source,
      digest: hash("sha256", identity, "base64url"),
    };
  });
  return {
    tasks,
    doneLeftOut: identities.size - wanted.length,
    notes: [
      ...notes,
      ...noteOn("Taken once, though it is repeated", repeats),
      ...noteOn("Labels that are too long or too many", unfitLabels.flat()),
    ],
  };
}
