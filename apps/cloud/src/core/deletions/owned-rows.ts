/**
 * Copies every row that would go with some tasks, and puts such copies back. The tables are found by their foreign keys
 * in the database's catalogue, so a new table or column is covered without being named here.
 */
import { commaList, identifier, type Statement, sql } from "@handback/db/statement";
import { withServerScope } from "@handback/db/workspace-scope";
import type { Work } from "../context.ts";

/** A foreign key, without the workspace that it may include. */
interface Reference {
  table: string;
  column: string;
  /** The column's. */
  type: string;
  parent: string;
  parentColumn: string;
  includesWorkspace: boolean;
  /** The row goes with its parent. Otherwise the column is emptied. */
  cascades: boolean;
}

function listReferences({ db }: Work): Promise<Reference[]> {
  return db.query<Reference>`
    SELECT child.relname::text AS "table", own.attname::text AS "column", typname::text AS type, parent.relname::text AS parent,
      other.attname::text AS "parentColumn", cardinality(conkey) > 1 AS "includesWorkspace", confdeltype = 'c' AS cascades
    FROM pg_constraint CROSS JOIN unnest(conkey, confkey) pair(own_number, other_number)
      JOIN pg_class child ON child.oid = conrelid
      JOIN pg_class parent ON parent.oid = confrelid
      JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, own_number)
      JOIN pg_attribute other ON (other.attrelid, other.attnum) = (confrelid, other_number)
      JOIN pg_type ON pg_type.oid = own.atttypid
    WHERE contype = 'f' AND own.attname <> 'workspace_id' AND pg_table_is_visible(child.oid)`;
}

/** `tasks`, and the tables that its rows take with them. Each comes after those that it refers to. */
function ownedTables(references: readonly Reference[]): string[] {
  const owned = new Set(["tasks"]);
  for (const name of owned) {
    for (const { table, parent, cascades } of references) if (cascades && parent === name) owned.add(table);
  }
  const ordered = new Set<string>();
  function place(name: string): void {
    if (!owned.delete(name)) return;
    for (const { table, parent } of references) if (table === name) place(parent);
    ordered.add(name);
  }
  for (const name of owned) place(name);
  return [...ordered];
}

/** `roots` gives, by table, the ids of the rows that are about to be deleted. Returns the size of the copies. */
export async function copyOwnedRows(tx: Work, deletionId: string, roots: Record<string, string[]>): Promise<number> {
  const references = await listReferences(tx);
  const copied = new Map<string, string[]>();
  let bytes = 0;
  await withServerScope(tx.db, async () => {
    for (const table of ownedTables(references)) {
      const ways = references
        .filter((reference) => reference.table === table && reference.cascades)
        .map(({ column, type, parent }) => ({ column, type, ids: copied.get(parent) }))
        .concat({ column: "id", type: "uuid", ids: roots[table] })
        .flatMap(({ column, type, ids }) =>
          ids?.length ? [sql`${identifier(column)} = ANY(${ids}::text[]::${identifier(type)}[])`] : [],
        );
      if (ways.length === 0) continue;
      const [added] = await tx.db.query<{ ids: string[] | null; bytes: number | null }>`
        WITH added AS (
          INSERT INTO deleted_rows (workspace_id, deletion_id, table_name, content)
          SELECT ${tx.workspaceId}::uuid, ${deletionId}::uuid, ${table}, to_jsonb(taken) FROM ${identifier(table)} taken
          WHERE ${ways.reduce((all, way) => sql`${all} OR ${way}`)}
          RETURNING content
        )
        SELECT array_agg(content->>'id') FILTER (WHERE content->>'id' IS NOT NULL) AS ids,
          sum(octet_length(content::text))::float8 AS bytes
        FROM added`;
      copied.set(table, added?.ids ?? []);
      bytes += added?.bytes ?? 0;
    }
  });
  return bytes;
}

/** The columns that both the copies and today's table have. One that a migration has added since takes its default. */
async function sharedColumns({ db }: Work, deletionId: string, table: string): Promise<string[]> {
  const rows = await db.query<{ name: string }>`
    SELECT attname::text AS name FROM pg_attribute
    WHERE attrelid = to_regclass(quote_ident(${table})) AND attgenerated = '' AND attname::text IN (
      SELECT jsonb_object_keys(content)
      FROM (SELECT content FROM deleted_rows WHERE deletion_id = ${deletionId}::uuid AND table_name = ${table} LIMIT 1) one)`;
  return rows.map(({ name }) => name);
}

/** The value of the column, or null if the row that it names has gone. */
function ifStillThere(
  { workspaceId }: Work,
  { column, parent, parentColumn, includesWorkspace }: Reference,
): Statement {
  const inWorkspace = includesWorkspace ? sql`AND workspace_id = ${workspaceId}::uuid` : sql``;
  return sql`(SELECT ${identifier(parentColumn)} FROM ${identifier(parent)}
    WHERE ${identifier(parentColumn)} = kept.${identifier(column)} ${inWorkspace})`;
}

/**
 * Each row comes back as it would stand had it never gone: one whose parent was deleted meanwhile stays away, or loses
 * that reference. So does one whose place another row has taken. Returns, by table, how many stayed away.
 */
export async function restoreOwnedRows(tx: Work, deletionId: string): Promise<Record<string, number>> {
  const references = await listReferences(tx);
  const missing: Record<string, number> = {};
  await withServerScope(tx.db, async () => {
    for (const table of ownedTables(references)) {
      const columns = await sharedColumns(tx, deletionId, table);
      if (columns.length === 0) continue;
      const own = references.filter((reference) => reference.table === table && columns.includes(reference.column));
      const values = columns.map((name) => {
        const emptied = own.find(({ column, cascades }) => column === name && !cascades);
        return emptied ? ifStillThere(tx, emptied) : sql`kept.${identifier(name)}`;
      });
      const hasParents = own
        .filter(({ cascades }) => cascades)
        .map((one) => sql`kept.${identifier(one.column)} IS NOT DISTINCT FROM ${ifStillThere(tx, one)}`)
        .reduce((all, one) => sql`${all} AND ${one}`, sql`true`);
      const restored = await tx.db.execute`
        INSERT INTO ${identifier(table)} (${commaList(columns.map(identifier))})
        SELECT ${commaList(values)} FROM deleted_rows copy, jsonb_populate_record(NULL::${identifier(table)}, copy.content) kept
        WHERE copy.deletion_id = ${deletionId}::uuid AND copy.table_name = ${table} AND ${hasParents}
        ON CONFLICT DO NOTHING`;
      missing[table] = (await tx.db.deletedRow.count({ where: { deletionId, tableName: table } })) - restored;
    }
  });
  return missing;
}
