/** Finds a CSV's separator and its header, and gives the cells of each row by what their columns mean. */
import { CsvError, type Options, parse } from "csv-parse/sync";
import { checkAmount, quote, unreadable } from "./item.ts";

/** What Linear, Jira and people call each column. Of several that a file has, the first here counts. */
const COLUMNS = {
  title: ["title", "summary", "task", "task name", "task title", "issue title", "subject", "name", "issue", "item"],
  description: ["description", "body", "details", "notes", "summary"],
  doneWhen: ["done when", "acceptance criteria", "definition of done"],
  status: ["status", "state"],
  statusCategory: ["status category"],
  resolution: ["resolution"],
  completed: ["completed", "done", "completed at"],
  canceled: ["canceled", "cancelled"],
  archived: ["archived"],
  priority: ["priority"],
  labels: ["labels", "label", "tags"],
  url: ["url", "link"],
  id: ["id", "key"],
  jiraKey: ["issue key", "work item key"],
  linearTeam: ["team"],
};
export type Column = keyof typeof COLUMNS;

const KNOWN = new Set(Object.values(COLUMNS).flat());
/** A file with one column has no separator. Tab comes first, and wins a tie, so that its titles keep their commas. */
const SEPARATORS = ["\t", ",", ";"];
/** How many rows are looked at for the header. */
const TOP_ROWS = 20;
/** Jira repeats columns, so its header can be this long. */
const TOP_CHARACTERS = 100_000;

export interface Row {
  /** As a spreadsheet numbers it. */
  number: number;
  /** Jira gives each label a column of its own, all with one name. */
  all(column: Column): string[];
  get(column: Column): string;
}

interface Header {
  delimiter: string;
  index: number;
  cells: string[];
  /** How many different columns of it are known. */
  known: number;
}

export function plainName(cell: string): string {
  const words = cell.replace(/([a-z])([A-Z][a-z])/g, "$1 $2").toLowerCase();
  return words
    .replace(/['’]/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .replace(/^custom field /, "");
}

function parseRows(text: string, options: Options): string[][] {
  return parse(text, { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: "\n", ...options });
}

/** The row near the top that names a title column, and the most others. */
export function findHeader(text: string): Header | undefined {
  let best: Header | undefined;
  for (const delimiter of SEPARATORS) {
    const top = parseRows(text.slice(0, TOP_CHARACTERS), { delimiter, to: TOP_ROWS, skip_records_with_error: true });
    for (const [index, cells] of top.entries()) {
      // With the wrong separator, a cell may be a whole line of names.
      const names = cells.map((cell) => (/[\t,;]./.test(cell) ? "" : plainName(cell)));
      const known = new Set(names.filter((name) => KNOWN.has(name))).size;
      const isBetter = !best || known > best.known || (known === best.known && index < best.index);
      if (isBetter && names.some((name) => COLUMNS.title.includes(name))) best = { delimiter, index, cells, known };
    }
  }
  return best;
}

/** By column, where its cells are. */
function placeColumns({ cells }: Header): Map<Column, number[]> {
  const names = cells.map(plainName);
  const places = new Map<Column, number[]>();
  const used = new Set<string>();
  for (const [column, choices] of Object.entries(COLUMNS) as [Column, string[]][]) {
    const name = choices.find((choice) => names.includes(choice) && !used.has(choice));
    if (!name) continue;
    const indexes = names.flatMap((other, index) => (other === name ? index : []));
    if (indexes.length > 1 && column !== "labels" && !/^custom field/i.test(cells[indexes[1] ?? 0] ?? "")) {
      throw unreadable(`${indexes.length} columns are named ${quote(name)}. Rename or remove all but one.`);
    }
    used.add(name);
    places.set(column, indexes);
  }
  return places;
}

function parseAll(text: string, { delimiter, index }: Header): string[][] {
  let filled = 0;
  const countRow = (cells: string[]): string[] => {
    if (cells.some((cell) => cell.trim())) checkAmount(++filled - index - 1);
    return cells;
  };
  try {
    return parseRows(text, { delimiter, on_record: countRow });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const problem = error.code === "CSV_QUOTE_NOT_CLOSED" ? "opens a quote that is never closed" : "is not valid CSV";
    throw unreadable(`Row ${Number(error.records) + 1} ${problem}. Mend it, or export the file again.`);
  }
}

export function readTable(text: string): { rows: Row[]; has(column: Column): boolean; unread: string[] } {
  const header = findHeader(text);
  if (!header) {
    const first = quote(text.trimStart().split("\n", 1)[0] ?? "");
    throw unreadable(
      `No column is named Title, Summary, Task or Name. The file begins ${first}. Put a row of names above the tasks, with commas, semicolons or tabs between them.`,
    );
  }
  const places = placeColumns(header);
  const rows = parseAll(text, header).flatMap((cells, index): Row[] => {
    const isHeaderAgain = cells.join() === header.cells.join();
    if (index <= header.index || isHeaderAgain || !cells.some((cell) => cell.trim())) return [];
    if (cells.slice(header.cells.length).some((cell) => cell.trim())) {
      const mend = `Put quotes around each text that has ${JSON.stringify(header.delimiter)} in it.`;
      throw unreadable(
        `Row ${index + 1} has ${cells.length} cells, but the header has ${header.cells.length}. ${mend}`,
      );
    }
    const all = (column: Column): string[] => (places.get(column) ?? []).flatMap((at) => cells[at]?.trim() || []);
    return [{ number: index + 1, all, get: (column) => all(column)[0] ?? "" }];
  });
  const read = new Set([...places.values()].flat());
  const unread = header.cells.filter((cell, index) => cell.trim() && !read.has(index));
  return { rows, has: (column) => places.has(column), unread };
}
