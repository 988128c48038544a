// Backs up a busy server with the built command, and restores it into empty ones.
import { hash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { generate } from "otplib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { UNRESTORED_TABLES } from "../../apps/cloud/src/backup/revoke-credentials.ts";
import { listTables, scopeOf } from "../../apps/cloud/src/backup/tables.ts";
import { unsealAuthenticators } from "../../apps/cloud/src/core/accounts/check-code.ts";
import { findSignIn, signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { deleteTasks } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { restoreTasks } from "../../apps/cloud/src/core/deletions/restore-tasks.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { withClient } from "../../apps/cloud/src/platform/database/pool.ts";
import { IMAGES } from "../cloud/bench.ts";
import { works } from "../oauth/flow.ts";
import { openTeam } from "../relay/team.ts";
import { upload } from "../support/attachments.ts";
import { PASSWORD, startTestCloud } from "../support/cloud.ts";
import { createEmptyDatabase, createTestDatabase, queryOnce } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { startSeaweed } from "../support/seaweed.ts";
import { prepareSystem } from "../support/system.ts";
import { openTerminal } from "../support/terminal.ts";
import { openRecording } from "../upgrade/recording.ts";

const PASSPHRASE = "a made-up passphrase, café";
const CLIENT = { address: "127.0.0.1", userAgent: "phone" };
const folder = makeScratchFolder("backups");
const file = join(folder, "busy.backup");
const cloud = await startTestCloud();
const { database, config } = cloud.platform;
const source = await prepareSystem({ environment: { HANDBACK_HOME: config.home, DATABASE_URL: database.url } });
afterAll(cloud.close);

const refusal = (words: RegExp) => ({ code: 1, stdout: "", stderr: expect.stringMatching(words) });
const imageKeys = () => cloud.sql('SELECT workspace_id AS "workspaceId", id FROM images');

test("a backup under load restores with images, two-factor and a relay that has gone ahead", async () => {
  const { line, user, ...team } = await openTeam(cloud);
  const agents = [await team.agentOnTask(), await team.agentOnTask()];
  const [worker, quitter] = agents;
  const picture = join(team.recordOf(worker.session).folder, "shot.png");
  writeFileSync(picture, Buffer.concat([IMAGES.png, randomBytes(300_000)]));
  await worker.call("attach_image", { task: "DEV-1", path: picture });
  const waiting = await team.order(team.withCode, await team.addTask());
  expect(waiting.state).toBe("waiting");

  // Another tenant writes all through the backup, enough for a table to need several parts.
  const other = await cloud.addUser();
  await other.agent.call("create_project", { name: "Load", key: "LOAD" });
  const write = (description = "") => other.agent.call("create_task", { project: "LOAD", title: "More", description });
  for (let made = 0; made < 12; made++) await write("line\twith \\ é\n".repeat(10_000));
  let isBackingUp = true;
  const load = (async () => {
    while (isBackingUp) await write();
  })();
  const made = await source.cloud(["backup", file, "--json"], { input: `${PASSPHRASE}\n` });
  isBackingUp = false;
  await load;
  expect(made).toMatchObject({ code: 0, stderr: "" });
  expect(JSON.parse(made.stdout)).toMatchObject({ file, images: 1, missingImages: 0 });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder)).toEqual(["busy.backup"]);

  // The relay goes on: its outbox's numbers rise, one session ends, and its task gets a second run.
  await worker.call("report_progress", { task: "DEV-1", message: "After the backup." });
  await outputOf(team.run("stop", quitter.session));
  await expect.poll(() => team.row(quitter.session)).toMatchObject({ state: "stopped" });
  await team.json("start", "DEV-2");
  line.set("cut");

  const target = await createEmptyDatabase();
  const environment = { DATABASE_URL: target.url };
  const empty = await prepareSystem({ environment });
  await outputOf(empty.cloud(["restore", file], { input: `\uFEFF${PASSPHRASE.normalize("NFD")} \r\n` }));
  const sql = (statement: string) => queryOnce(target.superuserUrl, statement);
  const tables = await withClient({ connectionString: database.url }, listTables);
  expect(await withClient({ connectionString: target.url }, listTables)).toEqual(tables);
  const rules = `SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION SELECT tgname || tgenabled::text FROM pg_trigger WHERE tgname LIKE 'quota%' ORDER BY 1`;
  expect(await sql(rules)).toEqual(await cloud.sql(rules));
  for (const { name } of tables) {
    const hasRows = `SELECT EXISTS (SELECT FROM ${name}) AS ${name}`;
    expect(await sql(hasRows)).toEqual(
      UNRESTORED_TABLES.includes(name) ? [{ [name]: false }] : await cloud.sql(hasRows),
    );
  }
  // Four tables that one transaction writes agree, though they were read at different times.
  const inLoad = `workspace_id = '${other.ctx.workspaceId}'`;
  const [seen] = await sql(`SELECT last_number AS counter,
    (SELECT count(*)::int FROM tasks WHERE ${inLoad}) AS tasks,
    (SELECT count(task_id)::int FROM workspace_events WHERE ${inLoad}) AS events,
    (SELECT sum(amount)::int FROM storage_entries WHERE ${inLoad} AND kind = 'tasks') AS counted FROM projects WHERE ${inLoad}`);
  expect(seen).toEqual({ counter: seen.tasks, tasks: seen.tasks, events: seen.tasks, counted: seen.tasks });
  const texts = `SELECT id, md5(description) FROM tasks WHERE ${inLoad} AND number <= ${seen.tasks} ORDER BY number`;
  expect(await sql(texts)).toEqual(await cloud.sql(texts));
  expect(await cloud.sql(`SELECT FROM tasks WHERE ${inLoad} AND number > ${seen.tasks}`)).not.toEqual([]);
  expect(await sql(`SELECT state FROM commands WHERE id = '${waiting.id}'`)).toEqual([{ state: "expired" }]);
  expect(await sql("SELECT DISTINCT state, live FROM sessions")).toEqual([{ state: "stopped", live: false }]);

  const restored = await startTestCloud({ ...environment, HANDBACK_HOME: empty.home });
  onTestFinished(restored.close);
  const { services } = restored;
  expect(await findSignIn(services, user.cookie.split("=")[1])).toBeNull();
  expect(await works(restored, user.token)).toBe(false);
  const { userId } = user.ctx.actor;
  const [{ secret }] = await cloud.services.database.asPerson(userId, (db) =>
    unsealAuthenticators(cloud.services, db, userId),
  );
  const attempt = { email: user.email, password: PASSWORD };
  await expect(signIn(services, attempt, CLIENT)).rejects.toMatchObject({ code: "needs_code" });
  const code = await generate({ secret, epoch: Math.floor(Date.now() / 1000) + 30 });
  await signIn(services, { ...attempt, code }, CLIENT);
  const [image] = await imageKeys();
  expect((await buffer(await services.files.read(image))).equals(readFileSync(picture))).toBe(true);

  line.routeTo(restored.platform.config.port);
  line.set("up");
  await expect.poll(async () => (await team.run("status")).code).toBe(0);
  expect(await worker.call("finish_task", { task: "DEV-1", summary: "Across the restore." })).toContain("1 image");
  expect(await sql("SELECT summary, late FROM reports")).toEqual([{ summary: "Across the restore.", late: false }]);
  const { session } = await team.json("start", "DEV-2");
  expect(team.recordOf(session).run).toBeGreaterThan(2);

  // From there to a private Postgres, and from that while `up` runs on it.
  const [second, third] = [join(folder, "restored.backup"), join(folder, "private.backup")];
  await outputOf(empty.cloud(["backup", second], { input: PASSPHRASE }));
  const personal = await prepareSystem({ args: ["up", "--no-relay"] });
  onTestFinished(personal.stop);
  await outputOf(personal.cloud(["restore", second], { input: PASSPHRASE }));
  await personal.start();
  expect(personal.firstRunLink).toBe(personal.url);
  expect(await personal.cloud(["restore", second], { input: PASSPHRASE })).toEqual(refusal(/is running/));
  const terminal = openTerminal(process.execPath, [personal.programs.cloud, "backup", third], {
    cwd: folder,
    env: personal.environment,
  });
  onTestFinished(terminal.close);
  for (const prompt of ["Passphrase:", "Repeated passphrase:"]) {
    await expect.poll(terminal.screen).toContain(prompt);
    terminal.type(`${PASSPHRASE}\r`);
  }
  expect(await terminal.exited).toBe(0);
  await expect.poll(terminal.screen).toContain("1 image and the secret");
  expect(terminal.screen()).not.toContain("made-up");
});

test("a backup restores into a bucket, and is made from one", { tags: ["services"] }, async () => {
  const seaweed = await startSeaweed();
  onTestFinished(seaweed.stop);
  const { known, tables, pathOf } = openRecording("0.1.0");
  const input = known.passphrase;
  const restore = async (backup: string, store = {}) => {
    const environment = { DATABASE_URL: (await createEmptyDatabase()).url, HANDBACK_SECRET: known.secret, ...store };
    const system = await prepareSystem({ environment });
    await outputOf(system.cloud(["restore", backup], { input }));
    return system;
  };
  const inBucket = await restore(pathOf("server.backup"), { S3_URL: seaweed.url("restored") });
  expect(existsSync(join(inBucket.home, "cloud/images"))).toBe(false);
  const again = join(makeScratchFolder(), "bucket.backup");
  await outputOf(inBucket.cloud(["backup", again], { input }));
  const { home } = await restore(again);
  for (const { workspace_id, id, digest } of tables.images) {
    expect(hash("sha256", readFileSync(join(home, "cloud/images", workspace_id, id)))).toBe(digest);
  }
});

test("a wrong passphrase, a damaged file, another secret or a server in use is refused, and nothing changes", async () => {
  const whole = readFileSync(file);
  const flipped = Buffer.from(whole);
  flipped[whole.length - 20] ^= 1;
  const target = await createEmptyDatabase();
  const empty = await prepareSystem({ environment: { DATABASE_URL: target.url } });
  const restore = (content: Buffer, environment = {}, input = PASSPHRASE) => {
    const path = join(makeScratchFolder(), "given");
    writeFileSync(path, content);
    return empty.cloud(["restore", path], { input, environment });
  };
  const used = await createTestDatabase();
  await queryOnce(
    used.superuserUrl,
    "INSERT INTO users (id, email, name, created_at) VALUES (gen_random_uuid(), 'a@example.com', 'A', now())",
  );

  expect(await restore(whole, {}, "not that passphrase")).toEqual(refusal(/not the passphrase/));
  expect(await restore(flipped)).toEqual(refusal(/damaged or cut short/));
  expect(await restore(whole.subarray(0, 200_000))).toEqual(refusal(/damaged or cut short/));
  expect(await restore(IMAGES.png)).toEqual(refusal(/not a file that/));
  expect(await restore(whole, { HANDBACK_SECRET: "x".repeat(32) })).toEqual(
    refusal(/HANDBACK_SECRET is not the backup's/),
  );
  expect(await restore(whole, { DATABASE_URL: used.url })).toEqual(refusal(/has accounts/));
  expect(await restore(whole, { DATABASE_URL: database.url })).toEqual(refusal(/is running/));
  expect(await queryOnce(target.superuserUrl, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual(
    [],
  );
  expect(await queryOnce(used.superuserUrl, "SELECT email FROM users")).toEqual([{ email: "a@example.com" }]);
  expect(existsSync(empty.home)).toBe(false);
});

test("a task that was deleted before a backup can be restored after it, with its attachment", async () => {
  const { ctx, agent } = await cloud.addUser();
  await agent.call("create_project", { name: "Bin", key: "BIN" });
  await agent.call("create_task", { project: "BIN", title: "A slip" });
  const attached = await upload(ctx, "trace.txt", "A trace");
  await updateTask(ctx, { task: "BIN-1", attachments: [attached] });
  const [{ id }] = await deleteTasks(ctx, { project: "BIN", tasks: ["BIN-1"] });
  const backup = join(makeScratchFolder("deleted"), "deleted.backup");
  await outputOf(source.cloud(["backup", backup], { input: PASSPHRASE }));

  const environment = { DATABASE_URL: (await createEmptyDatabase()).url };
  const empty = await prepareSystem({ environment });
  await outputOf(empty.cloud(["restore", backup], { input: PASSPHRASE }));
  const { services, close } = await startTestCloud({ ...environment, HANDBACK_HOME: empty.home });
  onTestFinished(close);
  expect(await restoreTasks({ ...ctx, services }, { deletionId: id })).toMatchObject({ keys: "BIN-1" });
  expect(String(await buffer(await services.files.read({ workspaceId: ctx.workspaceId, id: attached.id })))).toBe(
    "A trace",
  );
});

test("a backup that would lack something, or replace a file, is not made", async () => {
  const place = makeScratchFolder();
  const backup = (more = [], environment = {}, input = PASSPHRASE) =>
    source.cloud(["backup", join(place, "next"), ...more], { input, environment });
  expect(await source.cloud(["backup", file], { input: PASSPHRASE })).toEqual(refusal(/exists/));
  expect(await backup([], {}, "short")).toEqual(refusal(/at least 12/));
  expect(await backup([], { HANDBACK_SECRET: "x".repeat(32) })).toEqual(refusal(/different secret/));
  const [image] = await imageKeys();
  await cloud.services.files.remove(image);
  expect(await backup()).toEqual(refusal(/--skip-missing-images/));
  expect(readdirSync(place)).toEqual([]);

  // A table that no list names is taken along, here with a migration that this release does not know.
  await queryOnce(database.url, "CREATE TABLE later AS SELECT 1 AS one; INSERT INTO _migrations VALUES ('9999_later')");
  expect(await outputOf(backup(["--skip-missing-images"]))).toContain("It lacks 1 image");
  const empty = await prepareSystem();
  expect(await empty.cloud(["restore", join(place, "next")], { input: PASSPHRASE })).toEqual(refusal(/newer Handback/));
  rmSync(join(place, "next"));
  await queryOnce(database.url, "CALL isolate('later', 'one = 2')");
  expect(await backup(["--skip-missing-images"])).toEqual(refusal(/table later has a row-level policy/));
  expect(readdirSync(place)).toEqual([]);
});

test("every table can be read by workspace through an index, and every table of credentials is voided", async () => {
  const { url } = await createTestDatabase();
  const tables = await withClient({ connectionString: url }, listTables);
  const indexes = await queryOnce(
    url,
    "SELECT tablename FROM pg_indexes WHERE indexdef ~ 'btree \\(workspace_id[^)]*\\)$'",
  );
  const indexed = indexes.map(({ tablename }) => tablename);
  expect(tables.filter((table) => scopeOf(table) === "workspace" && !indexed.includes(table.name))).toEqual([]);
  const kept = tables.filter(
    ({ name, columns }) => !UNRESTORED_TABLES.includes(name) && columns.some((column) => column.endsWith("_hash")),
  );
  expect(kept.map(({ name }) => name)).toEqual(["recovery_codes", "users"]);
  expect(tables.map(({ name }) => name)).toEqual(expect.arrayContaining(UNRESTORED_TABLES));
});
