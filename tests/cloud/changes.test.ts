// What each kind of operation emits, and what a page's socket makes of it.
import { randomUUID } from "node:crypto";
import { CHECK_IN_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import { DEFAULT_TRUST } from "@handback/protocol/trust/settings";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { changeName } from "../../apps/cloud/src/core/accounts/profile.ts";
import { readChange } from "../../apps/cloud/src/core/changes.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import * as inboxes from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { updateProject } from "../../apps/cloud/src/core/projects/update-project.ts";
import { createTask } from "../../apps/cloud/src/core/tasks/create-task.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { TOPICS } from "../../apps/cloud/src/core/topics.ts";
import { renameWorkspace } from "../../apps/cloud/src/core/workspaces/manage-workspace.ts";
import { roundTrip } from "../access/sockets.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, openPage, pairWireComputer, watch } from "../support/wire.ts";

let cloud: TestCloud;
beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());

async function setUp() {
  const user = await cloud.addUser();
  const { ctx } = user;
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  const one = await createTask(ctx, { project: "DEV", title: "One" });
  const two = await createTask(ctx, { project: "DEV", title: "Two" });
  const computer = await pairWireComputer(cloud, user);
  const link = await computer.connect();
  onTestFinished(() => link.socket.close());
  const names = { [one.id]: "DEV-1", [two.id]: "DEV-2", [one.projectId]: "DEV" };
  const heard = [];
  for (const topic of [TOPICS.workspace(ctx.workspaceId), TOPICS.account(ctx.actor.userId)])
    onTestFinished(await cloud.services.bus.subscribe(topic, (payload) => heard.push(readChange(payload))));
  /** Each event of the work as its kind, project and task. */
  async function emitted(work: () => Promise<unknown>) {
    heard.length = 0;
    await work();
    await link.call("is_watched", {});
    const words = heard.map(({ kind, projectId, taskId }) => [kind, names[projectId], names[taskId]].filter(Boolean));
    return [...new Set(words.map((parts) => parts.join(" ")))].sort();
  }
  async function open() {
    const page = await openPage(cloud, user);
    onTestFinished(() => page.socket.close());
    return page;
  }
  return { user, ctx, one, two, computer, link, emitted, open };
}

async function isTold(page) {
  await roundTrip(page);
  return page.inbox.splice(0).some(({ type }) => type === "changed");
}

test("a change to a task names the task and its project, and a new link names both tasks", async () => {
  const { ctx, emitted } = await setUp();
  expect(await emitted(() => createTask(ctx, { project: "DEV", title: "Three" }))).toEqual(["task DEV"]);
  expect(await emitted(() => updateTask(ctx, { task: "DEV-1", title: "New" }))).toEqual(["task DEV DEV-1"]);
  for (const status of ["canceled", "todo", "done"])
    expect(await emitted(() => updateTask(ctx, { task: "DEV-1", status }))).toEqual(["task DEV DEV-1"]);
  expect(await emitted(() => updateTask(ctx, { task: "DEV-2", waits_for: ["DEV-1"] }))).toEqual([
    "task DEV DEV-1",
    "task DEV DEV-2",
  ]);
});

test("an agent's work names its task, and only its steps count as changes to the task", async () => {
  const { user, link, emitted } = await setUp();
  expect(await emitted(() => user.agent.call("start_task", { task: "DEV-2" }))).toEqual(["task DEV DEV-2"]);
  const { run, queued } = await launchOnWire(link, "DEV-1");
  const usage = { inputTokens: 1, cachedTokens: 0, outputTokens: 0, workingMilliseconds: 1 };
  for (const [fact, kind] of [
    [queued("start_task", {}), "task"],
    [queued("report_progress", { message: "Halfway" }), "session"],
    [{ type: "activity", ...run, activity: "working" }, "session"],
    [{ type: "usage", ...run, usage }, "usage"],
    [queued("finish_task", { summary: "Done" }), "task"],
  ])
    expect(await emitted(() => link.tell(fact))).toEqual([`${kind} DEV DEV-1`, "terminal"].sort());
});

test("a command names its task, and a prompt is emitted only when it comes or goes", async () => {
  const { user, link, emitted } = await setUp();
  const { run } = await launchOnWire(link, "DEV-1");
  const prompts = [{ id: randomUUID(), sessionId: run.sessionId, tool: "Bash", input: "{}" }];
  expect(await emitted(() => link.call("show_prompts", { prompts }))).toEqual(["prompt"]);
  expect(await emitted(() => link.call("show_prompts", { prompts }))).toEqual([]);
  expect(await emitted(() => link.call("show_prompts", { prompts: [] }))).toEqual(["prompt"]);
  const start = async () => {
    const asked = user.agent.attempt("start_session", { task: "DEV-2" });
    const { order } = await link.nextCommand();
    await link.tell({ type: "outcome", commandId: order.id, outcome: { state: "refused", reason: "No." } });
    await asked;
  };
  expect(await emitted(start)).toEqual(["command DEV-2", "terminal"]);
});

test("a computer's description names the project whose folder changed", async () => {
  const { link, one, emitted } = await setUp();
  const basics = {
    platform: "linux",
    version: "1",
    program: "handback",
    defaultAgent: "claude",
    maxSessions: 20,
    trust: DEFAULT_TRUST,
  };
  const lists = { agents: [], folders: [], linkedBrowsers: [], authenticators: [], passkeys: [] };
  const describe = (more) => async () => link.send({ type: "describe", description: { ...basics, ...lists, ...more } });
  const folders = [{ projectId: one.projectId, folder: "/site" }];
  expect(await emitted(describe({}))).toEqual(["computer"]);
  expect(await emitted(describe({ folders }))).toEqual(["folder DEV"]);
  expect(await emitted(describe({ folders, maxSessions: 2 }))).toEqual(["computer"]);
});

test("an operation that names no change emits the broad one, as does a project's new name", async () => {
  const { ctx, emitted } = await setUp();
  expect(await emitted(() => changeWorkspace(ctx, async () => {}))).toEqual(["workspace"]);
  expect(await emitted(() => changeName(ctx, { name: "Ann" }))).toEqual(["account"]);
  expect(await emitted(() => updateProject(ctx, { project: "DEV", agent: "codex" }))).toEqual(["project DEV"]);
  expect(await emitted(() => updateProject(ctx, { project: "DEV", name: "Shop" }))).toEqual(["workspace DEV"]);
});

test("nothing is emitted before the commit, or after a rollback", async () => {
  const { ctx, emitted } = await setUp();
  const failing = () =>
    changeWorkspace(ctx, async (tx) => {
      await updateTask(tx, { task: "DEV-1", title: "Never" });
      throw new Error("Rolled back");
    });
  expect(await emitted(() => expect(failing()).rejects.toThrow("Rolled back"))).toEqual([]);
});

test("a page is told of what it shows and of nothing else", async () => {
  const { ctx, one, open } = await setUp();
  const page = await watch(await open(), { task: [one.id] });
  await updateTask(ctx, { task: "DEV-2", title: "Other" });
  expect(await isTold(page)).toBe(false);
  await updateTask(ctx, { task: "DEV-1", title: "Own" });
  expect(await isTold(page)).toBe(true);
});

test("a page is told of what changed between its render and its subscription", async () => {
  const { ctx, one, two, open } = await setUp();
  const beforeConnecting = cloud.services.now().getTime();
  const page = await open();
  const isStale = (task, renderedAt) => {
    page.send({ type: "watch", shown: { task: [task.id] }, renderedAt });
    return isTold(page);
  };
  expect(await isStale(one, beforeConnecting)).toBe(true);
  cloud.advanceClock(5000);
  const renderedAt = cloud.services.now().getTime();
  await updateTask(ctx, { task: "DEV-2", title: "Missed" });
  expect([await isStale(one, renderedAt), await isStale(two, renderedAt)]).toEqual([false, true]);
});

test("tabs share one count of the Inbox, and get it without being told to render", async () => {
  const { link, open } = await setUp();
  const { queued } = await launchOnWire(link, "DEV-1");
  const counting = vi.spyOn(inboxes, "getInbox");
  const pages = [await watch(await open(), {}), await watch(await open(), {})];
  expect(counting).toHaveBeenCalledTimes(1);
  await link.tell(queued("finish_task", { summary: "Done" }));
  for (const page of pages) {
    expect(await page.next("inbox")).toMatchObject({ size: 1 });
    expect(await isTold(page)).toBe(false);
  }
});

test("an agent that becomes overdue is counted, and told only to the pages that show it", async () => {
  const { link, two, open } = await setUp();
  const { run } = await launchOnWire(link, "DEV-1");
  const [own, other] = [
    await watch(await open(), { session: [run.sessionId] }),
    await watch(await open(), { session: [two.id] }),
  ];
  cloud.advanceClock(CHECK_IN_MILLISECONDS);
  await own.next("changed");
  expect(await other.next("inbox")).toMatchObject({ size: 1 });
  expect(await isTold(other)).toBe(false);
});

test("of another workspace a page hears only its new name, which the switcher shows", async () => {
  const owner = await found(await cloud.addUser());
  const user = await cloud.addUser();
  await admit(owner, user);
  const page = await watch(await openPage(cloud, user));
  onTestFinished(() => page.socket.close());
  await owner.agent.call("create_project", { name: "Site", key: "DEV" });
  expect(await isTold(page)).toBe(false);
  await renameWorkspace(owner.ctx, { name: "Renamed" });
  await page.next("changed");
});
