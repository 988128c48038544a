// Restores a backup into a server that is empty and not running.
import { listMigrations, migrate, unmigrate } from "@handback/db/migrate";
import type pg from "pg";
import { MIGRATIONS_FOLDER } from "../installation.ts";
import { Closers } from "../platform/closers.ts";
import type { Config } from "../platform/config/config.ts";
import { openPool, withClient } from "../platform/database/pool.ts";
import { SERVER_LOCK } from "../platform/database/server-lock.ts";
import { openFileStore, prepareFileStore } from "../platform/files/open-files.ts";
import { replaceSecret, secretFile } from "../platform/home/cloud-folder.ts";
import { isHomeServed, lockHome } from "../platform/home/home-lock.ts";
import type { Logger } from "../platform/monitoring/log.ts";
import { reachDatabase } from "../platform/storage.ts";
import { MANIFEST, type Manifest, manifest, readBackupFile } from "./backup-file.ts";
import { type Loaded, loadBackup } from "./load-backup.ts";
import { listTables, scopeOf } from "./tables.ts";

const RUNNING = "A Handback server is running here. Stop it, and restore again.";
const NEWER = "The backup is from a newer Handback than this one. Upgrade Handback, and restore again.";

export type RestoreSummary = Loaded & { madeAt: string; migrated: string[] };

/** Reads all of the file, so that a damaged one is refused before anything is touched. */
async function inspect(file: string, passphrase: string): Promise<Manifest> {
  let found: Buffer | undefined;
  for await (const { name, content } of readBackupFile(file, passphrase)) if (name === MANIFEST) found = content;
  if (!found) throw new Error(`${file} is not a file that \`handback-cloud backup\` made.`);
  const { data } = manifest.safeParse(JSON.parse(found.toString()));
  const known = await listMigrations(MIGRATIONS_FOLDER);
  if (!data?.migrations.every((name) => known.includes(name))) throw new Error(NEWER);
  return data;
}

function requireItsSecret({ secret, home }: Config, backup: Manifest): void {
  if (secret === undefined || secret === backup.secret) return;
  throw new Error(
    "HANDBACK_SECRET is not the backup's, so two-factor and paired computers would not work. Set it to the old " +
      `server's. Or restore with it unset, and set it afterwards to what ${secretFile(home, "secret")} then holds.`,
  );
}

/** Keeps servers away for as long as the connection lasts. */
async function takeEmptyDatabase(client: pg.Client): Promise<void> {
  await client.query("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0");
  const lock = await client.query<{ taken: boolean }>(`SELECT pg_try_advisory_lock(${SERVER_LOCK}) AS taken`);
  if (!lock.rows[0]?.taken) throw new Error(RUNNING);
  const users = (await listTables(client)).find(({ name }) => name === "users");
  if (!users) return;
  await client.query("SET handback.server = 'on'");
  if (scopeOf(users) === "server" && !(await client.query("SELECT FROM users LIMIT 1")).rowCount) return;
  throw new Error(
    "This server has accounts, and a restore replaces nothing. Use a new HANDBACK_HOME, or a new database in DATABASE_URL.",
  );
}

export async function restoreBackup(
  config: Config,
  file: string,
  passphrase: string,
  log: Logger,
): Promise<RestoreSummary> {
  if (isHomeServed(config.home)) throw new Error(RUNNING);
  const backup = await inspect(file, passphrase);
  requireItsSecret(config, backup);
  if (!config.databaseUrl) await lockHome(config.home);
  return Closers.guard(async (closers) => {
    const settings = await reachDatabase(config, "server", closers);
    const pool = openPool(settings, log);
    closers.add(() => pool.end());
    const summary = await withClient(settings, async (client) => {
      await takeEmptyDatabase(client);
      const files = openFileStore(config);
      await prepareFileStore(files, config, log);
      // A server that was started once has today's tables, and the rows need those of their own time.
      await unmigrate(pool, MIGRATIONS_FOLDER);
      await migrate(pool, MIGRATIONS_FOLDER, backup.migrations);
      await client.query("BEGIN");
      const loaded = await loadBackup(client, files, backup, readBackupFile(file, passphrase));
      if (!config.secret) await replaceSecret(config.home, "secret", backup.secret);
      await client.query("COMMIT");
      return { ...loaded, madeAt: backup.madeAt, migrated: await migrate(pool, MIGRATIONS_FOLDER) };
    });
    await closers.close();
    return summary;
  });
}
