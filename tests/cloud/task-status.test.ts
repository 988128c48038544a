// What a new status does to a task's sessions and launches, whoever sets it.
import { randomUUID } from "node:crypto";
import { TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { describe, expect, test } from "vitest";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { listActivity } from "../../apps/cloud/src/core/workspaces/activity.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const move = (task, status) => updateTask(bench.user.ctx, { task, status, endsSession: true });
const stopsOf = ({ run }) =>
  bench.cloud.sql("SELECT id FROM commands WHERE type = 'stop' AND session_id = $1", [run.sessionId]);

/** A task whose launched session has come to this state, with its terminal open unless it stopped. */
async function launchedIn(state) {
  const task = await bench.addTask();
  const agent = await bench.launch(task);
  if (state !== "starting") await agent.call("start_task", { task });
  if (state === "finished") await agent.call("finish_task", { task, summary: "Did it" });
  if (state === "stopped") await bench.link.tell({ type: "ended", ...agent.run, how: "stopped" });
  if (state === "closed") await bench.hosted.call("close_session", { session: agent.session });
  return { task, agent };
}

describe.each([
  // The session's state after a move to backlog, todo, in_progress, in_review, done and canceled. "!" ends its terminal.
  ["starting", "closed! starting starting finished done! closed!"],
  ["running", "closed! closed! running finished done! closed!"],
  ["stopped", "stopped stopped stopped stopped done closed"],
  ["finished", "finished finished finished finished done! finished!"],
  ["closed", "closed closed closed closed closed! closed!"],
])("a session that is %s", (state, row) => {
  const cases = row.split(" ").map((cell, index) => [TASK_STATUSES[index], cell]);

  test.each(cases)("is, after a person's move to %s, %s", async (status, cell) => {
    const { task, agent } = await launchedIn(state);
    await move(task, status);
    const [after, session] = await bench.states(task);
    expect([after, session + "!".repeat((await stopsOf(agent)).length)]).toEqual([status, cell]);
  });

  test.each(cases.filter(([status]) => status !== "done"))(
    "is never stopped at work by an agent's move to %s",
    async (status, cell) => {
      const { task, agent } = await launchedIn(state);
      const change = { task, status };
      if (cell !== state && state !== "finished" && state !== "stopped") {
        await bench.hosted.refuses("update_task", change, /an agent may not stop it.*tasks/);
        await bench.local.refuses("update_task", change, "an agent may not stop it");
        return agent.refuses("update_task", change, "Hand it back with finish_task");
      }
      await bench.hosted.call("update_task", change);
      const [after, session] = await bench.states(task);
      expect([after, session + "!".repeat((await stopsOf(agent)).length)]).toEqual([status, cell]);
    },
  );
});

describe.each(["canceled", "done"])("a task that is %s", (status) => {
  const stop = `is ${status}, so work on it stops`;

  test("is reopened by nothing that its hosted agent does next, and keeps the report", async () => {
    const { call, refuses } = bench.hosted;
    const task = await bench.addTask();
    const session = await bench.takeUp(task);
    await (status === "done" ? move(task, status) : call("update_task", { task, status }));
    await refuses("report_progress", { task, message: "Still at it" }, stop);
    await refuses("start_task", { task }, stop);
    await refuses("start_task", { task, session }, stop);
    await refuses("start_session", { task }, stop);
    expect(await call("finish_task", { task, summary: "One" })).toContain("stays as it is");
    expect(await call("finish_task", { task, session, summary: "Two" })).toContain("stays as it is");
    expect(await bench.states(task)).toEqual([status, status === "done" ? "done" : "closed"]);
    expect((await bench.detail(task)).reports.map(({ late }) => late)).toEqual([true, true]);

    await call("update_task", { task, status: "todo" });
    await call("start_task", { task });
    expect((await bench.states(task))[0]).toBe("in_progress");
  });

  test.each(["running", "finished"])("is not reopened by a launched agent that was %s", async (state) => {
    const { task, agent } = await launchedIn(state);
    await move(task, status);
    await agent.refuses("start_task", { task }, stop);
    expect(await bench.link.tell(agent.queued("finish_task", { summary: "Queued" }, true))).toMatchObject({ ok: true });
    expect((await bench.states(task))[0]).toBe(status);
  });

  test("gets no session from a start that was prepared before", async () => {
    const { task, agent } = await launchedIn("stopped");
    await move(task, status);
    expect((await bench.link.call("claim_run", { ...agent.claim, commandId: randomUUID() })).message).toContain(
      `is ${status}. Reopen it first.`,
    );
    await bench.hosted.refuses(
      "finish_task",
      { task: (await move(await bench.addTask(), status)).key, summary: "No" },
      stop,
    );
  });

  test("has a computer drop a launch that it says is waiting only afterwards", async () => {
    const [task, id] = [await bench.addTask(), randomUUID()];
    const action = (await bench.link.call("prepare_start", { task })).value;
    const sent = sendOrder(bench.user.ctx, bench.computer.order(action, id));
    await expect.poll(async () => (await bench.detail(task)).task.lastLaunch?.state).toBe("pending");
    await move(task, status);
    expect((await sent).state).toBe("expired");
    const request = { id, action, askedBy: "", proof: "code", expiresAt: Date.now() + 60_000 };
    await bench.link.tell({ type: "request", request });
    const denials = "SELECT id FROM commands WHERE type = 'deny' AND strpos(body, $1) > 0";
    expect(await bench.cloud.sql(denials, [id])).toHaveLength(1);
  });
});

test("a launched agent does not end another session by moving its task", async () => {
  const { agent } = await launchedIn("running");
  const task = await bench.addTask();
  await bench.takeUp(task);
  await agent.refuses("update_task", { task, status: "canceled" }, "an agent may not stop it");
});

test("a session that was left at work on a canceled task cannot be marked finished", async () => {
  const { task, agent } = await launchedIn("running");
  const { id } = (await bench.detail(task)).task;
  await bench.cloud.sql("UPDATE tasks SET status = 'canceled', arrival = DEFAULT WHERE id = $1", [id]);
  await expect(markSessionFinished(bench.user.ctx, { session: agent.session })).rejects.toThrow("is canceled");
});

test("a move that closes a session is logged once", async () => {
  const { task } = await launchedIn("running");
  const { id } = await move(task, "canceled");
  const { events } = await listActivity(bench.user.ctx, { taskId: id });
  expect(events.map(({ text }) => text)).toEqual([
    `moved ${task} to Canceled`,
    `moved ${task} to In progress`,
    `created ${task}`,
  ]);
});

test("the database refuses a status that is written past its owner", async () => {
  const { id } = (await bench.detail(await bench.addTask())).task;
  await expect(bench.cloud.sql("UPDATE tasks SET status = 'canceled' WHERE id = $1", [id])).rejects.toThrow(
    "task-status.ts",
  );
});
