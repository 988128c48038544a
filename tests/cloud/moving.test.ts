// Moving tasks to another project, archiving and deleting projects, and changing several tasks at once.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { addComment } from "../../apps/cloud/src/core/comments/write-comments.ts";
import { deleteTasks } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { findDeletionOf } from "../../apps/cloud/src/core/deletions/kept-deletions.ts";
import { restoreTasks } from "../../apps/cloud/src/core/deletions/restore-tasks.ts";
import { importTasks } from "../../apps/cloud/src/core/imports/import-tasks.ts";
import { undoImport } from "../../apps/cloud/src/core/imports/undo-import.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { findProject } from "../../apps/cloud/src/core/projects/find-project.ts";
import { deleteProject, setArchived } from "../../apps/cloud/src/core/projects/retire-project.ts";
import { editTasks } from "../../apps/cloud/src/core/tasks/edit-tasks.ts";
import { getPlan } from "../../apps/cloud/src/core/tasks/get-plan.ts";
import { moveToProject } from "../../apps/cloud/src/core/tasks/move-to-project.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { upload } from "../support/attachments.ts";
import { admit, found, within } from "../support/teams.ts";
import { queueOnWire } from "../support/wire-queue.ts";
import { withoutChange } from "./bench.ts";
import { after, isStored, useScenes } from "./tidy-scene.ts";

const scenes = useScenes();
const move = (ctx, tasks: string[], more = {}) =>
  moveToProject(ctx, { project: "DEV", tasks, to: "OPS", isAgreed: true, ...more });
const archive = (ctx, archived = true) => setArchived(ctx, { project: "DEV", archived });
const removeDev = async (ctx, typedKey = "dev") =>
  deleteProject(ctx, { projectId: (await findProject(ctx, "DEV")).id, typedKey });
const refusal = (words: string) => ({ ok: false, message: expect.stringContaining(words) });
const refuses = (act, words: string) => withoutChange(scenes.cloud, () => expect(act()).rejects.toThrow(words));

test("each key that a moved task has had finds it in pages, search and tools, but not for another tenant", async () => {
  const { ctx, agent, detail, search } = await scenes.open([{ title: "Zeppelin" }, {}]);
  const other = await scenes.open([]);
  await agent.call("create_task", { project: "OPS", title: "First here" });
  expect(await move(ctx, ["DEV-1"])).toEqual(["OPS-2"]);
  expect([await search("dev-1"), await search("zeppelin")]).toEqual([["OPS-2"], ["OPS-2"]]);
  expect(await move(ctx, ["OPS-2"], { project: "OPS", to: "DEV" })).toEqual(["DEV-3"]);
  for (const task of ["dev-1", "OPS-2"]) {
    expect((await detail(task)).task.key).toBe("DEV-3");
    expect(await agent.call("get_task", { task })).toContain("DEV-3");
    expect(await agent.call("list_tasks", { query: task })).toContain("Zeppelin");
    expect(await agent.call("update_task", { task, priority: "high" })).toContain("DEV-3");
    await expect(other.detail(task)).rejects.toThrow("There is no task");
  }
  await refuses(() => move(ctx, ["DEV-1"]), "no such task");
  await refuses(() => move(ctx, ["DEV-2"], { to: "DEV" }), "another project");
});

test("tasks that move together keep waiting for each other, and the dependencies that would cross are asked about", async () => {
  const { ctx, detail } = await scenes.open([{}, after(1), after(2), after(3)]);
  await refuses(
    () => move(ctx, ["DEV-2", "DEV-3"], { isAgreed: false }),
    "DEV-2 and DEV-4 will no longer wait for DEV-1 and DEV-3",
  );
  await move(ctx, ["DEV-3", "DEV-2"]);
  const waitsFor = async (key: string) => (await detail(key)).task.waitsFor.map((one) => one.key);
  expect([await waitsFor("OPS-1"), await waitsFor("OPS-2"), await waitsFor("DEV-4")]).toEqual([[], ["OPS-1"], []]);
});

test("a moved task starts from no queue, order or command that was made for its old project", async () => {
  const { ctx, link, sendStart, prepare, claimFor } = await scenes.open([{}, after(1), {}, {}]);
  const queue = await queueOnWire(link, ["DEV-1", "DEV-2"]);
  const [claimSent, typed] = [await sendStart("DEV-3"), await prepare("DEV-4")];
  await move(ctx, ["DEV-1", "DEV-3", "DEV-4"]);
  expect(await queue.holds()).toEqual({ "DEV-1": { type: "drop", cause: "moved" }, "DEV-2": { type: "edited" } });
  expect(await queue.claim("DEV-1")).toMatchObject(refusal("It is moved"));
  expect(await claimSent()).toMatchObject(refusal("was moved"));
  expect(await link.call("claim_run", claimFor(typed))).toMatchObject(refusal("is now OPS-3"));
  expect(await link.call("prepare_start", { task: "DEV-4" })).toMatchObject(refusal("is now OPS-3"));
  expect(await link.call("prepare_queue", { tasks: ["DEV-4"] })).toMatchObject(refusal("is now OPS-3"));
  expect(await link.call("claim_run", claimFor(await prepare("OPS-3")))).toMatchObject({ ok: true });
});

test("a moved task's agent is stopped, its work cannot go on in the new project, and nothing builds on it unawares", async () => {
  const { ctx, link, launch, handBack, detail, prepare, claimFor } = await scenes.open([{}, {}, after(2)]);
  const [working, finished] = [await launch("DEV-1"), await handBack("DEV-2")];
  const all = ["DEV-1", "DEV-2", "DEV-3"];
  await refuses(() => move(ctx, all, { isAgreed: false }), "can no longer be merged from the task");
  await move(ctx, all);
  const stops = [await link.nextCommand(), await link.nextCommand()].map(({ order }) => order.action.sessionId);
  expect(stops.sort()).toEqual([working.run.sessionId, finished.run.sessionId].sort());
  expect(await working.call("finish_task", { summary: "Did it" })).toMatchObject({ ok: false });

  const { task, sessions, reports } = await detail("OPS-2");
  expect({ task, sessions, reports }).toMatchObject({
    task: { status: "todo" },
    sessions: [{ computerId: null, live: false }],
    reports: [{ summary: "Did it" }],
  });
  const sendBack = {
    sessionId: finished.run.sessionId,
    reportId: reports[0].id,
    reply: { kind: "changes", text: "More" },
  };
  expect(await link.call("claim_run", { ...claimFor(await prepare("OPS-2")), sendBack })).toMatchObject(
    refusal("did not run on this computer"),
  );
  const resume = working.run.sessionId;
  expect(await link.call("claim_run", { ...claimFor(await prepare("OPS-1")), resume })).toMatchObject(
    refusal("did not run OPS-1"),
  );
  expect((await detail("OPS-3")).task.waitsFor).toMatchObject([{ key: "OPS-2", met: false }]);
  expect((await prepare("OPS-3")).prerequisiteWork).toMatchObject([{ computerId: null, state: "unmerged" }]);
  expect((await getInbox(ctx)).items).toEqual([]);
});

test("a moved task keeps its reports, files and old key when the old project is deleted, and through an export", async () => {
  const { ctx, user, handBack, agent, detail } = await scenes.open([{ labels: ["bug"] }, {}]);
  await updateTask(ctx, { task: "DEV-1", attachments: [await upload(ctx, "trace.txt", "A trace")] });
  await handBack("DEV-1");
  await move(ctx, ["DEV-1"]);
  await removeDev(ctx);
  await agent.call("create_task", { project: "OPS", title: "A slip" });
  await deleteTasks(ctx, { project: "OPS", tasks: ["OPS-2"] });
  await setArchived(ctx, { project: "OPS", archived: true });

  const { url } = scenes.cloud;
  const headers = { cookie: user.cookie, origin: url };
  const body = await (await fetch(`${url}/api/exports/${ctx.workspaceId}`, { headers })).arrayBuffer();
  const { workspaceId } = await (await fetch(`${url}/api/imports`, { method: "POST", headers, body })).json();
  const copy = await scenes.join(await within(user, workspaceId));
  for (const read of [detail, copy.detail]) {
    expect(await read("DEV-1")).toMatchObject({
      task: { key: "OPS-1", labels: ["bug"], attachments: [{ name: "trace.txt" }], project: { archived: true } },
      reports: [{ summary: "Did it" }],
    });
    await expect(read("OPS-2")).rejects.toThrow("There is no task");
  }

  await agent.call("create_project", { name: "Anew", key: "DEV" });
  await expect(detail("DEV-1")).rejects.toThrow("There is no task");
  expect(await agent.call("create_task", { project: "DEV", title: "Fresh" })).toContain("DEV-1");
  expect((await detail("DEV-1")).task.title).toBe("Fresh");
});

test("undoing a deletion brings back no dependency on a task that has moved since", async () => {
  const { ctx, detail } = await scenes.open([{}, after(1)]);
  const [{ id }] = await deleteTasks(ctx, { project: "DEV", tasks: ["DEV-2"] });
  await move(ctx, ["DEV-1"]);
  expect(await restoreTasks(ctx, { deletionId: id })).toMatchObject({ lostLinks: 1 });
  expect((await detail("DEV-2")).task.waitsFor).toEqual([]);
});

test("an archived project stops its agents, starts nothing, and is out of lists and the Inbox until it is unarchived", async () => {
  const scene = await scenes.open([{ title: "Zeppelin" }, {}, {}, {}]);
  const { ctx, link, agent, detail, search, place } = scene;
  const { run, start } = await scene.launch("DEV-1");
  const finished = await scene.handBack("DEV-2");
  await link.tell({ type: "ended", ...finished.run, how: "exited" });
  const queue = await queueOnWire(link, ["DEV-3"]);
  const [claimSent, typed] = [await scene.sendStart("DEV-4"), await scene.prepare("DEV-4")];
  const [shell, shellId] = [
    { type: "new_session", project: start.project, agent: "shell", worktree: "default" },
    randomUUID(),
  ];
  await place(shell, shellId);
  await archive(ctx);

  const commands = await scenes.cloud.sql(
    "SELECT id, type, session_id FROM commands WHERE state = 'pending' AND user_id = $1",
    [ctx.actor.userId],
  );
  expect(commands).toMatchObject([{ type: "stop", session_id: run.sessionId }]);
  expect(await queue.holds()).toEqual({ "DEV-3": { type: "drop", cause: "archived" } });
  for (const answer of [
    await claimSent(),
    await queue.claim("DEV-3"),
    await link.call("claim_run", scene.claimFor(typed)),
  ])
    expect(answer).toMatchObject(refusal("archived"));
  for (const action of [shell, typed]) await refuses(() => place(action), "DEV is archived");
  for (const [tool, input] of Object.entries({
    create_task: { project: "DEV", title: "More" },
    start_task: { task: "DEV-3" },
    get_next_task: { project: "DEV" },
    request_changes: { task: "DEV-2", changes: "More" },
    create_project: { name: "Anew", key: "DEV" },
  })) {
    expect(await agent.attempt(tool, input), tool).toMatchObject({
      isError: true,
      text: expect.stringContaining("archived"),
    });
  }
  for (const tool of ["list_projects", "list_tasks"]) expect(await agent.call(tool, {})).not.toContain("DEV");
  expect(await agent.call("list_tasks", { project: "DEV" })).toContain("Zeppelin");
  expect([await search("zeppelin"), await search("DEV-1")]).toEqual([[], ["DEV-1"]]);
  await link.tell({ type: "ended", ...run, how: "stopped" });
  expect((await getInbox(ctx)).items).toEqual([]);

  await archive(ctx, false);
  expect((await getInbox(ctx)).items).toMatchObject([{ kind: "review", session: { task: { key: "DEV-2" } } }]);
  expect((await detail("DEV-1")).task.status).toBe("todo");
  expect(await claimSent()).toMatchObject({ ok: false });
  await scene.launch("DEV-4");
  expect((await detail("DEV-4")).task.status).toBe("in_progress");
});

test("an archived project takes no import, and its mentions and assignments wait until it is unarchived", async () => {
  const owner = await found(await scenes.cloud.addUser());
  const { ctx } = await scenes.open([{}, {}], owner);
  const member = await admit(owner, await scenes.cloud.addUser());
  const kinds = async () => (await getInbox(member.ctx)).items.map(({ kind }) => kind).sort();
  await editTasks(ctx, { project: "DEV", tasks: ["DEV-1", "DEV-2"], assignee: member.email });
  await addComment(ctx, { task: "DEV-1", comment: `Look, @${member.email}` });
  await archive(ctx);
  for (const dryRun of [true, false])
    await refuses(() => importTasks(ctx, { project: "DEV", name: "a.md", text: "- More", dryRun }), "is archived");
  expect(await kinds()).toEqual([]);
  await archive(ctx, false);
  expect(await kinds()).toEqual(["assignment", "mention"]);
});

test("an imported task that has moved is kept by Undo import, and its old key finds its deletion", async () => {
  const { ctx, search } = await scenes.open([]);
  const bring = () => importTasks(ctx, { project: "DEV", name: "a.md", text: "- Moves\n- Stays" });
  const { importId } = await bring();
  await move(ctx, ["DEV-1"]);
  expect(await undoImport(ctx, { importId })).toEqual({ deleted: 1, kept: ["OPS-1"] });

  await addComment(ctx, { task: "DEV-1", comment: "Mind the wombat" });
  const [{ id }] = await deleteTasks(ctx, { project: "OPS", tasks: ["OPS-1"] });
  expect(await findDeletionOf(ctx, "dev-1")).toMatchObject({ deletion: { id } });
  expect(await search("wombat")).toEqual([]);
  await restoreTasks(ctx, { deletionId: id });
  expect(await search("wombat")).toEqual(["OPS-1"]);
  expect((await bring()).tasks).toMatchObject([{ key: "OPS-1", isNew: false }, { isNew: true }]);
});

test("deleting a project takes an admin and its key, stops teammates' agents, and frees all that it used", async () => {
  const owner = await found(await scenes.cloud.addUser());
  const { ctx, used } = await scenes.open([{}, {}, {}], owner);
  const other = await scenes.open([{}]);
  const member = await scenes.join(await admit(owner, await scenes.cloud.addUser()));
  const file = await upload(ctx, "trace.txt", "A trace");
  await updateTask(ctx, { task: "DEV-3", attachments: [file] });
  const [deletion] = await deleteTasks(ctx, { project: "DEV", tasks: ["DEV-3"] });
  const { run } = await member.launch("DEV-1");
  const queue = await queueOnWire(member.link, ["DEV-2"]);
  for (const act of [archive, removeDev]) await refuses(() => act(member.ctx), "Only an owner or admin");
  await refuses(() => removeDev(ctx, "OPS"), "Type DEV");
  const projectId = (await findProject(ctx, "DEV")).id;
  await refuses(() => deleteProject(other.ctx, { projectId, typedKey: "DEV" }), "no such project");

  await removeDev(ctx);
  expect((await member.link.nextCommand()).order.action).toMatchObject({ type: "stop", sessionId: run.sessionId });
  expect(await queue.holds()).toEqual({ "DEV-2": { type: "drop", cause: "gone" } });
  expect(await used()).toMatchObject({ projects: 1, tasks: 0, images: 0 });
  await expect(restoreTasks(ctx, { deletionId: deletion.id })).rejects.toThrow("for good");
  await expect.poll(() => isStored(ctx, file.id)).toBe(false);
  expect((await other.detail("DEV-1")).task.title).toBe("Task 1");
});

test("several tasks change together or not at all, with one question for all of them", async () => {
  const { ctx, launch, handBack, detail } = await scenes.open([{ labels: ["old", "ui"] }, {}, {}]);
  await launch("DEV-2");
  await handBack("DEV-3");
  const edit = (fields: object) =>
    editTasks(ctx, { project: "DEV", tasks: ["DEV-1", "DEV-2", "DEV-3", "DEV-9"], ...fields });
  const fields = {
    priority: "high",
    done_by: "codex",
    model: "big",
    assignee: "me",
    addLabel: "bug",
    removeLabel: "old",
  };
  expect(await edit(fields)).toBe(3);
  const expected = { priority: "high", doneBy: "codex", model: "big", assigneeId: ctx.actor.userId };
  expect((await detail("DEV-1")).task).toMatchObject({ ...expected, labels: ["ui", "bug"] });
  expect((await detail("DEV-3")).task).toMatchObject({ ...expected, labels: ["bug"] });

  await refuses(() => edit({ done_by: "human" }), "No task was changed, because of DEV-2");
  await refuses(
    () => edit({ status: "done" }),
    "at work on DEV-2. The new status ends its session, and its work is left as it is.\nThe work on DEV-3",
  );
  await edit({ status: "done", isAgreed: true });
  expect(await detail("DEV-2")).toMatchObject({ task: { status: "done" }, sessions: [{ state: "done" }] });
});

test("a picker offers no canceled task, and the palette finds one only by what is typed", async () => {
  const { ctx, search } = await scenes.open([{}, {}]);
  await updateTask(ctx, { task: "DEV-2", status: "canceled" });
  for (const query of ["", "task", "DEV-2"]) {
    const offered = await searchTasks(ctx, { query, project: "DEV", without: "canceled" });
    expect(offered.map(({ key }) => key)).toEqual(query === "DEV-2" ? [] : ["DEV-1"]);
  }
  expect([await search(""), await search("DEV-2")]).toEqual([["DEV-1"], ["DEV-2"]]);
});

test("a task that was just added is shown once under a filter, whether that hides it or not", async () => {
  const { ctx } = await scenes.open([{ title: "Zeppelin" }, {}, {}]);
  const shown = async (filter: object) =>
    (await getPlan(ctx, "DEV", { filter, added: ["DEV-1", "DEV-3", "nonsense"] })).flatMap(({ tasks }) =>
      tasks.map(({ key }) => key),
    );
  for (const filter of [{ query: "zeppelin" }, { status: "done" }])
    expect(await shown(filter)).toEqual(["DEV-1", "DEV-3"]);
});
