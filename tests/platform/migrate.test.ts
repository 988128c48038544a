import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { migrate } from "@handback/db/migrate";
import pg from "pg";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createEmptyDatabase, type TestDatabase } from "../support/postgres.ts";
import { makeScratchFolder } from "../support/scratch.ts";

let database: TestDatabase;
let pool: pg.Pool;
let folder: string;

function addMigration(name: string, sql: string) {
  mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, name, "migration.sql"), sql);
}

beforeEach(async () => {
  database = await createEmptyDatabase();
  pool = new pg.Pool({ connectionString: database.url }).on("error", () => {});
  folder = makeScratchFolder();
  addMigration("0001_notes", "CREATE TABLE notes (id int); INSERT INTO notes VALUES (1);");
});

afterEach(async () => {
  await pool.end();
  await database.drop();
});

test("runners that start at once apply each migration once between them", async () => {
  addMigration("0002_more", "INSERT INTO notes VALUES (2)");
  const applied = await Promise.all(Array.from({ length: 8 }, () => migrate(pool, folder)));
  expect(applied.flat()).toEqual(["0001_notes", "0002_more"]);
  expect((await pool.query("SELECT id FROM notes ORDER BY id")).rows).toEqual([{ id: 1 }, { id: 2 }]);
});

test("a migration that fails leaves nothing behind and runs once mended", async () => {
  addMigration("0002_more", "INSERT INTO notes VALUES (2); SELECT missing();");
  await expect(migrate(pool, folder)).rejects.toThrow("Migration 0002_more failed");
  expect((await pool.query("SELECT id FROM notes")).rows).toEqual([{ id: 1 }]);
  addMigration("0002_more", "INSERT INTO notes VALUES (2)");
  expect(await migrate(pool, folder)).toEqual(["0002_more"]);
});

test("a database that is newer than the code is refused", async () => {
  addMigration("0002_more", "SELECT 1");
  await migrate(pool, folder);
  rmSync(join(folder, "0002_more"), { recursive: true });
  await expect(migrate(pool, folder)).rejects.toThrow(/newer.*0002_more/);
});
