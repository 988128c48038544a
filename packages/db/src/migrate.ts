// Applies the SQL in Prisma's migration folders, each once, and keeps a ledger of them.
// It uses a bare pg client, not `sql`: a migration is many statements in one text, and needs a session's own lock.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type pg from "pg";

export const LEDGER_TABLE = "_migrations";
/** The key of the advisory lock that is held while the schema changes. */
export const MIGRATION_LOCK = "hashtext('handback.migrate')";
const CREATION = /^CREATE (TABLE|TYPE|FUNCTION|PROCEDURE) "?(\w+)/gm;

/** The migrations in a folder, oldest first. */
export async function listMigrations(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort();
}

async function withLock<Result>(pool: pg.Pool, work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query(`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
    return await work(client);
  } finally {
    // Closing the connection frees the lock, rolls back a failure and forgets whatever a migration SET.
    client.release(true);
  }
}

function readMigration(folder: string, name: string): Promise<string> {
  return readFile(join(folder, name, "migration.sql"), "utf8");
}

/**
 * Applies what is missing, of all or of those named, each in a transaction, and returns those names. Callers that run
 * at once take turns.
 */
export async function migrate(pool: pg.Pool, folder: string, only?: string[]): Promise<string[]> {
  const known = only ?? (await listMigrations(folder));
  return withLock(pool, async (client) => {
    const missing = await findMissing(client, known);
    for (const name of missing) await apply(client, folder, name);
    return missing;
  });
}

/** Drops what the applied migrations created, with every row. Anything else in the database stays. */
export async function unmigrate(pool: pg.Pool, folder: string): Promise<void> {
  const known = await listMigrations(folder);
  await withLock(pool, async (client) => {
    const missing = await findMissing(client, known);
    await client.query("BEGIN");
    for (const name of known.filter((one) => !missing.includes(one))) {
      for (const [, kind, created] of (await readMigration(folder, name)).matchAll(CREATION)) {
        if (kind === "TABLE" || kind === "TYPE") await client.query(`DROP ${kind} IF EXISTS "${created}" CASCADE`);
        else await dropRoutines(client, created);
      }
    }
    await client.query(`DELETE FROM ${LEDGER_TABLE}; COMMIT`);
  });
}

async function dropRoutines(client: pg.PoolClient, name: string | undefined): Promise<void> {
  const { rows } = await client.query<{ signature: string }>(
    "SELECT oid::regprocedure AS signature FROM pg_proc WHERE proname = $1 AND pronamespace = current_schema()::regnamespace",
    [name],
  );
  for (const { signature } of rows) await client.query(`DROP ROUTINE IF EXISTS ${signature} CASCADE`);
}

async function findMissing(client: pg.PoolClient, known: string[]): Promise<string[]> {
  await client.query(
    `CREATE TABLE IF NOT EXISTS ${LEDGER_TABLE} (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`,
  );
  const { rows } = await client.query<{ name: string }>(`SELECT name FROM ${LEDGER_TABLE} ORDER BY name`);
  const recorded = rows.map((row) => row.name);
  const unknown = recorded.find((name) => !known.includes(name));
  if (unknown) {
    throw new Error(`The database is newer than this Handback: it has migration ${unknown}. Upgrade Handback.`);
  }
  return known.filter((name) => !recorded.includes(name));
}

async function apply(client: pg.PoolClient, folder: string, name: string): Promise<void> {
  const sql = await readMigration(folder, name);
  try {
    await client.query("BEGIN");
    await client.query(sql);
    await client.query(`INSERT INTO ${LEDGER_TABLE} (name) VALUES ($1)`, [name]);
    await client.query("COMMIT");
  } catch (cause) {
    throw new Error(`Migration ${name} failed and was undone: ${(cause as Error).message}`, { cause });
  }
}
