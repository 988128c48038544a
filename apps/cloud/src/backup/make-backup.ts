// Writes one snapshot of the database, its images and the secret, while the server goes on working.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { LEDGER_TABLE, MIGRATION_LOCK } from "@handback/db/migrate";
import pg from "pg";
import { to as copyTo } from "pg-copy-streams";
import { Closers } from "../platform/closers.ts";
import type { Config } from "../platform/config/config.ts";
import { withClient } from "../platform/database/pool.ts";
import { requireSameSecret } from "../platform/database/server-lock.ts";
import { type AddEntry, inParts, jsonEntry } from "../platform/files/archive.ts";
import { type FileKey, type FileStore, MissingFile, nameOf } from "../platform/files/file-store.ts";
import { openFileStore } from "../platform/files/open-files.ts";
import { secretFile, storedSecret } from "../platform/home/cloud-folder.ts";
import { deriveKeys } from "../platform/secrets/keys.ts";
import { reachDatabase } from "../platform/storage.ts";
import { type Contents, FORMAT_VERSION, MANIFEST, type Manifest, writeBackupFile } from "./backup-file.ts";
import { listTables, nameList, scopeOf, type Table } from "./tables.ts";

const SAME_VARIABLES = "Give this command the same variables as the server.";
/** Ids held in memory at a time. */
const FETCHED_ROWS = 1000;

export interface BackupOptions {
  passphrase: string;
  skipMissingImages?: boolean | undefined;
  signal?: AbortSignal;
}

export type BackupSummary = Contents & { missingImages: number };

/** No migration can come between the snapshot and the locks, which keep later ones waiting. They hold up no other work. */
async function beginSnapshot(client: pg.Client): Promise<Table[]> {
  await client.query("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET datestyle = ISO");
  await client.query(`SELECT pg_advisory_lock_shared(${MIGRATION_LOCK})`);
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL handback.server = 'on'");
  const tables = await listTables(client);
  if (tables.length === 0) throw new Error(`That database holds nothing of Handback's. ${SAME_VARIABLES}`);
  await client.query(`LOCK ${nameList(tables.map(({ name }) => name))} IN ACCESS SHARE MODE`);
  await client.query(`SELECT pg_advisory_unlock_shared(${MIGRATION_LOCK})`);
  return tables;
}

async function describe(client: pg.Client, tables: Table[], secret: string): Promise<Manifest> {
  const ledger = await client.query<{ name: string }>(`SELECT name FROM ${LEDGER_TABLE} ORDER BY name`);
  const sequences = await client.query<{ name: string; value: string }>(
    `SELECT sequencename AS name, last_value AS value FROM pg_sequences
     WHERE schemaname = current_schema() AND last_value IS NOT NULL`,
  );
  return {
    version: FORMAT_VERSION,
    madeAt: new Date().toISOString(),
    secret,
    migrations: ledger.rows.map(({ name }) => name),
    columns: Object.fromEntries(tables.map(({ name, columns }) => [name, columns])),
    sequences: Object.fromEntries(sequences.rows.map(({ name, value }) => [name, value])),
  };
}

const ID_QUERIES = {
  workspaces: "SELECT id FROM workspaces",
  // An image of no bytes has no file yet.
  images: "SELECT id FROM images WHERE bytes > 0",
  deletions: "SELECT unnest(file_ids) AS id FROM deletions EXCEPT SELECT id FROM images WHERE bytes > 0",
};

async function* idsIn(client: pg.Client, table: keyof typeof ID_QUERIES): AsyncGenerator<string> {
  await client.query(`DECLARE each_of_${table} CURSOR FOR ${ID_QUERIES[table]}`);
  for (;;) {
    const { rows } = await client.query<{ id: string }>(`FETCH ${FETCHED_ROWS} FROM each_of_${table}`);
    yield* rows.map(({ id }) => id);
    if (rows.length < FETCHED_ROWS) break;
  }
  await client.query(`CLOSE each_of_${table}`);
}

/** No scope sees all workspaces' work, and a backup adds none: it enters each in turn. */
async function* enterEach(client: pg.Client): AsyncGenerator<string> {
  for await (const id of idsIn(client, "workspaces")) {
    await client.query("SELECT set_config('handback.workspace', $1, true)", [id]);
    yield id;
  }
}

async function* linesOf(client: pg.Client, table: Table, summary: Contents): AsyncGenerator<Buffer> {
  const query = `COPY (SELECT ${nameList(table.columns)} FROM ${pg.escapeIdentifier(table.name)}) TO STDOUT`;
  for await (const _scope of scopeOf(table) === "workspace" ? enterEach(client) : ["server"]) {
    const copy = client.query(copyTo(query));
    yield* copy;
    summary.rows += copy.rowCount;
  }
}

function isDeletedSince(settings: pg.PoolConfig, { workspaceId, id }: FileKey): Promise<boolean> {
  return withClient(settings, async (client) => {
    await client.query("SELECT set_config('handback.workspace', $1, false)", [workspaceId]);
    return (await client.query("SELECT FROM images WHERE id = $1", [id])).rowCount === 0;
  });
}

async function readOrNothing(files: FileStore, key: FileKey): Promise<Buffer | undefined> {
  try {
    return await buffer(await files.read(key));
  } catch (error) {
    if (error instanceof MissingFile) return undefined;
    throw error;
  }
}

async function findSecret({ secret, home }: Config): Promise<string> {
  if (secret) return secret;
  if (existsSync(secretFile(home, "secret"))) return storedSecret(home, "secret");
  throw new Error(`HANDBACK_SECRET is not set, and ${home} has no secret. ${SAME_VARIABLES}`);
}

/** It migrates nothing, so a new release can back up the last one's database. */
export async function makeBackup(config: Config, file: string, options: BackupOptions): Promise<BackupSummary> {
  if (!config.databaseUrl && !existsSync(join(config.home, "cloud/postgres/data"))) {
    throw new Error(`DATABASE_URL is not set, and ${config.home} has no database. ${SAME_VARIABLES}`);
  }
  const secret = await findSecret(config);
  const files = openFileStore(config);
  const summary = { rows: 0, images: 0, missingImages: 0 };

  async function addImage(add: AddEntry, settings: pg.PoolConfig, key: FileKey): Promise<void> {
    const content = await readOrNothing(files, key);
    if (content) {
      summary.images += 1;
      return add({ name: `images/${nameOf(key)}`, content });
    }
    summary.missingImages += 1;
    if (options.skipMissingImages || (await isDeletedSince(settings, key))) return;
    throw new Error(
      `The image ${nameOf(key)} is not in ${config.s3 ? "the bucket" : config.home}, so no backup was made. ` +
        `${SAME_VARIABLES} If the image is lost, add --skip-missing-images.`,
    );
  }

  return Closers.guard(async (closers) => {
    const settings = await reachDatabase(config, "admin", closers);
    await withClient(settings, async (client) => {
      await requireSameSecret(client, deriveKeys(secret));
      await writeBackupFile(file, options, async (add) => {
        const tables = await beginSnapshot(client);
        await add(jsonEntry(MANIFEST, await describe(client, tables, secret)));
        for (const table of tables) {
          for await (const part of inParts(`tables/${table.name}`, "", linesOf(client, table, summary)))
            await add(part);
        }
        // The database may be an older release's, which lacks a table.
        const withFiles = (["images", "deletions"] as const).filter((one) => tables.some(({ name }) => name === one));
        for await (const workspaceId of enterEach(client)) {
          for (const table of withFiles)
            for await (const id of idsIn(client, table)) await addImage(add, settings, { workspaceId, id });
        }
      });
    });
    await closers.close();
    return summary;
  });
}
