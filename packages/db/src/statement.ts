/** SQL with its values kept apart. It imports nothing, so that code which Next bundles can use it. */

export type Value = string | number | boolean | Date | null;

export interface Statement<Row> {
  /** With `$1`, `$2` and so on. It comes from the source alone, so there are only so many. */
  text: string;
  values: Value[];
  /** Set by `keepPlan`. */
  keepsPlan?: boolean;
  /** Only carries the type. */
  row?: Row;
}

export type RowsOf<Statements> = {
  [Index in keyof Statements]: Statements[Index] extends Statement<infer Row> ? Row[] : never;
};

/** Give each value a cast, such as `${id}::uuid`. */
export function sql<Row = never>(parts: TemplateStringsArray, ...values: Value[]): Statement<Row> {
  return { text: parts.reduce((text, part, index) => `${text}$${index}${part}`), values };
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

/** The role is null for someone who is no member, and then the workspace stays closed. */
export function workspaceScope(userId: string, workspaceId: string): Statement<{ role: string | null }> {
  return sql`SELECT enter_workspace(${userId}::uuid, ${workspaceId}::uuid) AS role`;
}

/** A table's row as `to_json` gives it. */
export type JsonRow = Record<string, unknown>;

/** There are only so many columns, and spelling them was the dearest step in reading a task. */
const fieldNames = new Map<string, string>();

function fieldName(column: string): string {
  const name = fieldNames.get(column) ?? column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
  fieldNames.set(column, name);
  return name;
}

/** The same as Prisma gives it. The schema maps each name to snake case, and ends that of each time with `At`. */
export function fromJsonRow<Row>(row: JsonRow): Row {
  const fields: JsonRow = {};
  for (const [column, value] of Object.entries(row)) {
    const name = fieldName(column);
    fields[name] = name.endsWith("At") && value !== null ? new Date(value as string) : value;
  }
  return fields as Row;
}
