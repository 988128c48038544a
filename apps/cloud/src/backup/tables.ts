// Finds the tables in the database's own catalogue, and how each can be read whole under row-level security.
// Backups use a bare pg client, not `sql`: they stream COPY, and work on the schema of any release, which Prisma cannot.
import { LEDGER_TABLE } from "@handback/db/migrate";
import pg from "pg";

/** Policies as Postgres prints them. */
const OPEN_TO_SERVER = /^(is_server_scope\(\)|\(.+ OR is_server_scope\(\)\))$/;
const OPEN_TO_WORKSPACE = "(workspace_id = current_workspace_id())";

export interface Table {
  name: string;
  columns: string[];
  isSecured: boolean;
  isForced: boolean;
  /** Each of these lets rows be read. */
  permissions: string[];
  isRestricted: boolean;
}

export async function listTables(client: pg.ClientBase): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT relname AS name, relrowsecurity AS "isSecured", relforcerowsecurity AS "isForced",
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns,
       ARRAY(SELECT pg_get_expr(polqual, polrelid) FROM pg_policy
             WHERE polrelid = t.oid AND polpermissive AND polcmd IN ('*', 'r') AND polroles = '{0}') AS permissions,
       EXISTS(SELECT FROM pg_policy WHERE polrelid = t.oid AND NOT polpermissive) AS "isRestricted"
     FROM pg_class t
     WHERE relkind = 'r' AND relname <> $1
       AND (relnamespace, relowner) = (SELECT relnamespace, relowner FROM pg_class WHERE oid = to_regclass($1))
     ORDER BY relname`,
    [LEDGER_TABLE],
  );
  return rows;
}

/** A policy hides rows without an error, so one that is not known here stops the backup. */
export function scopeOf({ name, isSecured, permissions, isRestricted }: Table): "server" | "workspace" {
  if (!isSecured) return "server";
  if (!isRestricted && permissions.some((rule) => OPEN_TO_SERVER.test(rule))) return "server";
  if (!isRestricted && permissions.includes(OPEN_TO_WORKSPACE)) return "workspace";
  throw new Error(`The table ${name} has a row-level policy that could hide rows from a backup, so none was made.`);
}

export function nameList(names: readonly string[]): string {
  return names.map((name) => pg.escapeIdentifier(name)).join(", ");
}
