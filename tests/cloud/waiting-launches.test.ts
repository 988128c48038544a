// Launches that wait for a computer or for Allow: canceling one, and what becomes of them when the task is taken up.
import { randomUUID } from "node:crypto";
import { beforeEach, describe, expect, test } from "vitest";
import { cancelLaunch } from "../../apps/cloud/src/core/commands/cancel-launch.ts";
import { findPending } from "../../apps/cloud/src/core/commands/delivery.ts";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { placeOrder, readOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { changeAccount, changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { startTask } from "../../apps/cloud/src/core/sessions/start-task.ts";
import { replyOffer } from "../../apps/cloud/src/ui/reports/reply-offer.ts";
import { startOffer } from "../../apps/cloud/src/ui/tasks/start-offer.ts";
import { launchOnWire, pairWireComputer, type WireComputer } from "../support/wire.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
let laptop: WireComputer;
let task: string;
let start;
beforeEach(async () => {
  laptop = await pairWireComputer(bench.cloud, bench.user, "laptop");
  task = await bench.addTask();
  start = (await bench.link.call("prepare_start", { task })).value;
  return () => removeComputer(bench.user.ctx, laptop);
});

async function order(action = start, computer = laptop) {
  const commandId = randomUUID();
  await changeAccount(bench.user.ctx, (tx) => placeOrder(tx, readOrder(computer.order(action, commandId))));
  return commandId;
}

function claim(link, commandId: string, more = {}) {
  const { workspaceId } = start.project;
  const how = { agent: "claude", where: "terminal", folder: "/project", askedBy: { proof: "command" } };
  return link.call("claim_run", { commandId, workspaceId, taskId: start.task.id, ...how, ...more });
}

const inInbox = async () =>
  (await getInbox(bench.user.ctx)).items.filter((item) => item.task?.key === task).map(({ launch }) => launch.id);

/** Each leaves a start on its way to the laptop, and gives the command's id. */
const WAITS = {
  "waits for an offline computer": async () => ({ commandId: await order() }),
  "was delivered": async () => {
    const [commandId, link] = [await order(), await laptop.connect()];
    await link.nextCommand();
    return { commandId, link };
  },
  "waits for Allow": async () => {
    const { commandId: id, link } = await WAITS["was delivered"]();
    const request = { id, action: start, askedBy: "Test", proof: "agent", expiresAt: Date.now() + 600_000 };
    await link.tell({ type: "request", request });
    return { commandId: id, link };
  },
};

const handBack = (agent) => agent.call("finish_task", { task, summary: "Did it" });

describe.each(Object.keys(WAITS))("a start that %s", (how) => {
  test.each([
    ["it is canceled", (commandId) => cancelLaunch(bench.user.ctx, { commandId }), "canceled it"],
    ["another computer runs the task", async () => handBack(await bench.launch(task)), "taken up elsewhere"],
    ["a hosted agent does the task", () => handBack(bench.hosted), "taken up elsewhere"],
  ])("never runs once %s", async (_name, act, why) => {
    const { commandId, link: open } = await WAITS[how]();
    await act(commandId);
    const before = await bench.states(task);
    expect(await findPending(bench.cloud.services, { id: commandId })).toEqual([]);
    expect([await listRequests(bench.user.ctx), await inInbox()]).toEqual([[], []]);

    const link = open ?? (await laptop.connect());
    if (how === "waits for Allow") expect((await link.nextCommand()).order.action).toMatchObject({ type: "deny" });
    const { message } = await claim(link, commandId);
    expect(message).toContain(why);
    await link.tell({ type: "outcome", commandId, outcome: { state: "failed", reason: message } });
    expect([await bench.states(task), await inInbox()]).toEqual([before, []]);
  });
});

test("a resume and a sending back are canceled too", async () => {
  const link = await laptop.connect();
  const { run, ...agent } = await bench.launch(task, link);
  const { sessionId } = run;
  await link.tell({ type: "ended", ...run, how: "stopped" });
  const resume = await order({ type: "resume", project: start.project, task: start.task, sessionId });
  await cancelLaunch(bench.user.ctx, { commandId: resume });
  expect((await claim(link, resume, { resume: sessionId })).message).toContain("canceled it");

  await handBack(agent);
  const reply = { kind: "changes", text: "Again" };
  const back = { sessionId, reportId: (await bench.detail(task)).reports[0].id };
  const { project } = start;
  const sent = await order({ type: "send_back", project, task: { ...start.task, reply }, agent: "claude", ...back });
  await cancelLaunch(bench.user.ctx, { commandId: sent });
  expect((await claim(link, sent, { sendBack: { ...back, reply } })).message).toContain("canceled it");
  expect(await bench.states(task)).toEqual(["in_review", "finished"]);
});

test("a start that has begun is not canceled, and says what to do instead", async () => {
  const commandId = await order();
  await launchOnWire(await laptop.connect(), task, commandId);
  await expect(cancelLaunch(bench.user.ctx, { commandId })).rejects.toThrow("Stop its session");
});

test("a waiting start does not replace a stopped session that is marked finished meanwhile", async () => {
  const { run } = await bench.launch(task);
  await bench.link.tell({ type: "ended", ...run, how: "stopped" });
  const commandId = await order();
  await markSessionFinished(bench.user.ctx, { session: run.sessionId });
  expect((await claim(await laptop.connect(), commandId)).message).toContain("taken up elsewhere");
});

test("a waiting start stays on the page and in the Inbox behind a later one that failed", async () => {
  const waiting = await order();
  const failed = await order(start, bench.computer);
  await bench.link.tell({ type: "outcome", commandId: failed, outcome: { state: "failed", reason: "No folder" } });
  expect((await bench.detail(task)).launches.map(({ id }) => id)).toEqual([failed, waiting]);
  expect(await inInbox()).toEqual([waiting, failed]);
});

test("a start that is sent while the task is being taken up is refused, not left waiting", async () => {
  const blocked = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  const { sent } = await changeWorkspace(bench.user.ctx, async (tx) => {
    await startTask(tx, { task });
    const begun = order().catch(({ message }) => message);
    await expect.poll(() => bench.cloud.sql(blocked)).toHaveLength(1);
    return { sent: begun };
  });
  expect(await sent).toContain("already has a running session");
});

test("a launch with no task is in the Inbox, and is canceled only while its computer is offline", async () => {
  const shell = { type: "new_session", project: start.project, worktree: "default", agent: "shell" };
  const waiting = async () =>
    (await getInbox(bench.user.ctx)).items.filter((item) => item.task === null).map(({ launch }) => launch.id);
  const [canceled, kept] = [await order(shell), await order(shell)];
  await cancelLaunch(bench.user.ctx, { commandId: canceled });
  expect(await waiting()).toEqual([kept]);
  expect((await (await laptop.connect()).nextCommand()).order.id).toBe(kept);
  await expect(cancelLaunch(bench.user.ctx, { commandId: kept })).rejects.toThrow("Stop its session");
});

test("a computer that holds a launch of a task is not offered another", async () => {
  const offered = async () =>
    startOffer(await bench.detail(task), await listComputers(bench.user.ctx)).computers.map(({ id }) => id);
  const commandId = await order();
  expect(await offered()).not.toContain(laptop.computerId);
  await cancelLaunch(bench.user.ctx, { commandId });
  expect(await offered()).toContain(laptop.computerId);
});

test("work that waits to be sent back is not offered for sending back again", async () => {
  const link = await laptop.connect();
  await handBack(await bench.launch(task, link));
  async function offer() {
    const detail = await bench.detail(task);
    return replyOffer(detail, detail.sessions[0], bench.user.ctx.actor.userId, await listComputers(bench.user.ctx));
  }
  const { project, sessionId, reportId } = await offer();
  const reply = { kind: "changes", text: "Again" };
  const action = { type: "send_back", project, task: { ...start.task, reply }, agent: "claude", sessionId, reportId };
  const request = { id: await order(action), action, askedBy: "Test", proof: "agent", expiresAt: Date.now() + 600_000 };
  await link.tell({ type: "request", request });
  expect(await offer()).toBeNull();
});
