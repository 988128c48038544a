// What the cloud does for a computer's queue: it prepares and checks an approval, holds entries, and shows its copy.
import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { cancelLaunch } from "../../apps/cloud/src/core/commands/cancel-launch.ts";
import { placeOrder, readOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { listWaitingTaskless } from "../../apps/cloud/src/core/commands/taskless-launches.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { changeAccount } from "../../apps/cloud/src/core/context.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { listQueues } from "../../apps/cloud/src/core/queue/list-queues.ts";
import { prepareQueue, queueChoice } from "../../apps/cloud/src/core/queue/prepare-queue.ts";
import { getPlan } from "../../apps/cloud/src/core/tasks/get-plan.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { markTaskDone, updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, pairWireComputer } from "../support/wire.ts";
import { queueOnWire } from "../support/wire-queue.ts";

let cloud: TestCloud;
beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());

async function addComputer(user, name = "desk") {
  const computer = await pairWireComputer(cloud, user, name);
  const link = await computer.connect();
  onTestFinished(() => link.socket.close());
  return { computer, link };
}

/** A project DEV with a task for each set of fields. */
async function setUp(tasks: object[], given?) {
  const user = given ?? (await cloud.addUser());
  const { ctx, agent } = user;
  await agent.call("create_project", { name: "Site", key: "DEV" });
  for (const [index, fields] of tasks.entries()) {
    await agent.call("create_task", { project: "DEV", title: `Task ${index + 1}`, ...fields });
  }
  const { computer, link } = await addComputer(user);
  const prepare = (choice: object) => prepareQueue(ctx, queueChoice.parse(choice));
  const place = (action, id?: string) =>
    changeAccount(ctx, (tx) => placeOrder(tx, readOrder(computer.order(action, id))));
  const approval = ({ workspaceId, entries }) => ({ type: "queue", workspaceId, entries, hours: 24 });
  return { user, ctx, agent, computer, link, prepare, place, approval };
}

const keysOf = ({ entries }) => entries.map(({ start }) => start.task.key);
const after = (...numbers: number[]) => ({ waits_for: numbers.map((number) => `DEV-${number}`) });

test("a queue is prepared in dependency order, with what its tasks wait for, and says who is left out", async () => {
  const tasks = [{}, after(1), after(2, 1), { done_by: "human" }, {}, { run_in: "desktop" }, {}, after(7)];
  const { agent, computer, link, prepare } = await setUp(tasks);
  await launchOnWire(link, "DEV-5");
  await agent.call("finish_task", { task: "DEV-7", summary: "Done" });

  const chosen = await prepare({ tasks: ["DEV-3", "dev-8", "DEV-2", "DEV-3", "DEV-4", "DEV-5", "DEV-6", "DEV-7"] });
  expect(keysOf(chosen)).toEqual(["DEV-2", "DEV-3", "DEV-8"]);
  expect(chosen).toMatchObject({ computerId: computer.computerId, prerequisites: ["DEV-1"] });
  expect(chosen.entries.map(({ met }) => met)).toEqual([[], [], ["DEV-7"]]);
  expect(Object.fromEntries(chosen.leftOut.map(({ key, reason }) => [key, reason]))).toEqual({
    "DEV-4": expect.stringContaining("for a person"),
    "DEV-5": expect.stringContaining("already at work"),
    "DEV-6": expect.stringContaining("does not run in a terminal"),
    "DEV-7": expect.stringContaining("is in review"),
  });
  expect(keysOf(await prepare({ tasks: ["DEV-3"], withPrerequisites: true }))).toEqual(["DEV-1", "DEV-2", "DEV-3"]);
  expect(keysOf(await prepare({ readyIn: "DEV" }))).toEqual(["DEV-1", "DEV-8"]);
  await expect(prepare({ tasks: ["DEV-99"] })).rejects.toThrow('There is no task "DEV-99"');

  await queueOnWire(link, ["DEV-1"]);
  expect(keysOf(await prepare({ readyIn: "DEV" }))).toEqual(["DEV-8"]);
  expect(keysOf(await prepare({ tasks: ["DEV-2"], withPrerequisites: true }))).toEqual(["DEV-2"]);
  expect(keysOf(await prepare({ tasks: ["DEV-1"] }))).toEqual(["DEV-1"]);
});

test("a hosted agent's queue_tasks sends no order, and gives the link to the dialog", async () => {
  const { ctx, agent } = await setUp([{}, after(1), { done_by: "human" }]);
  const text = await agent.call("queue_tasks", { tasks: ["DEV-2", "DEV-3"], with_prerequisites: true });
  expect(text).toContain(`${cloud.url}/w/${ctx.workspaceId}/queue?add=DEV-1,DEV-2\n\nLeft out:\nDEV-3: `);
  expect(await agent.call("queue_tasks", { tasks: ["DEV-1"], at_once: 2 })).toContain("?add=DEV-1&at_once=2");
  expect(await agent.attempt("queue_tasks", { tasks: ["DEV-3"] })).toMatchObject({ isError: true });
  expect(await cloud.sql("SELECT FROM commands WHERE user_id = $1", [ctx.actor.userId])).toEqual([]);
});

test("what does not fit into one approval is left out", async () => {
  const { prepare } = await setUp(Array(LIMITS.queuedTasks + 1).fill({}));
  const { entries, leftOut } = await prepare({ readyIn: "DEV" });
  expect(entries).toHaveLength(LIMITS.queuedTasks);
  expect(leftOut).toMatchObject([{ key: "DEV-51", reason: expect.stringContaining("50 tasks at most") }]);
});

test("an approval is signed only while its tasks are as they were shown", async () => {
  const { ctx, link, prepare, place, approval } = await setUp([{}, after(1), {}]);
  const shown = async () => approval(await prepare({ tasks: ["DEV-1", "DEV-2"] }));
  for (const [edit, words] of [
    [{ task: "DEV-2", description: "More" }, "edited DEV-2 after it was shown"],
    [{ task: "DEV-2", waits_for: ["DEV-1", "DEV-3"] }, "DEV-2, or what it waits for, changed"],
    [{ task: "DEV-1", model: "opus" }, "DEV-1, or what it waits for, changed"],
  ] as const) {
    const action = await shown();
    await updateTask(ctx, edit);
    await expect(place(action)).rejects.toThrow(words);
  }
  const action = await shown();
  const [first, second] = action.entries;
  await expect(place({ ...action, entries: [first, { ...second, met: ["DEV-1"] }] })).rejects.toThrow("changed");
  await expect(place({ ...action, entries: [first, first] })).rejects.toThrow("listed twice");
  await place(action);
  expect((await link.nextCommand()).order.action).toEqual(action);
});

test("an approval for an offline computer is in the Inbox, where it can be taken back", async () => {
  const { ctx, link, prepare, place, approval } = await setUp([{}, {}]);
  link.socket.close();
  const commandId = randomUUID();
  await place(approval(await prepare({ readyIn: "DEV" })), commandId);
  await expect.poll(async () => (await getInbox(ctx)).items).toMatchObject([{ summary: "Queue 2 tasks" }]);
  await cancelLaunch(ctx, { commandId });
  expect((await getInbox(ctx)).items).toEqual([]);
});

test("for an offline computer, a removal marks its entry, and a stop marks all and withdraws earlier approvals", async () => {
  const { ctx, link, prepare, place, approval } = await setUp([{}, {}, {}]);
  const queue = await queueOnWire(link, ["DEV-1", "DEV-2"]);
  link.socket.close();
  await expect.poll(async () => (await listQueues(ctx))[0].offlineSince).not.toBeNull();
  const leaving = async () => (await listQueues(ctx))[0].entries.map(({ isLeaving }) => isLeaving);
  await place({ type: "remove_queued", entryIds: [queue.entryOf("DEV-2").id] });
  expect(await leaving()).toEqual([false, true]);

  await place(approval(await prepare({ tasks: ["DEV-3"] })));
  expect(await listWaitingTaskless(ctx)).toHaveLength(1);
  await place({ type: "stop_queue" });
  expect(await leaving()).toEqual([true, true]);
  expect(await listWaitingTaskless(ctx)).toEqual([]);
});

test("an entry is held or dropped as its task changes, and only a free one can be claimed", async () => {
  const tasks = [{}, after(1), {}, {}, {}, {}, {}, after(7), {}];
  const { user, ctx, agent, link } = await setUp(tasks);
  const queue = await queueOnWire(link, ["DEV-1", "DEV-2", "DEV-3", "DEV-4", "DEV-5", "DEV-6", "DEV-8", "DEV-9"]);
  const other = await addComputer(user, "laptop");
  await updateTask(ctx, { task: "DEV-1", priority: "urgent", status: "backlog" });
  await updateTask(ctx, { task: "DEV-3", title: "Something else" });
  await launchOnWire(other.link, "DEV-4");
  await agent.call("finish_task", { task: "DEV-5", summary: "Did it meanwhile" });
  await markTaskDone(ctx, { task: "DEV-6" });
  await updateTask(ctx, { task: "DEV-7", status: "canceled" });
  await updateTask(ctx, { task: "DEV-9", computer: "laptop" });
  expect(await queue.holds()).toEqual({
    "DEV-1": { type: "free" },
    "DEV-2": { type: "prerequisites", keys: ["DEV-1"] },
    "DEV-3": { type: "edited" },
    "DEV-4": { type: "taken" },
    "DEV-5": { type: "taken" },
    "DEV-6": { type: "drop", cause: "done" },
    "DEV-8": { type: "prerequisites_changed", canceled: ["DEV-7"], elsewhere: [] },
    "DEV-9": { type: "taken" },
  });
  for (const number of [2, 3, 4, 5, 6, 8, 9]) {
    expect(await queue.claim(`DEV-${number}`)).toMatchObject({
      ok: false,
      message: expect.stringContaining("The queue cannot start"),
    });
  }

  const claimed = await queue.claim("DEV-1");
  expect(claimed.ok).toBe(true);
  await updateTask(ctx, { task: "DEV-3", title: "Task 3" });
  await updateTask(ctx, { task: "DEV-5", status: "todo" });
  const free = { type: "free" };
  expect(await queue.holds()).toMatchObject({ "DEV-1": free, "DEV-3": free, "DEV-5": free });
  await updateTask(ctx, { task: "DEV-1", title: "Edited after its claim" });
  expect(await queue.claim("DEV-1")).toEqual(claimed);
});

test("an entry is held once its prerequisite's work has come to lie on another computer", async () => {
  const { user, link } = await setUp([{}, after(1)]);
  const queue = await queueOnWire(link, ["DEV-2"]);
  const laptop = (await addComputer(user, "laptop")).link;
  const { run, queued } = await launchOnWire(laptop, "DEV-1");
  await laptop.tell(queued("finish_task", { summary: "Done" }));
  expect(await queue.holds()).toEqual({ "DEV-2": { type: "free" } });
  await cloud.sql("UPDATE sessions SET worktree = 'dev-1', work_state = 'unmerged' WHERE id = $1", [run.sessionId]);
  expect(await queue.holds()).toEqual({
    "DEV-2": { type: "prerequisites_changed", canceled: [], elsewhere: ["DEV-1"] },
  });
});

test("an entry that is given another prerequisite is held as edited", async () => {
  const { ctx, link } = await setUp([{}, {}]);
  const queue = await queueOnWire(link, ["DEV-2"]);
  await updateTask(ctx, { task: "DEV-2", ...after(1) });
  expect(await queue.holds()).toEqual({ "DEV-2": { type: "edited" } });
});

test("a waiting task keeps the model and base of its approval, until the task's own are changed", async () => {
  const { ctx, link, prepare } = await setUp([{ model: "sonnet" }]);
  const queue = await queueOnWire(link, ["DEV-1"]);
  const chosen = { model: "opus", effort: "high", base: "release" };
  Object.assign(queue.entryOf("DEV-1").approved, chosen);
  await queue.tell();
  const again = async (choice = {}) => {
    const { agent, model, effort, base } = (await prepare({ tasks: ["DEV-1"], ...choice })).entries[0].start;
    return { agent, model, effort, base };
  };
  await updateTask(ctx, { task: "DEV-1", description: "More" });
  expect(await again()).toEqual({ agent: "claude", ...chosen });
  expect(await again({ model: "haiku" })).toEqual({ agent: "claude", ...chosen, model: "haiku" });
  expect(await again({ agent: "codex" })).toEqual({ agent: "codex", base: "release" });
  await updateTask(ctx, { task: "DEV-1", base: "next" });
  expect(await again()).toEqual({ agent: "claude", ...chosen, base: "next" });
  await updateTask(ctx, { task: "DEV-1", model: "haiku" });
  expect(await again()).toEqual({ agent: "claude", model: "haiku", base: "next" });
});

test("nothing starts while a pause is on its way, and the computer is nudged when a hold may have changed", async () => {
  const { ctx, link, place } = await setUp([{}]);
  const queue = await queueOnWire(link, ["DEV-1"]);
  await link.next("queue_nudge");
  await updateTask(ctx, { task: "DEV-1", priority: "high" });
  await link.next("queue_nudge");

  const commandId = randomUUID();
  await place({ type: "pause_queue" }, commandId);
  await link.next("queue_nudge");
  expect(await queue.holds()).toEqual({ "DEV-1": { type: "ordered" } });
  expect((await queue.claim("DEV-1")).ok).toBe(false);
  expect(await listQueues(ctx)).toMatchObject([{ orders: [{ id: commandId }] }]);
  await link.tell({ type: "outcome", commandId, outcome: { state: "done" } });
  await link.next("queue_nudge");
  expect(await queue.holds()).toEqual({ "DEV-1": { type: "free" } });
});

test("the copy shows in dependency order with usage and places, is summed up at rest, and goes with its computer", async () => {
  const { ctx, computer, link } = await setUp([{}, after(1), {}]);
  const queue = await queueOnWire(link, ["DEV-2", "DEV-1", "DEV-3"]);
  const { run, queued } = await launchOnWire(link, "DEV-1", queue.entryOf("DEV-1").id);
  const usage = { inputTokens: 5, cachedTokens: 0, outputTokens: 2, workingMilliseconds: 9 };
  await link.tell({ type: "usage", ...run, usage });
  await queue.tell({ "DEV-1": { state: "running", sessionId: run.sessionId } });
  const marks = (await getPlan(ctx, "DEV", { filter: {} })).flatMap(({ tasks }) => tasks.map((task) => task.queued));
  expect(marks).toMatchObject([{ state: "running" }, { place: 1, reason: { type: "place" } }, { place: 2 }]);

  await link.tell(queued("finish_task", { summary: "Done", outcome: "partial" }));
  const held = { state: "waiting", reason: { type: "prerequisites", keys: ["DEV-1"] } };
  const end = { "DEV-1": { state: "partial", sessionId: run.sessionId }, "DEV-2": held, "DEV-3": { state: "removed" } };
  await queue.tell(end, { isAtRest: true });
  const [view] = await listQueues(ctx);
  expect(view).toMatchObject({ computerName: "desk", usage, summary: { needYou: 1, waiting: 1, removed: 1 } });
  expect(view.entries).toMatchObject([
    { key: "DEV-1", title: "Task 1", status: "in_review", session: { report: { outcome: "partial" } } },
    { key: "DEV-2", session: null },
    { key: "DEV-3" },
  ]);
  expect((await getInbox(ctx)).items).toMatchObject([{ kind: "queue" }, { kind: "review" }]);
  for (const task of ["DEV-1", "DEV-2"]) await markTaskDone(ctx, { task });
  expect((await getInbox(ctx)).items).toEqual([]);

  await removeComputer(ctx, computer);
  expect(await listQueues(ctx)).toEqual([]);
});

test("a queue that waits for an offline computer enters the Inbox, and its entries expire there too", async () => {
  const { ctx, link } = await setUp([{}]);
  await queueOnWire(link, ["DEV-1"]);
  link.socket.close();
  await expect.poll(async () => (await getInbox(ctx)).deadlines).toHaveLength(1);
  expect((await getInbox(ctx)).items).toEqual([]);
  const later = (hours: number) => ({
    ...ctx,
    services: { ...ctx.services, now: () => new Date(Date.now() + hours * 3_600_000) },
  });
  expect((await getInbox(later(1))).items).toMatchObject([{ kind: "queue", queue: { isAtRest: false } }]);
  expect(await listQueues(later(25))).toMatchObject([{ entries: [{ state: "expired" }] }]);
});

test("a teammate sees only that a task is queued, and someone who leaves keeps nothing of it", async () => {
  const owner = await found(await cloud.addUser());
  const { ctx, prepare } = await setUp([{}], owner);
  const member = await admit(owner, await cloud.addUser());
  const { computer, link } = await addComputer(member, "theirs");
  const queue = await queueOnWire(link, ["DEV-1"]);
  await queue.tell({ "DEV-1": { state: "waiting", reason: { type: "trust" }, problem: "/home/them is missing" } });
  expect(await listQueues(ctx)).toEqual([]);
  expect((await getTaskDetail(ctx, "DEV-1")).queued).toEqual({
    entryId: queue.entryOf("DEV-1").id,
    computerId: computer.computerId,
    computerName: "theirs",
    state: "waiting",
    place: null,
    isTeammates: true,
  });
  expect((await prepare({ tasks: ["DEV-1"] })).leftOut[0].reason).toContain("already queued on theirs");
  const stranger = await addComputer(await cloud.addUser());
  expect(await queue.holds(stranger.link)).toEqual({ "DEV-1": { type: "drop", cause: "gone" } });

  await removeMember(ctx, { userId: member.userId });
  const stored = () => cloud.sql("SELECT state->'entries' AS entries FROM queues WHERE user_id = $1", [member.userId]);
  expect(await stored()).toEqual([{ entries: [] }]);
  expect(await queue.holds()).toEqual({ "DEV-1": { type: "drop", cause: "gone" } });
  await queue.tell();
  expect(await stored()).toEqual([{ entries: [] }]);
  expect((await getTaskDetail(ctx, "DEV-1")).queued).toBeNull();
});
