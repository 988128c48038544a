// What closing a task does on a real relay: to its agent, to its terminal, and to a start that waits for the owner.
import { afterAll, expect, test } from "vitest";
import { deleteAccount } from "../../apps/cloud/src/core/accounts/delete-account.ts";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { deleteWorkspace } from "../../apps/cloud/src/core/workspaces/delete-workspace.ts";
import { createWorkspace } from "../../apps/cloud/src/core/workspaces/manage-workspace.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { PASSWORD, startTestCloud } from "../support/cloud.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openWorkbench } from "./workbench.ts";

const TASK = { task: "DEV-1" };
const CANCEL = { ...TASK, status: "canceled" } as const;

const cloud = await startTestCloud();
afterAll(cloud.close);

async function withAgentAtWork() {
  const bench = await openWorkbench(cloud);
  await bench.set("remote-start", "auto");
  await bench.order(bench.withCode, await bench.addTask());
  const agent = await bench.launchedAgent();
  await agent.call("start_task", TASK);
  async function shown() {
    const { task, sessions } = await getTaskDetail(bench.user.ctx, "DEV-1");
    return [task.status, sessions[0].state, sessions[0].live];
  }
  return { ...bench, agent, shown };
}

test("no tool cancels a task behind its working agent, and a person's cancel outlasts a queued hand-back", async () => {
  const { user, agent, shown, line, ...bench } = await withAgentAtWork();
  for (const setting of ["off", "code"]) {
    await bench.set("two-factor", setting);
    expect(await user.agent.attempt("update_task", CANCEL)).toMatchObject({ isError: true });
  }
  expect(await agent.attempt("update_task", CANCEL)).toMatchObject({ isError: true });
  expect(await shown()).toEqual(["in_progress", "running", true]);

  line.set("cut");
  await expect.poll(bench.log).toContain("Not connected");
  expect(await agent.call("finish_task", { ...TASK, summary: "Did it" })).toContain("queued");
  await updateTask(user.ctx, { ...CANCEL, endsSession: true });
  line.set("up");
  await expect.poll(shown).toEqual(["canceled", "closed", false]);
  expect((await getTaskDetail(user.ctx, "DEV-1")).reports).toMatchObject([{ summary: "Did it", late: true }]);
});

test.for(["a person", "a hosted agent"])("%s who cancels from In review ends the terminal", async (who) => {
  const { user, agent, shown } = await withAgentAtWork();
  await agent.call("finish_task", { ...TASK, summary: "Did it" });
  expect(await shown()).toEqual(["in_review", "finished", true]);
  await (who === "a person" ? updateTask(user.ctx, CANCEL) : user.agent.call("update_task", CANCEL));
  await expect.poll(shown).toEqual(["canceled", "finished", false]);
});

test("a start that waits for the owner goes when its task is closed, and allowing it says why", async () => {
  const { user, withCode, order, ...bench } = await openWorkbench(cloud);
  const browser = await bench.linkBrowser();
  const closings = [
    ["was canceled", (task) => user.agent.call("update_task", { task, status: "canceled" })],
    ["was marked done", (task) => updateTask(user.ctx, { task, status: "done" })],
  ] as const;
  for (const [why, close] of closings) {
    const action = await bench.addTask();
    const { id, state } = await order(withCode, action);
    expect(state).toBe("waiting");
    await close(action.task.key);
    expect(await listRequests(user.ctx)).toEqual([]);
    await expect.poll(() => bench.json("requests")).toEqual([]);
    await updateTask(user.ctx, { task: action.task.key, status: "todo" });

    expect(await bench.run("allow", id.slice(0, 8))).toMatchObject({ code: 1, stderr: expect.stringContaining(why) });
    expect((await order(user.ctx, { type: "allow", requestId: id, action }, browser)).reason).toContain(why);
  }
  expect(bench.callsOf("claude")).toEqual([]);
});

test("a start goes from a computer that was offline when its task was canceled", async () => {
  const { user, withCode, order, ...bench } = await openWorkbench(cloud);
  await order(withCode, await bench.addTask());
  await bench.killRelay();
  await updateTask(user.ctx, CANCEL);
  cloud.advanceClock(5 * 60_000);
  await bench.startRelay();
  await expect.poll(() => bench.json("requests")).toEqual([]);
});

test("a start that is allowed before its computer hears of the cancel launches nothing, even once reopened", async () => {
  const { user, withCode, order, ...bench } = await openWorkbench(cloud);
  const { id } = await order(withCode, await bench.addTask());
  // The server's denial is lost, so only its answer to the claim can hold the launch back.
  await bench.killRelay();
  await updateTask(user.ctx, CANCEL);
  await cloud.sql("DELETE FROM commands WHERE type = 'deny' AND computer_id = $1", [bench.computerId]);
  await updateTask(user.ctx, { ...TASK, status: "todo" });
  await bench.startRelay();

  const allowed = await bench.run("allow", id.slice(0, 8));
  expect(allowed).toMatchObject({ code: 1, stderr: expect.stringContaining("DEV-1 was canceled") });
  expect(bench.callsOf("claude")).toEqual([]);
  expect((await getTaskDetail(user.ctx, "DEV-1")).sessions).toEqual([]);
});

test("a session that was launched offline is stopped once its computer learns that the workspace is gone", async () => {
  const { user, line, json, ...bench } = await openWorkbench(cloud);
  const ctx = { ...bench.withCode, workspaceId: await createWorkspace(user.ctx, { name: "Acme" }) };
  await json("project", "add", makeScratchFolder(), "--key", "GONE", "--workspace", "Acme");
  line.set("cut");
  await expect.poll(bench.log).toContain("Not connected");
  for (const key of ["DEV", "GONE"]) await json("new", "--project", key);
  await deleteWorkspace(ctx, { name: "Acme" });
  line.set("up");
  await expect.poll(bench.log).toContain("ended: stopped");
  const records = readRecords(relayPaths(bench.system.home), console.error);
  expect(Object.fromEntries(records.map(({ project, process }) => [project.key, process]))).toEqual({
    DEV: "live",
    GONE: "ended",
  });
});

test("deleting the account stops its agents", async () => {
  const { withCode, json, log } = await openWorkbench(cloud);
  await json("new", "--project", "DEV");
  await deleteAccount(withCode, { password: PASSWORD }, "127.0.0.1");
  await expect.poll(log).toContain("ended: stopped");
});
