// Lays out what a release stored, for today's programs to open. README.md says how a recording is made.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listMigrations, migrate } from "@handback/db/migrate";
import pg from "pg";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { createEmptyDatabase, queryOnce } from "../support/postgres.ts";

const MIGRATIONS = join(REPOSITORY_ROOT, "prisma/migrations");
const SHIFTED_CLOCK = new URL("shifted-clock.mjs", import.meta.url);

type Places = Record<string, string>;
type Tables = Record<string, Record<string, unknown>[]>;

export function openRecording(release: string) {
  const pathOf = (name: string) => join(import.meta.dirname, release, name);
  const known = JSON.parse(readFileSync(pathOf("known.json"), "utf8"));

  /** Each line of the file, with placeholders such as `{project}` filled in. */
  function readLines(name: string, places: Places = {}) {
    const text = readFileSync(pathOf(name), "utf8").replace(/\{(\w+)\}/g, (all, place) => places[place] ?? all);
    return text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  const tables: Tables = {};
  for (const [name, row] of readLines("database.jsonl")) tables[name] = [...(tables[name] ?? []), row];

  return {
    known,
    tables,
    pathOf,

    /** The migrations that came after the release. */
    laterMigrations: async () => (await listMigrations(MIGRATIONS)).filter((name) => name > known.lastMigration),

    /** Variables with which a program runs just after the recording was made, when nothing in it has expired. */
    clock: () => ({
      NODE_OPTIONS: `--import=${SHIFTED_CLOCK}`,
      CLOCK_SHIFT: String(known.at - Date.now()),
    }),

    /** The release's database, with none of the later migrations. */
    async createDatabase() {
      const database = await createEmptyDatabase();
      const pool = new pg.Pool({ connectionString: database.url }).on("error", () => {});
      const released = (await listMigrations(MIGRATIONS)).filter((name) => name <= known.lastMigration);
      await migrate(pool, MIGRATIONS, released).finally(() => pool.end());
      const statements = [
        // No trigger runs, since the recording holds what the triggers wrote.
        "SET session_replication_role = replica",
        ...Object.entries(tables).map(
          ([name, rows]) =>
            `INSERT INTO ${name} SELECT * FROM json_populate_recordset(NULL::${name}, ${pg.escapeLiteral(JSON.stringify(rows))})`,
        ),
        ...Object.entries(known.sequences).map(([name, value]) => `SELECT setval('${name}', ${value})`),
      ];
      await queryOnce(database.superuserUrl, statements.join(";"));
      return database;
    },

    /** Writes the files that lie in any of these places. */
    writeFiles(places: Places) {
      for (const { path, text, base64 } of readLines("files.jsonl", places)) {
        if (path.startsWith("{")) continue;
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        writeFileSync(path, text ?? Buffer.from(base64, "base64"), { mode: 0o600 });
      }
    },
  };
}

/** A table's rows in the form that a recording has them. */
export async function readRows(url: string, table: string) {
  const inUtc = `${url}${url.includes("?") ? "&" : "?"}options=-c%20timezone%3DUTC`;
  return (await queryOnce(inUtc, `SELECT to_json(t) AS row FROM ${table} t`)).map(({ row }) => row);
}
