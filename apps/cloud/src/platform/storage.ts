// Opens the database, configured or private, and brings it up to date.
import { setTimeout as sleep } from "node:timers/promises";
import { migrate } from "@handback/db/migrate";
import type pg from "pg";
import { findPrivatePostgres, PostgresInUse, startPrivatePostgres } from "../embedded/postgres.ts";
import { MIGRATIONS_FOLDER } from "../installation.ts";
import { Closers } from "./closers.ts";
import type { Config } from "./config/config.ts";
import type { CuttablePool } from "./database/cuttable-pool.ts";
import { openPool, safeConnectionSettings } from "./database/pool.ts";
import type { FileStore } from "./files/file-store.ts";
import { openFileStore } from "./files/open-files.ts";
import { storedSecret } from "./home/cloud-folder.ts";
import { isHomeServed } from "./home/home-lock.ts";
import type { Logger } from "./monitoring/log.ts";
import { deriveKeys, type Keys } from "./secrets/keys.ts";

/** The private Postgres may be lent to a short command, or still closing after its owner was killed. */
const TURN_TIMEOUT_MS = 60_000;
const TURN_POLL_MS = 200;

export interface Storage {
  keys: Keys;
  pool: CuttablePool;
  files: FileStore;
  /** For connections outside the pool. */
  settings: pg.PoolConfig;
  /** The migrations that opening it applied. */
  migrated: string[];
  close(): Promise<void>;
}

/** A server runs its own private Postgres. An admin command uses the running server's, and starts one only if there is none. */
export function openStorage(config: Config, role: "server" | "admin", log: Logger): Promise<Storage> {
  return Closers.guard(async (closers) => {
    const settings = await reachDatabase(config, role, closers);
    const pool = openPool({ ...settings, max: config.databaseConnections }, log);
    closers.add(() => pool.end());
    const migrated = await migrate(pool, MIGRATIONS_FOLDER);
    const keys = deriveKeys(config.secret ?? (await storedSecret(config.home, "secret")));
    return { keys, pool, files: openFileStore(config), settings, migrated, close: closers.close };
  });
}

/** Gives the settings to connect with, and migrates nothing. */
export async function reachDatabase(
  config: Config,
  role: "server" | "admin",
  closers: Closers,
): Promise<pg.PoolConfig> {
  return safeConnectionSettings(config.databaseUrl ?? (await reachPrivatePostgres(config.home, role, closers)));
}

async function reachPrivatePostgres(home: string, role: "server" | "admin", closers: Closers): Promise<string> {
  const deadline = Date.now() + TURN_TIMEOUT_MS;
  while (Date.now() < deadline) {
    if (role === "admin" && isHomeServed(home)) {
      const running = await findPrivatePostgres(home);
      if (running) return running.url;
    } else {
      try {
        const postgres = await startPrivatePostgres({ home });
        closers.add(postgres.stop);
        return postgres.url;
      } catch (error) {
        if (!(error instanceof PostgresInUse)) throw error;
      }
    }
    await sleep(TURN_POLL_MS);
  }
  throw new Error(
    role === "admin" && isHomeServed(home)
      ? `The server for ${home} has no private Postgres running. If it was given a DATABASE_URL, set the same here.`
      : `Another process holds the Postgres in ${home}. Its id is the first line of cloud/postgres/data/postmaster.pid.`,
  );
}
