// A workspace leaves one server and arrives at another, and archives that break a rule arrive nowhere.

import { hash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listTables } from "../../apps/cloud/src/backup/tables.ts";
import { addComment } from "../../apps/cloud/src/core/comments/write-comments.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { importTasks } from "../../apps/cloud/src/core/imports/import-tasks.ts";
import { storeImage } from "../../apps/cloud/src/core/reports/images.ts";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { archivedTables } from "../../apps/cloud/src/core/transfer/format.ts";
import { withClient } from "../../apps/cloud/src/platform/database/pool.ts";
import { IMAGES, useBench, withoutChange } from "../cloud/bench.ts";
import { EMPTY_WORKSPACE, type Files, packArchive, unpackArchive } from "../support/archives.ts";
import { upload as uploadFile } from "../support/attachments.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { admit, found, within } from "../support/teams.ts";

/** What belongs to a workspace and is not in its archive. Whatever is added to the schema goes here, or in the format. */
const LEFT_OUT = {
  // People, and their secrets.
  memberships: "all",
  invitations: "all",
  agent_tokens: "all",
  oauth_codes: "all",
  oauth_tokens: "all",
  inbox_marks: "all",
  task_alerts: "all",
  line_comments: "all",
  read_marks: "all",
  comments: ["id", "user_id"],
  // What was deleted.
  deletions: "all",
  deleted_rows: "all",
  // Made again from the rest.
  task_words: "all",
  word_endings: "all",
  storage_entries: "all",
  session_events: ["id"],
  workspace_events: ["id"],
  // Computers, and what is live.
  runs: "all",
  images: ["refusal", "thumbnail"],
  // Anyone can write an archive, so a result in one would prove nothing.
  reports: ["checks"],
  projects: ["computer_id"],
  tasks: ["computer_id", "assignee_id", "last_run", "import_id", "pull_request"],
  questions: ["at_relay", "expires_at"],
  sessions: [
    ...["short_id", "user_id", "computer_id", "computer_name", "folder", "exit_code", "last_output", "run", "live"],
    ...[
      "activity",
      "activity_at",
      "has_worked",
      "typed_at",
      "wording_digest",
      "returned_by",
      "state_if_failed",
      "status_if_failed",
    ],
    ...["work_state", "worktree_state", "conflicts_with", "checked_merge", "checks", "checks_at"],
    ...["heard_at", "heard_through", "end_reason", "app_task_id", "supervision", "outdated"],
  ],
};

const ISSUE = "https://github.com/example/shop/issues/7";

const bench = useBench();
let far: TestCloud;
let importer: TestUser;
let exported: Files;
beforeAll(async () => {
  far = await startTestCloud({
    HANDBACK_QUOTA_TASKS: "10",
    HANDBACK_QUOTA_TEXT_MB: "1",
    HANDBACK_QUOTA_IMAGES_MB: "1",
  });
  importer = await far.addUser();
});
afterAll(() => far.close());

async function download(cloud: TestCloud, { cookie }: TestUser, workspaceId: string) {
  const response = await fetch(`${cloud.url}/api/exports/${workspaceId}`, { headers: { cookie } });
  expect(response.status).toBe(200);
  return unpackArchive(Buffer.from(await response.arrayBuffer()));
}

async function upload(body: Buffer, cloud = far, { cookie } = importer, origin = cloud.url) {
  return (await fetch(`${cloud.url}/api/imports`, { method: "POST", headers: { cookie, origin }, body })).json();
}

const partOf = (table: string) => `${table}/000001.jsonl`;
const rowsOf = (files: Files, table: string) =>
  String(files[partOf(table)])
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const withRows = (table: string, change: (rows) => unknown): Files => {
  const rows = rowsOf(exported, table);
  change(rows);
  return { ...exported, [partOf(table)]: rows.map((row) => JSON.stringify(row)).join("\n") };
};
const withFirst = (table: string, fields: object) => withRows(table, (rows) => Object.assign(rows[0], fields));
const without = (name: string): Files => Object.fromEntries(Object.entries(exported).filter(([one]) => one !== name));
const imageFile = () => Object.keys(exported).find((name) => name.startsWith("files/"));

/** Without what an import changes: the ends of ids, the mark on names, and the lines about the move itself. */
function comparable(files: Files) {
  const plain = (text: string) =>
    text
      .replace(/\b([\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "$1")
      .replaceAll(" (imported)", "")
      .replace(/^.*"(ex|im)ported the workspace".*\n/gm, "");
  return Object.entries(files).map(([name, content]) => [
    plain(name),
    name.startsWith("files/") ? content : plain(String(content)),
  ]);
}

test("each column of a workspace's tables is exported, or is listed as left out", async () => {
  const archived = archivedTables(new Date());
  for (const { name, columns } of await withClient({ connectionString: far.platform.database.url }, listTables)) {
    if (!columns.includes("workspace_id") || LEFT_OUT[name] === "all") continue;
    const accounted = ["workspace_id", ...Object.keys(archived[name]?.row.shape ?? {}), ...(LEFT_OUT[name] ?? [])];
    expect(accounted.sort(), name).toEqual(columns.sort());
  }
});

test("the format's page lists each table's fields", () => {
  const page = readFileSync(new URL("../../docs/export-format.md", import.meta.url), "utf8");
  for (const [name, { row }] of Object.entries(archivedTables(new Date()))) {
    expect(page).toContain(`| \`${name}\` | \`${Object.keys(row.shape).join("`, `")}\` |`);
  }
});

test("export, import and export again give the same workspace", async () => {
  const { cloud, user, link, local } = bench;
  const done = await bench.addTask({
    title: "Translate the checkout",
    description: "Olá\n\t\\ 😀",
    done_when: ["Reads well"],
    assignee: "me",
    labels: ["Bug", "café"],
  });
  await addComment(user.ctx, { task: done, comment: "Mind the wombat" });
  const failed = await bench.addTask({ waits_for: [done], priority: "high", needs: ["figma"] });
  const moved = await bench.addTask({ waits_for: [failed] });
  await local.call("update_task", { task: moved, position: 2 });
  const issues = {
    project: await bench.addProject(),
    name: "issues.json",
    text: JSON.stringify([{ title: "Elsewhere", url: ISSUE }]),
  };
  await importTasks(user.ctx, issues);
  const agent = await bench.launch(done);
  await agent.call("start_task", { task: done, environment: { model: "scripted" } });
  await agent.call("report_progress", { task: done, message: "Halfway", plan: [{ step: "Translate", done: true }] });
  await link.tell({ type: "question", caller: agent.caller, id: randomUUID(), text: "Formal?" });
  const imageId = randomUUID();
  await changeWorkspace(user.ctx, (tx) => storeImage(tx, imageId, IMAGES.png));
  await changeWorkspace(user.ctx, (tx) => storeImage(tx, randomUUID(), IMAGES.gif));
  const report = {
    summary: "Done",
    criteria: [{ item: "1", verdict: "met" }],
    links: [{ url: "https://example.com/é" }],
    follow_ups: [moved],
  };
  await agent.attempt("finish_task", { task: done, ...report, images: [{ path: "a.png", caption: "Page" }] }, [
    imageId,
  ]);
  const files = [{ path: "a.ts", status: "added", lines: { added: 1, removed: 0 } }];
  await link.tell({ type: "changes", ...agent.run, changes: { totals: { files: 1, added: 1, removed: 0 }, files } });
  await link.tell({
    type: "usage",
    ...agent.run,
    usage: { inputTokens: 9, cachedTokens: 5, outputTokens: 3, workingMilliseconds: 1 },
  });
  const again = await bench.sendBack(agent, { kind: "changes", text: "Less formal" });
  await again.call("finish_task", { task: done, ...report, summary: "Redone" });
  const reviewer = { ...agent.run, sessionId: randomUUID(), run: 1 };
  const launch = {
    projectId: agent.start.project.id,
    agent: "codex",
    folder: "/project",
    askedBy: { proof: "command" },
  };
  await link.tell({ type: "opened", ...reviewer, ...launch, reviewedSessionId: agent.run.sessionId });
  const opinion = {
    ...{ tree: "a".repeat(40), isStale: false, summary: "Stiff" },
    items: [{ number: 1, text: "Reads well", verdict: "partly", reason: "Too formal" }],
    findings: [{ path: "a.ts", line: 1, text: "A typo", version: null }],
  };
  await link.tell({ type: "opinion", ...reviewer, opinion });
  await link.tell({ type: "ended", ...reviewer, how: "stopped" });
  const { run } = await bench.launch(failed);
  await link.tell({ type: "ended", ...run, how: "exited", reason: "Private reason", lastOutput: "Private output" });

  await cloud.sql("INSERT INTO former_keys SELECT workspace_id, 'OLD-1', id FROM tasks LIMIT 1");
  exported = await download(cloud, user, user.ctx.workspaceId);
  expect(Object.keys(exported)).toEqual([
    "workspace.json",
    ...Object.keys(archivedTables(new Date())).map(partOf),
    `files/${imageId}`,
    "end.json",
  ]);
  for (const secret of ["Private", "/project", '"/', bench.computer.computerId, user.ctx.actor.userId]) {
    expect(Object.values(exported).join()).not.toContain(secret);
  }

  const { workspaceId } = await upload(await packArchive(exported));
  const second = await download(far, importer, workspaceId);
  expect(comparable(second)).toEqual(comparable(exported));
  expect(rowsOf(second, "tasks")[0].edited_by).toMatch(/ \(imported\)$/);

  const inside = await within(importer, workspaceId);
  const [known] = (await importTasks(inside.ctx, { ...issues, text: issues.text.replace("Elsewhere", "Renamed") }))
    .tasks;
  expect(await inside.agent.call("get_task", { task: known.key })).toMatch(/Elsewhere.*Imported from GitHub/s);
  const unsafe = withFirst("tasks", { source: { kind: "github", name: "GitHub", url: "javascript:alert(1)" } });
  expect(JSON.stringify(await upload(await packArchive(unsafe)))).toContain("must be an http or https address");
  expect(await inside.agent.call("get_task", { task: done })).toContain(user.email);
  expect((await getTaskDetail(inside.ctx, done)).reviewers).toMatchObject([{ agent: "codex", opinion }]);
  expect(rowsOf(second, "workspace_events").map(({ text }) => text)).toContainEqual(
    expect.stringContaining(`assigned ${done} to `),
  );
  expect(await searchTasks(inside.ctx, { query: "heckou wombat" })).toMatchObject([{ key: done }]);
  expect(await inside.agent.call("get_task", { task: done })).toMatch(
    /labels: bug, café.*\(imported\) wrote:\n> Mind/s,
  );
  expect(await inside.agent.call("create_task", { project: bench.project, title: "Next" })).toContain(
    `${bench.project}-4`,
  );
  const counters = "SELECT workspace_id, kind, sum(amount) FROM storage_entries GROUP BY 1, 2 ORDER BY 1, 2";
  const counted = await far.sql(counters);
  await far.sql("CALL recount_storage()");
  expect(await far.sql(counters)).toEqual(counted);
});

test("a task's and a reply's attachments move with it, and one that no task has stays behind", async () => {
  const { cloud } = bench;
  const owner = await found(await cloud.addUser());
  const { ctx, agent } = owner;
  await agent.call("create_project", { name: "Shop", key: "SHOP" });
  await agent.call("create_task", { project: "SHOP", title: "A task" });
  const task = "SHOP-1";
  await updateTask(ctx, { task, attachments: [await uploadFile(ctx, "página.log", "Of the task")] });
  await uploadFile(ctx, "unused.log", "Of nobody");
  await agent.call("start_task", { task });
  await agent.call("finish_task", { task, summary: "Done" });
  const reply = { kind: "changes" as const, text: "So", attachments: [await uploadFile(ctx, "so.gif", IMAGES.gif)] };
  await writeBack(ctx, { task, reportId: (await getTaskDetail(ctx, task)).reports[0].id, reply });

  const files = await download(cloud, owner, ctx.workspaceId);
  expect(Object.values(files).join()).not.toMatch(/unused|Of nobody/);
  const { workspaceId } = await upload(await packArchive(files));
  const told = await (await within(importer, workspaceId)).agent.call("get_task", { task });
  const fetched = told.match(/http\S+downloads\S+/g).map(async (url) => (await fetch(url)).arrayBuffer());
  expect((await Promise.all(fetched)).map((bytes) => Buffer.from(bytes))).toEqual([
    IMAGES.gif,
    Buffer.from("Of the task"),
  ]);
});

test("beside its original an import shares no id, and nothing in it is live", async () => {
  const { cloud, user } = bench;
  const task = await bench.addTask();
  const agent = await bench.launch(task);
  await agent.call("start_task", { task });
  await bench.link.tell({ type: "question", caller: agent.caller, id: randomUUID(), text: "Still open?" });
  const archive = await packArchive(await download(cloud, user, user.ctx.workspaceId));
  const { workspaceId } = await upload(archive, cloud, user);
  const copy = (query: string) => cloud.sql(`${query} AND workspace_id = $1`, [workspaceId]);
  expect(
    await copy("SELECT id FROM sessions WHERE (live OR state IN ('starting', 'running') OR user_id IS NOT NULL)"),
  ).toEqual([]);
  expect(await copy("SELECT id FROM questions WHERE expires_at > now()")).toEqual([]);
  expect(await copy("SELECT id FROM tasks WHERE status = 'in_progress'")).toEqual([]);
  expect(await copy(`SELECT state FROM sessions WHERE short_id = '${agent.session}'`)).toEqual([{ state: "closed" }]);
  expect(await bench.states(task)).toEqual(["in_progress", "running"]);
});

test("assignees move by address, and get their tasks when they join", async () => {
  const { cloud } = bench;
  const [owner, mate, other] = [await found(await cloud.addUser()), await cloud.addUser(), await cloud.addUser()];
  for (const user of [mate, other]) await admit(owner, user);
  await owner.agent.call("create_project", { name: "Shop", key: "SHOP" });
  for (const assignee of [owner.email, mate.email, mate.email, other.email, null]) {
    await owner.agent.call("create_task", { project: "SHOP", title: "A task", assignee });
  }
  const files = await download(cloud, owner, owner.ctx.workspaceId);
  const tasks = String(files[partOf("tasks")])
    .replaceAll(mate.email, mate.email.toUpperCase())
    .replace(other.email, "no-account@example.com");

  const { workspaceId, unmatched } = await upload(
    await packArchive({ ...files, [partOf("tasks")]: tasks }),
    cloud,
    owner,
  );
  expect(unmatched, "alike with an account and without").toEqual([
    { email: mate.email, tasks: 2 },
    { email: "no-account@example.com", tasks: 1 },
  ]);
  const inside = await within(owner, workspaceId);
  expect(await inside.agent.call("get_task", { task: "SHOP-2" })).toContain(`${mate.email} (not a member yet)`);
  await inside.agent.call("update_task", { task: "SHOP-3", assignee: null });
  const joined = await admit(inside, mate);
  const held =
    "SELECT coalesce(assignee_id::text, assignee_email) AS who FROM tasks WHERE workspace_id = $1 ORDER BY number";
  expect((await cloud.sql(held, [workspaceId])).map(({ who }) => who)).toEqual([
    owner.userId,
    joined.userId,
    null,
    "no-account@example.com",
    null,
  ]);
  const again = rowsOf(await download(cloud, owner, workspaceId), "tasks");
  expect(again.map((row) => row.assignee_email)).toEqual([
    owner.email,
    mate.email,
    null,
    "no-account@example.com",
    null,
  ]);
});

const LARGE_IMAGE = Buffer.concat([IMAGES.png, Buffer.alloc(1024 ** 2)]);
const withImage = (content: Buffer) => ({
  ...withFirst("images", { bytes: content.length, digest: hash("sha256", content) }),
  [imageFile()]: content,
});
const taskIds = () =>
  rowsOf(exported, "tasks")
    .sort(
      (one, other) =>
        Number(one.title === "Elsewhere") - Number(other.title === "Elsewhere") || one.number - other.number,
    )
    .map(({ id }) => id);
const withWait = (task: number, prerequisite: number) =>
  withRows("dependencies", (rows) => rows.push({ task_id: taskIds()[task], prerequisite_id: taskIds()[prerequisite] }));

const BAD: [string, () => Files | Buffer | Promise<Buffer>, RegExp][] = [
  ["another kind of file", () => IMAGES.png, /not a workspace/],
  ["a file cut short", async () => (await packArchive(exported)).subarray(0, -9), /damaged/],
  [
    "a flipped bit",
    async () => (await packArchive(exported)).map((byte, index, all) => (index === all.length - 6 ? byte ^ 1 : byte)),
    /damaged/,
  ],
  ["no end", () => without("end.json"), /cut short/],
  ["endless padding", () => gzipSync(Buffer.alloc(8 * 1024 ** 2)), /unpacks to more/],
  ["too large a file", () => ({ ...EMPTY_WORKSPACE, big: Buffer.alloc(21 * 1024 ** 2) }), /too large/],
  [
    "a newer version",
    () => ({ ...exported, "workspace.json": '{"format":"handback-workspace","version":2}' }),
    /newer/,
  ],
  ["a path of its own", () => ({ ...without("end.json"), "files/../../x": "x", "end.json": "{}" }), /does not belong/],
  ["broken JSON", () => ({ ...exported, [partOf("tasks")]: "{" }), /Row 1 of tasks.* not JSON/],
  ["too long a title", () => withFirst("tasks", { title: "x".repeat(301) }), /title is longer than 300/],
  ["an assignee that is no address", () => withFirst("tasks", { assignee_email: "me" }), /not an email address/],
  ["a NUL", () => withFirst("tasks", { description: "\0" }), /NUL/],
  [
    "a script for a link",
    () => withFirst("reports", { links: [{ label: "", url: "javascript:alert(1)" }] }),
    /http or https/,
  ],
  ["a page for an image", () => withImage(Buffer.from("<svg onload=alert(1)>")), /not a PNG/],
  ["another image than its row's", () => ({ ...exported, [imageFile()]: IMAGES.gif }), /not the image/],
  ["an image of no session or task", () => withFirst("images", { session_id: null, report_id: null }), /neither/],
  ["an image with no file", () => without(imageFile()), /has no file/],
  ["a cycle", () => withWait(0, 2), /cycle/],
  ["a task that waits for itself", () => withWait(0, 0), /dependencies names/],
  ["a wait across projects", () => withWait(0, 3), /another project/],
  ["a key used twice", () => withRows("projects", (rows) => Object.assign(rows[0], { key: rows[1].key })), /clash/],
  [
    "a counter that is behind",
    () => withRows("projects", (rows) => rows.map((row) => Object.assign(row, { last_number: 0 }))),
    /counter/,
  ],
  ["a session of nowhere", () => withFirst("tasks", { current_session_id: randomUUID() }), /not its own/],
  ["images past the quota", () => withImage(LARGE_IMAGE), /1 MB for images/],
  [
    "tasks past the quota",
    () =>
      withRows("tasks", (rows) =>
        rows.push(...Array.from({ length: 10 }, (_, index) => ({ ...rows[0], id: randomUUID(), number: 9 + index }))),
      ),
    /its 10 tasks/,
  ],
];

async function expectRefused(given: Files | Buffer, words: RegExp, origin?: string) {
  const body = Buffer.isBuffer(given) ? given : await packArchive(given);
  const stored = async () => {
    const ids = [];
    for await (const { id } of far.services.files.list()) ids.push(id);
    return ids;
  };
  const before = await stored();
  expect(await withoutChange(far, () => upload(body, far, importer, origin))).toEqual({
    error: expect.stringMatching(words),
  });
  expect(await stored()).toEqual(before);
}

test.each(BAD)("%s is refused, and leaves nothing", async (_name, make, words) => expectRefused(await make(), words));

test("a row cannot point at one that the server has already", async () => {
  const [{ id }] = await far.sql("SELECT id FROM projects");
  await expectRefused(withFirst("tasks", { project_id: id }), /tasks names something/);
});

test("another site can start neither", async () => {
  await expectRefused(exported, /own Settings/, "https://example.com");
  const headers = { cookie: importer.cookie, "sec-fetch-site": "same-site" };
  expect((await fetch(`${far.url}/api/exports/${importer.ctx.workspaceId}`, { headers })).status).toBe(403);
});
