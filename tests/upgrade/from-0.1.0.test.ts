// What release 0.1.0 stored opens whole in the built programs of today.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { generate } from "otplib";
import { expect, onTestFinished, test } from "vitest";
import { post, works } from "../oauth/flow.ts";
import { type Files, unpackArchive } from "../support/archives.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { startMailServer } from "../support/mail-server.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { createTestDatabase, queryOnce } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { signIn } from "../support/sign-in.ts";
import { prepareSystem, type System } from "../support/system.ts";
import { openRecording, readRows } from "./recording.ts";

const recording = openRecording("0.1.0");
const { known, tables } = recording;
const account = { email: known.email, password: known.password };

/** For each table whose stored values a later migration changes on purpose, what becomes of a row. */
const MIGRATED: Record<string, (row) => object> = {
  tasks: (row) => ({ ...row, arrival: row.arrival ?? row.rank }),
  // It is among the questions, or else in the session's note.
  sessions: ({ question: _question, ...row }) => row,
};

const same = (row: object) => row;
const without = (row: object, keys: string[] = []) =>
  Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));

/** Each old row is among the present ones, which may have more columns. */
function expectAmong(present: object[], old: object[], name: string) {
  const isLost = (row: object) => !present.some((now) => isDeepStrictEqual({ ...now, ...row }, now));
  expect(old.filter(isLost), name).toEqual([]);
}

/** `changed` names the columns that may differ. */
async function expectRows(url: string, name: string, changed?: string[]) {
  const old = tables[name].map(MIGRATED[name] ?? same).map((row) => without(row, changed));
  expectAmong(await readRows(url, name), old, name);
}

async function prepareServer(database, more: object = {}) {
  const clock = recording.clock();
  const environment = { ...clock, HANDBACK_SECRET: known.secret, DATABASE_URL: database.url, ...more };
  const server = await prepareSystem({ args: ["serve"], environment });
  onTestFinished(async () => {
    await server.stop();
    await database.drop();
  });
  return { ...server, clock, database, sql: (statement: string) => queryOnce(database.superuserUrl, statement) };
}

async function startOldServer(environment?: object) {
  const server = await prepareServer(await recording.createDatabase(), environment);
  recording.writeFiles({ server: server.home });
  await server.start();
  return server;
}

async function hostedAgent(server: System, token: string) {
  const agent = await connectAgent(`${server.url}/api/mcp`, token);
  onTestFinished(() => agent.client.close());
  return agent;
}

/** The recorded sign-ins go on only where no other port has received their cookies. */
const OWN_HOST = { HANDBACK_URL: "https://handback.example.com" };
const cookieOf = (token: string = known.signIn) => `__Host-handback-sign-in=${token}`;

async function download(server: System, path: string, cookie: string) {
  const headers = { cookie, "x-forwarded-host": new URL(server.environment.HANDBACK_URL ?? server.url).host };
  const response = await fetch(server.url + path, { headers, redirect: "manual" });
  expect(response.status, path).toBe(200);
  return Buffer.from(await response.arrayBuffer());
}

/** Returns the new sign-in's cookies. */
async function signInWithCode(server: System) {
  expect((await signIn(server, account)).join()).not.toContain("sign-in=");
  // The recording has spent the code of its own time, and the next one is taken early.
  const now = Date.now() + Number(server.clock.CLOCK_SHIFT);
  const code = await generate({ secret: known.totp, epoch: Math.floor(now / 1000) + 30 });
  return (await signIn(server, { ...account, code })).map((line) => line.split(";")[0]).join("; ");
}

async function expectImagesServed(server: System, cookie: string) {
  for (const { workspace_id, id, digest } of tables.images) {
    const content = await download(server, `/api/images/${workspace_id}/${id}`, cookie);
    expect(createHash("sha256").update(content).digest("hex")).toBe(digest);
  }
}

test("the recording has a value in every column, and each value of every enum", async () => {
  const database = await recording.createDatabase();
  onTestFinished(database.drop);
  const columns = await queryOnce(
    database.superuserUrl,
    `SELECT table_name AS table, column_name AS column, udt_name AS type FROM information_schema.columns
     WHERE table_schema = 'public' AND table_name <> '_migrations'`,
  );
  const valuesOf = ({ table, column }) => (tables[table] ?? []).map((row) => row[column]);
  expect(columns.filter((column) => valuesOf(column).every((value) => value === null))).toEqual([]);
  const choices = await queryOnce(database.url, "SELECT enumtypid::regtype::text AS type, enumlabel FROM pg_enum");
  const isUsed = ({ type, enumlabel }) =>
    columns.some((column) => column.type === type && valuesOf(column).includes(enumlabel));
  expect(choices.filter((choice) => !isUsed(choice))).toEqual([]);
});

test("the database migrates with every stored value intact", async () => {
  const { cloud, database } = await prepareServer(await recording.createDatabase());
  await outputOf(cloud(["migrate"]));
  for (const name of Object.keys(tables)) await expectRows(database.superuserUrl, name);
});

test("only the oldest account is an inviter", async () => {
  const { cloud } = await prepareServer(await recording.createDatabase());
  const { users } = JSON.parse(await outputOf(cloud(["admin", "list-users", "--json"])));
  expect(users).toHaveLength(tables.users.length);
  expect(users.filter(({ isInviter }) => isInviter).map(({ email }) => email)).toEqual([known.email]);
});

test("a sign-in still works on a host of the server's own", async () => {
  const server = await startOldServer(OWN_HOST);
  const page = await download(server, `/w/${known.personal.id}/settings/security`, cookieOf());
  expect(String(page)).toContain("Security key");
  await expectImagesServed(server, cookieOf());
});

test("a sign-in has ended on localhost, while passwords, codes and pairing codes still work, and the mail that waited is sent", async () => {
  const smtp = await startMailServer();
  onTestFinished(smtp.stop);
  const server = await startOldServer({ SMTP_URL: smtp.url, SMTP_FROM: "handback@example.com" });
  const security = `/w/${known.personal.id}/settings/security`;
  const old = await fetch(server.url + security, {
    headers: { cookie: `handback-${server.port}-sign-in=${known.signIn}` },
  });
  expect(new URL(old.url).pathname).toBe("/signin");
  expect(String(await download(server, security, await signInWithCode(server)))).toContain("Security key");
  expect((await signIn(server, { ...account, code: known.recoveryCode })).join()).toContain("sign-in=");
  await outputOf(server.handback(["pair", server.url, known.pairingCode]));
  expect((await smtp.next("member@example.com")).link).toContain("/verify#");
});

test("an OAuth grant still works, and is refreshed", async () => {
  // Its tokens are bound to the address that the server had.
  const server = await startOldServer({ HANDBACK_URL: known.url });
  const { clientId, accessToken, refreshToken } = known.oauth;
  expect(await works(server, accessToken)).toBe(true);
  const form = { grant_type: "refresh_token", client_id: clientId, refresh_token: refreshToken };
  expect(await works(server, (await post(server, "token", form)).access_token)).toBe(true);
});

test("tasks, reports and images read whole, and work goes on", async () => {
  const server = await startOldServer();
  const cookie = await signInWithCode(server);
  for (const { id, token } of [known.personal, known.team]) {
    const agent = await hostedAgent(server, token);
    for (const task of tables.tasks.filter(({ workspace_id }) => workspace_id === id)) {
      const key = `${tables.projects.find((project) => project.id === task.project_id).key}-${task.number}`;
      const summaries = tables.reports.filter(({ task_id }) => task_id === task.id).map(({ summary }) => summary);
      const text = await agent.call("get_task", { task: key });
      for (const part of [task.title, task.description, ...task.done_when, ...summaries]) expect(text).toContain(part);
      expect(String(await download(server, `/w/${id}/tasks/${key}`, cookie))).toContain(task.title);
    }
  }
  const page = String(await download(server, `/w/${known.personal.id}/tasks/DEV-1`, cookie));
  for (const part of ["It lives in one file.", "Only by hand.", "Spanish too?", "example.com/pull/1", "The greeting"]) {
    expect(page).toContain(part);
  }
  await expectImagesServed(server, cookie);

  const agent = await hostedAgent(server, known.personal.token);
  expect(await agent.call("list_tasks", { query: "portug" })).toMatch(/^DEV-1:/);
  expect(await agent.call("create_task", { project: "DEV", title: "After the upgrade" })).toContain("DEV-9");
  await agent.call("start_task", { task: "DEV-9" });
  await agent.call("finish_task", { task: "DEV-9", summary: "It still works." });
});

test("the relay starts on its files, connects, delivers its outbox, and takes up what it had begun", async () => {
  const server = await startOldServer();
  const project = makeScratchFolder("repo");
  const claude = { script: '#!/bin/sh\n[ "$1" = --version ] || exec sleep 600\n' };
  const user = makeClaudeCodeHome({ modelUrl: server.url, trustedFolders: [project], claude });
  const computer = await prepareSystem({ environment: { ...user.environment, ...server.clock } });
  recording.writeFiles({ home: computer.home, user: user.home, project, url: server.url });
  const relay = computer.launchRelay();
  onTestFinished(async () => {
    relay.child.kill("SIGINT");
    await relay.finished;
    await computer.stop();
  });
  await relay.waitFor(/Connected to/);
  const json = async (...words: string[]) => JSON.parse(await outputOf(computer.handback([...words, "--json"])));
  const poll = (read: () => unknown) => expect.poll(read, { interval: 500 });

  const queuedReport = `SELECT changes::text, images.type FROM reports JOIN images ON images.report_id = reports.id
    WHERE summary = 'Archived offline.'`;
  await poll(() => server.sql(queuedReport)).toEqual([
    { changes: expect.stringContaining("greeting.txt"), type: "webp" },
  ]);
  expect(await server.sql("SELECT FROM session_events WHERE text = 'Nearly there.'")).toHaveLength(1);
  await poll(async () => (await json("status")).outbox).toMatchObject({ waiting: 0, rejected: [expect.anything()] });

  expect(await json("config", "list")).toMatchObject({
    "max-sessions": 7,
    "agents.codex.args": ["--model", "example"],
  });
  expect(await json("project", "list")).toMatchObject([{ key: "DEV", folder: project, copy: [".env"], setup: "true" }]);
  const keys = (await json("keys")).filter(({ accepted }) => accepted !== false).map(({ name }) => name);
  expect(keys.sort()).toEqual(["Firefox", "Phone", "Security key"]);

  // DEV-5 was being launched, DEV-4 waited here for Allow, and DEV-6 waited at the server for this computer.
  const sessions = async () => (await json("sessions", "--all")).map((one) => [one.task, one.state, one.live]).sort();
  await poll(sessions).toEqual([
    [null, "stopped", false],
    ["DEV-1", "done", false],
    ["DEV-2", "finished", false],
    ["DEV-3", "stopped", false],
    ["DEV-5", "starting", true],
    ["DEV-7", "closed", false],
  ]);
  const requests = async () =>
    (await json("requests")).toSorted((a, b) => a.action.task.key.localeCompare(b.action.task.key));
  await poll(requests).toMatchObject([{ action: { task: { key: "DEV-4" } } }, { action: { task: { key: "DEV-6" } } }]);
  await json("allow", (await requests())[0].id);
  expect(await sessions()).toContainEqual(["DEV-4", "starting", true]);

  // Worktrees are known again, by their marks and by the names that they were given.
  await json("resume", (await json("sessions", "--all")).find(({ task }) => task === "DEV-3").session);
  await json("new", "--project", "DEV", "--worktree", "Manual", "--agent", "shell");
  const live = "SELECT folder FROM sessions WHERE live AND computer_name = 'desk' ORDER BY folder";
  await poll(() => server.sql(live)).toEqual(
    ["dev-3", "dev-4", "dev-5", "manual"].map((name) => ({ folder: join(project, ".claude/worktrees", name) })),
  );
  expect(relay.output.stdout + relay.output.stderr).not.toMatch(/damaged|could not be/);
});

test("a hosted agent's question from a progress update becomes one that can be answered", async () => {
  const server = await prepareServer(await recording.createDatabase());
  const { id, question } = tables.sessions.find((session) => session.question);
  await server.sql(`UPDATE sessions SET place = NULL WHERE id = '${id}'`);
  await server.start();
  const open = `SELECT session_id, text FROM questions WHERE NOT at_relay AND answer IS NULL AND expires_at > '9000-01-01'`;
  expect(await server.sql(open)).toEqual([{ session_id: id, text: question }]);
});

const isActive = (id: string) =>
  tables.sessions.some((session) => session.id.startsWith(id) && ["starting", "running"].includes(session.state));

/** An import closes the sessions that were active, which frees their tasks. */
const IMPORTED = {
  sessions: (row) => (isActive(row.id) ? { ...without(row, ["changed_at"]), state: "closed" } : row),
  tasks: (row) =>
    row.status === "in_progress" && isActive(row.current_session_id)
      ? { ...without(row, ["arrival"]), status: "todo" }
      : row,
};

/** Without what an import always changes: all but the start of each id, and a mark after each name. */

function archivedRows(files: Files, table: string) {
  const parts = Object.entries(files).filter(([name]) => name.startsWith(`${table}/`) && name.endsWith(".jsonl"));
  const lines = parts.flatMap(([, content]) => String(content).trim().split("\n"));
  return lines.map((line) => JSON.parse(line.replace(/(-[\da-f]{4}){3}-[\da-f]{12}| \(imported\)/g, "")));
}

test.each(["personal", "team"])("the %s workspace's export imports whole", async (name) => {
  const server = await startOldServer(OWN_HOST);
  const body = readFileSync(recording.pathOf(`${name}-export.tgz`));
  const headers = { cookie: cookieOf(known.membersSignIn), origin: OWN_HOST.HANDBACK_URL };
  const answer = await (await fetch(`${server.url}/api/imports`, { method: "POST", headers, body })).json();
  expect(answer).toEqual({ workspaceId: expect.any(String), unmatched: [] });

  const old = await unpackArchive(body);
  const again = await unpackArchive(await download(server, `/api/exports/${answer.workspaceId}`, headers.cookie));
  const archivedTables = Object.keys(old).flatMap((file) => /^(\w+)\/.*\.jsonl$/.exec(file)?.[1] ?? []);
  expect(archivedTables).toContain("reports");
  for (const table of archivedTables) {
    const rows = archivedRows(old, table)
      .map(MIGRATED[table] ?? same)
      .map(IMPORTED[table] ?? same);
    expectAmong(archivedRows(again, table), rows, table);
  }
  const pictures = (files: Files) => Object.entries(files).filter(([file]) => !/\.jsonl?$/.test(file));
  expect(pictures(again).map(([, content]) => content)).toEqual(pictures(old).map(([, content]) => content));
});

/** A restore brings back no credential that may have been revoked since, and nothing that held only for a moment. */
const NOT_RESTORED = [
  ...["sign_ins", "agent_tokens", "oauth_codes", "oauth_tokens", "pairing_codes", "invitations", "mailed_links"],
  ...["letters", "push_subscriptions", "gateways", "pages", "prompts", "throttles"],
];
const CHANGED_BY_RESTORE = {
  commands: ["state", "reason"],
  computers: ["gateway_id", "connection_id"],
  questions: ["expires_at"],
  sessions: ["state", "changed_at", "question", "state_if_failed", "status_if_failed", "live", "activity"],
  tasks: ["last_run"],
};

test("the backup restores into a server of today, with its rows, images and second factor", async () => {
  const server = await prepareServer(await createTestDatabase());
  const words = ["restore", recording.pathOf("server.backup"), "--json"];
  const { migrated } = JSON.parse(await outputOf(server.cloud(words, { input: known.passphrase })));
  expect(migrated).toEqual(await recording.laterMigrations());
  for (const name of Object.keys(tables).filter((table) => !NOT_RESTORED.includes(table))) {
    await expectRows(server.database.superuserUrl, name, CHANGED_BY_RESTORE[name]);
  }
  await server.start();
  await expectImagesServed(server, await signInWithCode(server));
  expect(await works(server, known.personal.token)).toBe(false);
});
