// Vitest's global set-up: one private Postgres for the whole run.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "@handback/db/migrate";
import pg from "pg";
import type { TestProject } from "vitest/node";
import { type PostgresAddress, startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { MIGRATIONS_FOLDER } from "../../apps/cloud/src/installation.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgres: PostgresAddress;
    /** Only for copying: Postgres copies no database that anyone is connected to. */
    migratedDatabase: string;
  }
}

export default async function setUp(project: TestProject) {
  const home = await mkdtemp(join(tmpdir(), "handback-postgres-"));
  const { url, superuserUrl, stop } = await startPrivatePostgres({ home, durable: false });
  const pool = new pg.Pool({ connectionString: url });
  await migrate(pool, MIGRATIONS_FOLDER).finally(() => pool.end());
  project.provide("postgres", { url, superuserUrl });
  project.provide("migratedDatabase", new URL(url).pathname.slice(1));
  return async () => {
    await stop();
    await rm(home, { recursive: true });
  };
}
