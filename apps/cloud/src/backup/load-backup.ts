// Fills empty tables from a backup, in one transaction.
import { pipeline } from "node:stream/promises";
import { LEDGER_TABLE, MIGRATION_LOCK } from "@handback/db/migrate";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import type { Entry } from "../platform/files/archive.ts";
import type { FileStore } from "../platform/files/file-store.ts";
import type { Contents, Manifest } from "./backup-file.ts";
import { clearPresence, revokeCredentials, UNRESTORED_TABLES } from "./revoke-credentials.ts";
import { listTables, nameList, type Table } from "./tables.ts";

/** `strangeTables` were beside Handback's in the database, and are in none of its migrations. */
export type Loaded = Contents & { strangeTables: string[] };

async function alterEach(client: pg.ClientBase, tables: Table[], change: string): Promise<void> {
  for (const { name } of tables) await client.query(`ALTER TABLE ${pg.escapeIdentifier(name)} ${change}`);
}

/** Gives the statements that bring them back, which check every row. */
async function dropForeignKeys(client: pg.ClientBase, tables: Table[]): Promise<string[]> {
  const { rows } = await client.query<{ drop: string; add: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::regclass[]) ORDER BY oid`,
    [tables.map(({ name }) => pg.escapeIdentifier(name))],
  );
  for (const { drop } of rows) await client.query(drop);
  return rows.map(({ add }) => add);
}

async function requireSchemaOf(client: pg.ClientBase, { migrations }: Manifest): Promise<void> {
  await client.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
  if ((await client.query(`SELECT FROM ${LEDGER_TABLE}`)).rowCount === migrations.length) return;
  throw new Error("Something else migrated the database meanwhile. Stop every server, and restore again.");
}

/**
 * Postgres copies into no table under row-level security, so that is lifted. Everyone else waits for this transaction's
 * locks, and never sees it lifted. The caller commits.
 */
export async function loadBackup(
  client: pg.ClientBase,
  files: FileStore,
  manifest: Manifest,
  entries: AsyncIterable<Entry>,
): Promise<Loaded> {
  await requireSchemaOf(client, manifest);
  const tables = (await listTables(client)).filter(({ name }) => name in manifest.columns);
  const forced = tables.filter(({ isForced }) => isForced);
  const known = tables.map(({ name }) => name);
  const strangeTables = Object.keys(manifest.columns).filter((name) => !known.includes(name));
  const loaded = { rows: 0, images: 0, strangeTables };
  await alterEach(client, forced, "NO FORCE ROW LEVEL SECURITY");
  // What triggers wrote is in the backup already.
  await alterEach(client, tables, "DISABLE TRIGGER USER");
  const foreignKeys = await dropForeignKeys(client, tables);

  for await (const { name, content } of entries) {
    const [kind, folder = "", id = ""] = name.split("/");
    if (kind === "images") {
      await files.put({ workspaceId: folder, id }, content);
      loaded.images += 1;
    } else if (kind === "tables" && known.includes(folder) && !UNRESTORED_TABLES.includes(folder)) {
      const target = `${pg.escapeIdentifier(folder)} (${nameList(manifest.columns[folder] ?? [])})`;
      const copy = client.query(copyFrom(`COPY ${target} FROM STDIN`));
      await pipeline([content], copy);
      loaded.rows += copy.rowCount;
    }
  }

  for (const [name, value] of Object.entries(manifest.sequences)) {
    await client.query("SELECT setval(to_regclass(quote_ident($1)), $2)", [name, value]);
  }
  await clearPresence(client);
  await client.query(`ANALYZE ${nameList(known)}`);
  for (const statement of foreignKeys) await client.query(statement);
  await alterEach(client, tables, "ENABLE TRIGGER USER");
  await revokeCredentials(client, manifest.madeAt);
  await alterEach(client, forced, "FORCE ROW LEVEL SECURITY");
  return loaded;
}
