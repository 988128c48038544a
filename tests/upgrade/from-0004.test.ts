// What the release with four migrations stored opens whole. The JSON beside this is its database and its relay's folder,
// taken from a run of that release with made-up secrets, while a hand-back waited in the outbox. It is never edited.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { listMigrations, migrate } from "@handback/db/migrate";
import { generate } from "otplib";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { findSignIn, signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { readImage } from "../../apps/cloud/src/core/reports/images.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { MIGRATIONS_FOLDER } from "../../apps/cloud/src/installation.ts";
import { IMAGES } from "../cloud/bench.ts";
import { works } from "../oauth/flow.ts";
import { PASSWORD, startTestCloud } from "../support/cloud.ts";
import { createEmptyDatabase, createTestDatabase, queryOnce } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import { prepareSystem } from "../support/system.ts";

const STORED = readFileSync(new URL("stored-at-0004.json", import.meta.url), "utf8");
const { at, known, tables } = JSON.parse(STORED);

async function prepareOldSystem() {
  const database = await createEmptyDatabase();
  const pool = new pg.Pool({ connectionString: database.url });
  await migrate(pool, MIGRATIONS_FOLDER, (await listMigrations(MIGRATIONS_FOLDER)).slice(0, 4));
  await pool.end();
  const inserts = Object.entries(tables).map(
    ([name, rows]) =>
      `INSERT INTO ${name} SELECT * FROM json_populate_recordset(NULL::${name}, ${pg.escapeLiteral(JSON.stringify(rows))})`,
  );
  const sequences = ["session_events", "security_events"].map(
    (name) => `SELECT setval('${name}_id_seq', max(id)) FROM ${name}`,
  );
  await queryOnce(
    database.superuserUrl,
    ["SET session_replication_role = replica", ...inserts, ...sequences].join(";"),
  );

  const system = await prepareSystem({ environment: { DATABASE_URL: database.url, HANDBACK_SECRET: known.secret } });
  const places = {
    project: makeRepository().folder,
    home: system.home,
    user: system.environment.HOME,
    url: system.url,
  };
  const { files } = JSON.parse(STORED.replace(/\{(project|home|user|url)\}/g, (_all, name) => places[name]));
  for (const [name, content] of Object.entries(files)) {
    const path = join(system.home, name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, name.endsWith(".json") ? JSON.stringify(content) : Buffer.from(content, "base64"), {
      mode: 0o600,
    });
  }
  return { system, database };
}

async function expectRows(superuserUrl: string, names: string[]) {
  for (const name of names) {
    expect(tables[name], name).not.toEqual([]);
    const lost = `SELECT old FROM jsonb_array_elements($1) old WHERE NOT EXISTS (SELECT FROM ${name} t WHERE to_jsonb(t) @> old)`;
    expect(await queryOnce(superuserUrl, lost, [JSON.stringify(tables[name])]), name).toEqual([]);
  }
}

test("its rows, credentials, images and relay all work today", async () => {
  const { system, database } = await prepareOldSystem();
  const sql = (statement: string) => queryOnce(database.superuserUrl, statement);
  await outputOf(system.cloud(["migrate"]));
  await expectRows(database.superuserUrl, Object.keys(tables));
  expect(await sql("SELECT input_tokens FROM usage_slices")).toEqual([{ input_tokens: 100 }]);
  expect(await sql("SELECT sum(amount)::int FROM storage_entries WHERE kind = 'tasks'")).toEqual([{ sum: 3 }]);

  const cloud = await startTestCloud(system.environment);
  onTestFinished(cloud.close);
  cloud.advanceClock(at + 60_000 - Date.now());
  const { services } = cloud;
  const ctx = { services, workspaceId: tables.workspaces[0].id, actor: await findSignIn(services, known.cookie) };
  expect(await searchTasks(ctx, { query: "portug" })).toMatchObject([{ key: "DEV-1" }]);
  const [report] = (await getTaskDetail(ctx, "DEV-1")).reports;
  expect(await buffer((await readImage(ctx, report.images[0].id)).content)).toEqual(IMAGES.png);
  expect(await works(cloud, known.token)).toBe(true);
  const code = await generate({ secret: known.totp, epoch: Math.floor(services.now().getTime() / 1000) });
  await signIn(
    services,
    { email: known.email, password: PASSWORD, code },
    { address: "127.0.0.1", userAgent: "phone" },
  );

  const relay = system.launchRelay();
  onTestFinished(async () => {
    relay.child.kill("SIGINT");
    await relay.finished;
    await system.stop();
  });
  await relay.waitFor(/Connected to/);
  await expect
    .poll(async () => (await getTaskDetail(ctx, "DEV-3")).reports)
    .toMatchObject([{ summary: "Archived offline.", images: [{ width: 1 }] }]);
  const json = async (...words: string[]) => outputOf(system.handback([...words, "--json"]));
  expect(JSON.parse(await json("config", "list"))).toMatchObject({ "max-sessions": 7 });
  expect(JSON.parse(await json("project", "list"))).toMatchObject([{ key: "DEV" }]);
  expect(JSON.parse(await json("sessions", "--all"))).toHaveLength(2);
  expect(await json("keys")).toMatch(/Firefox.*Phone|Phone.*Firefox/s);
  expect(relay.output.stdout + relay.output.stderr).not.toMatch(/damaged|could not be/);
});

test("a backup of it restores into a server that has today's tables, and is migrated", async () => {
  const { system, database } = await prepareOldSystem();
  const file = join(system.environment.HOME, "old.backup");
  const input = "a made-up passphrase";
  await outputOf(system.cloud(["backup", file], { input }));
  expect(await queryOnce(database.url, "SELECT FROM _migrations")).toHaveLength(4);

  const target = await createTestDatabase();
  const empty = await prepareSystem({ environment: { DATABASE_URL: target.url, HANDBACK_SECRET: known.secret } });
  const { migrated } = JSON.parse(await outputOf(empty.cloud(["restore", file, "--json"], { input })));
  expect(migrated).toEqual((await listMigrations(MIGRATIONS_FOLDER)).slice(4));
  await expectRows(target.superuserUrl, ["users", "authenticators", "projects", "reports", "images", "session_events"]);
  expect(await queryOnce(target.superuserUrl, "SELECT number FROM task_words WHERE word = 'portuguese'")).toEqual([
    { number: 1 },
  ]);
});
