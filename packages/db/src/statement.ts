/**
 * The one way to write SQL beside Prisma. `sql` builds a statement or a fragment of one, a transaction's `query` and
 * `execute` run the same kind of template, and `inOneTrip` runs several statements at once.
 * This file imports nothing, so that code which Next bundles can use it.
 */

/** It is sent apart from the text. Give it a cast, such as `${id}::uuid` or `${ids}::uuid[]`. */
export type Value = string | number | boolean | Date | null | readonly (string | number | null)[];

/** No JSON can hold a symbol, so no input can pass for SQL. A class would differ between Next's bundle and the server's. */
const PIECES = Symbol.for("handback.sql");

type Piece = string | { value: Value };

export interface Statement<Row = unknown> {
  [PIECES]: Piece[];
  /** Set by `keepPlan`. */
  keepsPlan?: boolean;
  /** Only carries the type. */
  row?: Row;
}

/** What a template may hold: a statement becomes part of the text, and anything else stays a value. */
export type Part = Value | Statement;

function piecesOf(part: Part): Piece[] {
  return typeof part === "object" && part !== null && PIECES in part ? part[PIECES] : [{ value: part }];
}

export function sql<Row = never>(texts: TemplateStringsArray, ...parts: Part[]): Statement<Row> {
  return { [PIECES]: [texts[0] ?? "", ...parts.flatMap((part, index) => [...piecesOf(part), texts[index + 1] ?? ""])] };
}

/** The name of a table, column or cursor, quoted. */
export function identifier(name: string): Statement {
  return { [PIECES]: [`"${name.replaceAll('"', '""')}"`] };
}

export function commaList(parts: Part[]): Statement {
  return { [PIECES]: parts.flatMap((part) => [", ", ...piecesOf(part)]).slice(1) };
}

/** The text, with `$1`, `$2` and so on, and the values that those stand for. */
export function compile(statement: Statement): { text: string; values: Value[] } {
  const values: Value[] = [];
  const texts = statement[PIECES].map((piece) => (typeof piece === "string" ? piece : `$${values.push(piece.value)}`));
  return { text: texts.join(""), values };
}

/**
 * Lets a connection plan the statement once, for everyone. It must find its rows by a unique key, and not in a
 * workspace's table, whose policy offers Postgres the workspace as another way in.
 */
export function keepPlan<Row>(statement: Statement<Row>): Statement<Row> {
  return { ...statement, keepsPlan: true };
}

export const SERVER_SCOPE = sql`SELECT set_config('handback.server', 'on', true)`;

export function personScope(userId: string): Statement<never> {
  return sql`SELECT set_config('handback.user', ${userId}::text, true)`;
}

/** A table's row as `to_json` gives it. */
export type JsonRow = Record<string, unknown>;

/** JSON holds a date as text, so a reader names the fields that are dates. The compiler asks for every one. */
export type DateFields<Row> = { [Name in keyof Row as Date extends Row[Name] ? Name : never]: true };

/** Remembered, since spelling the names was the slowest step in reading a task. There are only so many columns. */
const fieldNames = new Map<string, string>();

function fieldName(column: string): string {
  const name = fieldNames.get(column) ?? column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
  fieldNames.set(column, name);
  return name;
}

/** The row as Prisma gives it. The schema maps each field's name to snake case. */
export function fromJsonRow<Row>(row: JsonRow, dates: DateFields<Row>): Row {
  const fields: JsonRow = {};
  for (const [column, value] of Object.entries(row)) {
    const name = fieldName(column);
    fields[name] = name in dates && typeof value === "string" ? new Date(value) : value;
  }
  return fields as Row;
}
