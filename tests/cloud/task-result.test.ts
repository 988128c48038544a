// What `handback task wait` is told of a task, and the data that `task list` is given.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { cancelLaunch } from "../../apps/cloud/src/core/commands/cancel-launch.ts";
import { placeOrder, readOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { changeAccount } from "../../apps/cloud/src/core/context.ts";
import { deleteTasksById } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { eraseDeletion } from "../../apps/cloud/src/core/deletions/kept-deletions.ts";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { queueOnWire } from "../support/wire-queue.ts";
import { runOf, useBench } from "./bench.ts";

const bench = useBench();

const ask = async (task: string, more = {}) => (await bench.link.call("task_result", { task, ...more })).value;
const resultOf = async (task: string) => (await ask(task)).result;

async function atWork(task?: string) {
  const key = task ?? (await bench.addTask());
  const agent = await bench.launch(key);
  await agent.call("start_task", { task: key });
  const handBack = (more = {}, checks?: object) => {
    const input = { task: key, summary: "Done.", ...more };
    return bench.link.tell({
      type: "tool",
      caller: agent.caller,
      tool: "finish_task",
      arguments: input,
      late: false,
      checks,
    });
  };
  return { agent, task: key, handBack };
}

test.each([
  ["done", undefined, "unchecked"],
  ["partial", undefined, "partial"],
  ["blocked", runOf("passed"), "blocked"],
  ["done", runOf("running"), "pending"],
  ["done", runOf("failed", { isMending: true }), "pending"],
  ["done", runOf("failed"), "failed_checks"],
  ["done", runOf("passed", { isStale: true }), "needs_person"],
  ["done", runOf("passed"), "passed"],
])("a hand-back as %s, with checks %j, is %s", async (outcome, checks, result) => {
  const { agent, task, handBack } = await atWork();
  expect(await resultOf(task)).toBe("pending");
  await handBack({ outcome }, checks && runOf("waiting"));
  if (checks) await bench.link.tell({ type: "checks", ...agent.run, checks });
  expect(await resultOf(task)).toBe(result);
});

test("an agent needs its person while it asks and once it has stopped, until they mark it finished", async () => {
  const { agent, task } = await atWork();
  await bench.link.tell({ type: "activity", ...agent.run, activity: "waiting_permission" });
  expect(await ask(task)).toMatchObject({ result: "needs_person", words: expect.stringContaining("permission") });
  await bench.link.tell({ type: "activity", ...agent.run, activity: "working" });
  expect(await resultOf(task)).toBe("pending");
  await bench.link.tell({ type: "ended", ...agent.run, how: "stopped" });
  expect(await resultOf(task)).toBe("needs_person");
  await markSessionFinished(bench.user.ctx, { session: agent.session });
  expect(await resultOf(task)).toBe("unchecked");
});

test("work that is sent back is pending from the press on, and has its result again if that is canceled", async () => {
  const { agent, task, handBack } = await atWork();
  await handBack();
  const reply = { kind: "changes", text: "Again" };
  const { start, run } = agent;
  const back = { sessionId: run.sessionId, reportId: (await bench.detail(task)).reports[0].id, agent: "claude" };
  const action = { type: "send_back", project: start.project, task: { ...start.task, reply }, ...back };
  const commandId = randomUUID();
  await changeAccount(bench.user.ctx, (tx) => placeOrder(tx, readOrder(bench.computer.order(action, commandId))));
  expect(await resultOf(task)).toBe("pending");
  await cancelLaunch(bench.user.ctx, { commandId });
  expect(await resultOf(task)).toBe("unchecked");
  await bench.sendBack(agent, reply);
  expect(await resultOf(task)).toBe("pending");
});

test.each([
  [{ state: "waiting", reason: { type: "place" } }, false, "pending"],
  [{ state: "waiting", reason: { type: "edited" } }, false, "needs_person"],
  [{ state: "waiting", reason: { type: "paused" } }, false, "needs_person"],
  [{ state: "waiting", reason: { type: "max_sessions" } }, false, "pending"],
  [{ state: "waiting", reason: { type: "max_sessions" } }, true, "needs_person"],
  [{ state: "running" }, false, "pending"],
  [{ state: "failed_start", problem: "No CLI." }, false, "needs_person"],
  [{ state: "expired" }, false, "needs_person"],
  [{ state: "removed" }, false, "needs_person"],
])("a queued task that is %j, with the queue at rest: %s, is %s", async (status, isAtRest, result) => {
  const task = await bench.addTask();
  const queue = await queueOnWire(bench.link, [task]);
  await queue.tell({ [task]: status }, { isAtRest });
  expect(await resultOf(task)).toBe(result);
});

test("a queued chain is held exactly while its first task, outside the queue, will not go on", async () => {
  const first = await bench.addTask();
  const second = await bench.addTask({ waits_for: [first] });
  const third = await bench.addTask({ waits_for: [second] });
  const queue = await queueOnWire(bench.link, [second, third]);
  const behind = (key: string) => ({ state: "waiting", reason: { type: "prerequisites", keys: [key] } });
  await queue.tell({ [second]: behind(first), [third]: behind(second) }, { isAtRest: true });
  expect([await resultOf(first), await resultOf(third)]).toEqual(["unstarted", "needs_person"]);
  const { handBack } = await atWork(first);
  expect(await resultOf(third)).toBe("pending");
  await handBack({ outcome: "blocked" });
  expect(await ask(third)).toMatchObject({
    result: "needs_person",
    words: expect.stringContaining(`Waits for ${second}: Waits for ${first}`),
  });
});

test("a task that goes is deleted for whoever waits, and for whoever comes while it can be restored", async () => {
  const task = await bench.addTask();
  const { id } = (await ask(task)).task;
  const [deletion] = await deleteTasksById(bench.user.ctx, [id]);
  expect(await resultOf(task)).toBe("deleted");
  await eraseDeletion(bench.user.ctx, { deletionId: deletion.id });
  expect((await ask(task, { id })).result).toBe("deleted");
  expect(await bench.link.call("task_result", { task })).toMatchObject({ ok: false, code: "not_found" });
});
