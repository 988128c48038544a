// Deleting tasks and undoing that, with agents at work, queues, dependencies, quotas and other tenants around them.
import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { expect, onTestFinished, test } from "vitest";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { deleteTasks } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { eraseDeletion, findDeletionOf } from "../../apps/cloud/src/core/deletions/kept-deletions.ts";
import { restoreTasks } from "../../apps/cloud/src/core/deletions/restore-tasks.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { pruneDeletions } from "../../apps/cloud/src/core/upkeep/prune-activity.ts";
import { pruneUploads } from "../../apps/cloud/src/core/upkeep/prune-uploads.ts";
import { listActivity } from "../../apps/cloud/src/core/workspaces/activity.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { upload } from "../support/attachments.ts";
import { admit, found } from "../support/teams.ts";
import { queueOnWire } from "../support/wire-queue.ts";
import { withoutChange } from "./bench.ts";
import { after, DAY, isStored, useScenes } from "./tidy-scene.ts";

const scenes = useScenes();

async function remove(ctx, tasks: string[], isAgreed = true) {
  const [deletion] = await deleteTasks(ctx, { project: "DEV", tasks, isAgreed });
  return { ...deletion, deletionId: deletion.id };
}

async function attach(ctx, task: string, content = "A trace") {
  const file = await upload(ctx, "trace.txt", content);
  await updateTask(ctx, { task, attachments: [file] });
  return () => isStored(ctx, file.id);
}

function limit(quotas: object) {
  const { config } = scenes.cloud.services;
  const usual = { ...config.quotas };
  Object.assign(config.quotas, quotas);
  onTestFinished(() => void Object.assign(config.quotas, usual));
}

/** Every row of a workspace, but for the counts of quotas and the lines about deleting and restoring. */
async function rowsOf({ workspaceId }) {
  const { sql } = scenes.cloud;
  const tables = await sql(`SELECT table_name AS name FROM information_schema.columns
    WHERE column_name = 'workspace_id' AND table_name NOT IN ('storage_entries', 'agent_tokens', 'inbox_marks') ORDER BY 1`);
  const rows = [];
  for (const { name } of tables)
    rows.push(
      ...(await sql(`SELECT '${name}' || to_jsonb(t)::text AS row FROM ${name} t WHERE workspace_id = $1 ORDER BY 1`, [
        workspaceId,
      ])),
    );
  return rows.map(({ row }) => row).filter((row) => !/"(deleted|restored) DEV/.test(row));
}

test("deleting frees the quotas and leaves nothing to find, and undoing it brings every row back", async () => {
  const { ctx, link, used, search, handBack, detail, agent } = await scenes.open([{ title: "Stays" }]);
  const before = { used: await used(), rows: await rowsOf(ctx) };
  await agent.call("create_task", { project: "DEV", title: "Zeppelin", labels: ["bug"], done_when: ["Flies"] });
  await agent.call("create_task", { project: "DEV", title: "Third", ...after(1, 2) });
  const hasFile = await attach(ctx, "DEV-2");
  const { run, start } = await handBack("DEV-2", "merged");
  const reviewer = { ...run, sessionId: randomUUID() };
  const opened = { projectId: start.project.id, agent: "codex", folder: "/project", askedBy: { proof: "command" } };
  expect(await link.tell({ type: "opened", ...reviewer, ...opened, reviewedSessionId: run.sessionId })).toMatchObject({
    ok: true,
  });
  for (const ended of [run, reviewer]) await link.tell({ type: "ended", ...ended, how: "stopped" });
  const [{ id }] = await scenes.cloud.sql(
    "INSERT INTO comments (workspace_id, task_id, by, text, at) VALUES ($1, $2, 'Me', '', now()) RETURNING id",
    [ctx.workspaceId, start.task.id],
  );
  await scenes.cloud.sql(
    `INSERT INTO task_alerts (workspace_id, task_id, user_id, comment_id, by, item_key, at)
     VALUES ($1, $2, $3, $4, 'Me', gen_random_uuid(), now())`,
    [ctx.workspaceId, start.task.id, ctx.actor.userId, id],
  );
  const whole = await rowsOf(ctx);

  const deletion = await remove(ctx, ["DEV-2", "dev-3"], false);
  expect(deletion).toMatchObject({ keys: "DEV-2 and DEV-3", worktrees: [{ name: "DEV-2" }] });
  const logged = 200 + "deleted DEV-2 and DEV-3".length;
  expect(await used()).toEqual({ ...before.used, images: 0, text: before.used.text + logged });
  const isKept = (row: string) => !/^(projects|deletions|deleted_rows)/.test(row);
  expect((await rowsOf(ctx)).filter(isKept)).toEqual(before.rows.filter(isKept));
  expect((await getInbox(ctx)).items).toEqual([]);
  await expect(detail("DEV-2")).rejects.toThrow("There is no task");
  expect(await findDeletionOf(ctx, "dev-3")).toMatchObject({ deletion: { id: deletion.id } });

  expect(await restoreTasks(ctx, deletion)).toEqual({ keys: "DEV-2 and DEV-3", lostLinks: 0 });
  expect(await rowsOf(ctx)).toEqual(whole);
  expect([await search("zeppelin"), await hasFile()]).toEqual([["DEV-2"], true]);
  await expect(restoreTasks(ctx, deletion)).rejects.toThrow("restored already");
  expect(await agent.call("create_task", { project: "DEV", title: "Next" })).toContain("DEV-4");
});

test("deleting asks first about an agent at work, unmerged work and tasks that wait", async () => {
  const { ctx, launch, handBack } = await scenes.open([{}, {}, {}, after(3)]);
  await launch("DEV-1");
  await handBack("DEV-2");
  const asked = await withoutChange(scenes.cloud, () =>
    remove(ctx, ["DEV-1", "DEV-2", "DEV-3"], false).catch((error) => error),
  );
  expect(asked.code).toBe("needs_confirmation");
  expect(asked.message.split("\n")).toEqual([
    "An agent is at work on DEV-1, and will be stopped.",
    "The work on DEV-2 is neither merged nor pushed. It stays in its worktree.",
    "DEV-4 will no longer wait for DEV-3, and could then start without that work.",
  ]);
});

test("an offline computer is told to stop the agent when it is back, and what it kept to send changes nothing", async () => {
  const { ctx, computer, link, launch, detail } = await scenes.open([{}]);
  const { run, call } = await launch("DEV-1");
  link.socket.close();
  await link.closed;
  const deletion = await remove(ctx, ["DEV-1"]);

  const back = await computer.connect();
  onTestFinished(() => back.socket.close());
  expect((await back.nextCommand()).order.action).toEqual({ type: "stop", sessionId: run.sessionId, run: 1 });
  const gone = { ok: false, code: "not_found" };
  expect(await call("finish_task", { summary: "Did it" }, { late: true, on: back })).toMatchObject(gone);
  expect(await back.tell({ type: "ended", ...run, how: "stopped" })).toMatchObject(gone);

  await restoreTasks(ctx, deletion);
  expect(await detail("DEV-1")).toMatchObject({
    task: { status: "todo" },
    sessions: [{ state: "closed", live: false }],
  });
  expect(await call("start_task", {}, { late: true, on: back })).toMatchObject({ ok: false });
});

test("neither a deleted task nor one that waited for it starts, from a queue or from a start on its way", async () => {
  const { ctx, link, sendStart, detail } = await scenes.open([{}, after(1), {}, after(3), {}]);
  const queue = await queueOnWire(link, ["DEV-1", "DEV-2", "DEV-5"]);
  const [claimDeleted, claimDependent] = [await sendStart("DEV-3"), await sendStart("DEV-4")];
  const deletion = await remove(ctx, ["DEV-1", "DEV-3"]);

  const holds = { "DEV-1": { type: "drop", cause: "gone" }, "DEV-2": { type: "edited" }, "DEV-5": { type: "free" } };
  expect(await queue.holds()).toEqual(holds);
  for (const key of ["DEV-1", "DEV-2"]) expect(await queue.claim(key)).toMatchObject({ ok: false });
  expect(await claimDependent()).toMatchObject({
    ok: false,
    message: expect.stringContaining("waited for was deleted"),
  });
  const { task } = await detail("DEV-2");
  expect(JSON.stringify(await listActivity(ctx, { taskId: task.id }))).toContain("no longer wait for DEV-1");

  await restoreTasks(ctx, deletion);
  expect(await claimDeleted()).toMatchObject({ ok: false, message: expect.stringContaining("was deleted") });
  expect((await queue.holds())["DEV-2"]).toEqual({ type: "prerequisites", keys: ["DEV-1"] });
});

test("undoing leaves out a dependency that would close a cycle, or whose other task has gone", async () => {
  const { ctx, detail } = await scenes.open([{}, {}, after(1, 2), after(3)]);
  const deletion = await remove(ctx, ["DEV-3"]);
  await updateTask(ctx, { task: "DEV-1", ...after(4) });
  await remove(ctx, ["DEV-2"]);
  expect(await restoreTasks(ctx, deletion)).toMatchObject({ lostLinks: 2 });
  const waitsFor = async (key: string) => (await detail(key)).task.waitsFor.map((one) => one.key);
  expect([await waitsFor("DEV-1"), await waitsFor("DEV-3"), await waitsFor("DEV-4")]).toEqual([
    ["DEV-4"],
    ["DEV-1"],
    [],
  ]);
});

test("undoing is refused while the quota is full, and works once there is room", async () => {
  const { ctx, agent } = await scenes.open([{}]);
  limit({ tasks: 1 });
  const deletion = await remove(ctx, ["DEV-1"]);
  await agent.call("create_task", { project: "DEV", title: "Takes its room" });
  await withoutChange(scenes.cloud, () => expect(restoreTasks(ctx, deletion)).rejects.toThrow("has its 1 task"));
  await remove(ctx, ["DEV-2"]);
  expect(await restoreTasks(ctx, deletion)).toMatchObject({ keys: "DEV-1" });
});

test("only an owner or admin ends a teammate's terminal, and undoing ties nothing to someone who has left", async () => {
  const owner = await found(await scenes.cloud.addUser());
  const { ctx, detail, computer, launch } = await scenes.open([{}, {}, {}], owner);
  const member = await scenes.join(await admit(owner, await scenes.cloud.addUser()));
  await launch("DEV-1");
  await withoutChange(scenes.cloud, () => expect(remove(member.ctx, ["DEV-1"])).rejects.toThrow("teammate's computer"));
  await expect(eraseDeletion(member.ctx, await remove(member.ctx, ["DEV-3"]))).rejects.toThrow(
    "Only an owner or admin",
  );

  await updateTask(member.ctx, { task: "DEV-2", assignee: "me", computer: member.computer.computerId });
  const { run } = await member.launch("DEV-2");
  const deletion = await remove(ctx, ["DEV-1", "DEV-2"]);
  expect((await member.link.nextCommand()).order.action).toMatchObject({ type: "stop", sessionId: run.sessionId });
  await removeMember(ctx, member.user);
  await removeComputer(ctx, computer);
  await restoreTasks(ctx, deletion);
  expect((await detail("DEV-1")).sessions).toMatchObject([{ computerId: null, userId: owner.userId }]);
  expect((await detail("DEV-2")).task).toMatchObject({ assigneeId: null, computerId: null });
});

test("another tenant's task of the same key stays, and neither that tenant nor an agent can undo or delete", async () => {
  const [own, other] = [await scenes.open([{}]), await scenes.open([{}])];
  const untouched = await rowsOf(other.ctx);
  const deletion = await remove(own.ctx, ["DEV-1"]);
  expect(await rowsOf(other.ctx)).toEqual(untouched);
  expect(await findDeletionOf(other.ctx, "DEV-1")).toBeNull();
  await withoutChange(scenes.cloud, async () => {
    for (const act of [restoreTasks, eraseDeletion]) {
      await expect(act(other.ctx, deletion)).rejects.toMatchObject({ code: "not_found" });
      await expect(act({ ...other.ctx, workspaceId: own.ctx.workspaceId }, deletion)).rejects.toThrow(
        "no such workspace",
      );
    }
    const asAgent = { ...other.ctx, actor: { ...other.ctx.actor, kind: "hosted" } };
    await expect(remove(asAgent, ["DEV-1"])).rejects.toThrow("You may not");
  });
});

test("what is kept is bounded by the quotas, and can be deleted for good with its files", async () => {
  const { ctx } = await scenes.open([{}, {}]);
  limit({ text: 20_000, images: 100_000 });
  const hasFirst = await attach(ctx, "DEV-1", "a".repeat(70_000));
  const first = await remove(ctx, ["DEV-1"]);
  const hasSecond = await attach(ctx, "DEV-2", "b".repeat(70_000));
  const second = await remove(ctx, ["DEV-2"]);
  await expect(restoreTasks(ctx, first)).rejects.toThrow("for good");
  await expect.poll(hasFirst).toBe(false);
  expect(await hasSecond()).toBe(true);
  await eraseDeletion(ctx, second);
  await expect.poll(hasSecond).toBe(false);
});

test("a deletion keeps its files through pruning until it lapses", async () => {
  const { ctx } = await scenes.open([{}]);
  const hasFile = await attach(ctx, "DEV-1");
  const deletion = await remove(ctx, ["DEV-1"]);
  async function pruneAfter(days: number) {
    const services = { ...ctx.services, now: () => new Date(Date.now() + days * DAY) };
    await pruneDeletions(services);
    await pruneUploads(services);
  }
  await pruneAfter(LIMITS.deletedTaskDays - 1);
  expect(await hasFile()).toBe(true);
  await pruneAfter(LIMITS.deletedTaskDays + 1);
  expect(await hasFile()).toBe(false);
  await expect(restoreTasks(ctx, deletion)).rejects.toThrow("for good");
});
