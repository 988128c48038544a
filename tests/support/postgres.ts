// Gives a test a database of its own on the run's Postgres.
import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";

export interface TestDatabase {
  /** Connects as the owner, who cannot bypass row-level security. */
  url: string;
  superuserUrl: string;
  drop(): Promise<void>;
}

/** Runs one statement on a connection of its own. */
export async function queryOnce(url: string, sql: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

async function copyDatabase(template: string): Promise<TestDatabase> {
  const server = inject("postgres");
  const name = `test_${randomBytes(8).toString("hex")}`;
  const within = (url: string) => Object.assign(new URL(url), { pathname: name }).href;
  await queryOnce(
    server.superuserUrl,
    `CREATE DATABASE ${name} OWNER ${new URL(server.url).username} TEMPLATE ${template}`,
  );
  return {
    url: within(server.url),
    superuserUrl: within(server.superuserUrl),
    drop: async () => void (await queryOnce(server.superuserUrl, `DROP DATABASE ${name} WITH (FORCE)`)),
  };
}

export const createEmptyDatabase = () => copyDatabase("template1");

/** A fresh database with every migration applied. */
export const createTestDatabase = () => copyDatabase(inject("migratedDatabase"));
