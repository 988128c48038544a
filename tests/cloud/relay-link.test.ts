import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { CLOSE, LINK_PATH } from "@handback/protocol/link/messages";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { dropGateways } from "../../apps/cloud/src/core/computers/presence.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { markTaskDone, updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { launchOnWire, openSocket, pairWireComputer, type WireComputer, type WireLink } from "../support/wire.ts";

let cloud: TestCloud;
let user: TestUser;
let computer: WireComputer;
let link: WireLink;

beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());
beforeEach(async () => {
  user = await cloud.addUser();
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  await user.agent.call("create_task", { project: "DEV", title: "Add a footer", done_when: ["It shows"] });
  computer = await pairWireComputer(cloud, user);
  link = await computer.connect();
});

const detail = () => getTaskDetail(user.ctx, "DEV-1");
const startAction = async () => (await link.call("prepare_start", { task: "DEV-1" })).value;
const isOnline = async () => (await listComputers(user.ctx))[0].online;
const HAND_BACK = { summary: "Added", criteria: [{ item: 1, verdict: "met" }] };

describe("the handshake", () => {
  test("turns away a key that is not the computer's", async () => {
    const other = await pairWireComputer(cloud, user, "other");
    expect((await (await other.greet({ computerId: computer.computerId })).closed).code).toBe(CLOSE.unknownComputer);
  });

  test("says which side to upgrade", async () => {
    expect((await (await computer.greet({ protocol: 0 })).closed).reason).toContain("Upgrade the relay");
    expect((await (await computer.greet({ protocol: 99 })).closed).reason).toContain("Upgrade the Handback server");
  });

  test("reads only a little from a socket that has not proved its key", async () => {
    const stranger = openSocket(cloud.url + LINK_PATH);
    await stranger.next("challenge");
    stranger.socket.send("x".repeat(1_000_000), { fin: false });
    // A frame that followed the unfinished one would be answered if the socket were still read.
    stranger.socket.ping();
    expect(
      await Promise.race([once(stranger.socket, "pong").then(() => "read"), stranger.closed.then(() => "closed")]),
    ).toBe("closed");
  });

  test("a computer whose removal was not heard loses its link at the next sweep", async () => {
    await cloud.sql("DELETE FROM computers WHERE id = $1", [computer.computerId]);
    await link.closed;
    expect((await (await computer.greet()).closed).code).toBe(CLOSE.unknownComputer);
  });

  test("a clock that jumps in the middle of a sweep drops only the other gateways", async () => {
    const [own] = await cloud.sql("SELECT id FROM gateways");
    await cloud.sql("INSERT INTO gateways (id, seen_at) VALUES (gen_random_uuid(), now())");
    await dropGateways({ ...cloud.services, now: () => new Date(Date.now() + 3_600_000) }, own.id);
    expect([await cloud.sql("SELECT id FROM gateways"), await isOnline()]).toEqual([[own], true]);
  });

  test("a second connection replaces the first, and the computer is offline only when that one goes", async () => {
    const [second, { code }] = await cloud.withoutSweeps(() => Promise.all([computer.connect(), link.closed]));
    expect(code).toBe(CLOSE.replaced);
    await second.call("prepare_start", { task: "DEV-1" });
    expect(await isOnline()).toBe(true);
    second.socket.close();
    await expect.poll(isOnline).toBe(false);
  });
});

describe("a command", () => {
  async function answer(on: WireLink) {
    const { order } = await on.nextCommand();
    await on.tell({ type: "outcome", commandId: order.id, outcome: { state: "refused", reason: "Not today." } });
    return order;
  }

  test("arrives signed with the text as shown, and a repeat of its order only returns the outcome", async () => {
    const order = computer.order(await startAction());
    const sent = sendOrder(user.ctx, order);
    expect(await answer(link)).toEqual(JSON.parse(order.order));
    expect(await sent).toMatchObject({ state: "refused", reason: "Not today." });
    expect(await sendOrder(user.ctx, order)).toMatchObject({ state: "refused" });
    expect(await cloud.sql("SELECT 1 FROM commands WHERE computer_id = $1", [computer.computerId])).toHaveLength(1);
  });

  test("is not signed if the task was edited after it was shown", async () => {
    const order = computer.order(await startAction());
    await user.agent.call("update_task", { task: "DEV-1", description: "Do something else" });
    await expect(sendOrder(user.ctx, order)).rejects.toThrow("edited DEV-1 after it was shown");
  });

  test("whose job is lost is delivered by the sweep", async () => {
    const add = vi.spyOn(cloud.services.queue, "add").mockResolvedValueOnce();
    const sent = sendOrder(user.ctx, computer.order(await startAction()));
    expect((await answer(link)).action.type).toBe("start");
    await sent;
    add.mockRestore();
  });

  test("that waits for an offline computer is withdrawn when its task is marked done", async () => {
    const action = await startAction();
    link.socket.close();
    await expect.poll(isOnline).toBe(false);
    const sent = sendOrder(user.ctx, computer.order(action));
    await expect.poll(async () => (await detail()).task.lastLaunch?.state).toBe("pending");
    await markTaskDone(user.ctx, { task: "DEV-1" });
    expect(await sent).toMatchObject({ state: "expired", reason: expect.stringContaining("was marked done") });
  });

  test("waits for a computer that is offline, if it is a start", async () => {
    const action = await startAction();
    link.socket.close();
    await expect.poll(isOnline).toBe(false);
    const folder = computer.order({ type: "set_folder", project: action.project, folder: "/project" });
    await expect(sendOrder(user.ctx, folder)).rejects.toThrow("desk is offline");
    const order = computer.order(action);
    expect(await sendOrder(user.ctx, order)).toMatchObject({ state: "pending", isKept: true });
    await expect(sendOrder(user.ctx, computer.order(action))).rejects.toThrow("already waiting");
    await answer(await computer.connect());
    expect(await sendOrder(user.ctx, order)).toMatchObject({ state: "refused", isKept: false });
  });
});

describe("a run", () => {
  test("is claimed once for a command, and not at all while another is going", async () => {
    const { claim, run } = await launchOnWire(link, "DEV-1");
    expect((await link.call("claim_run", claim)).value).toEqual(run);
    expect(await link.call("claim_run", { ...claim, commandId: randomUUID() })).toMatchObject({ code: "conflict" });
    expect((await detail()).sessions).toHaveLength(1);
  });

  test("that exits before checking in has failed, and keeps its code and last output", async () => {
    const { run } = await launchOnWire(link, "DEV-1");
    await link.tell({ type: "ended", ...run, how: "exited", exitCode: 3, lastOutput: "Not signed in" });
    const { task, sessions } = await detail();
    expect(sessions[0]).toMatchObject({ state: "failed", live: false, exitCode: 3, lastOutput: "Not signed in" });
    expect(task.status).toBe("todo");
  });

  test("reads and answers the text that was approved, whatever the task says now", async () => {
    const { queued } = await launchOnWire(link, "DEV-1");
    await user.agent.call("update_task", {
      task: "DEV-1",
      title: "Swapped",
      done_when: ["Swapped"],
      needs: ["Swapped"],
    });
    await user.agent.call("finish_task", { task: "DEV-1", summary: "Swapped", outcome: "blocked" });
    const { value: text } = await link.tell(queued("start_task", {}));
    expect(text).toContain("1. It shows");
    expect(text).toContain("edited since");
    expect(text).not.toContain("Swapped");
    await link.tell(queued("finish_task", HAND_BACK));
    expect((await detail()).reports[0].criteria).toEqual([{ number: 1, text: "It shows", verdict: "met", note: null }]);
  });

  test("that was revived after a later one is still the latest once the task is done", async () => {
    const sessionOf = async (input = {}) =>
      /Your session is (\w+)/.exec(await user.agent.call("start_task", { task: "DEV-1", ...input }))[1];
    const first = await sessionOf();
    await user.agent.call("close_session", { session: first });
    await user.agent.call("close_session", { session: await sessionOf() });
    await sessionOf({ session: first });
    await user.agent.call("finish_task", { task: "DEV-1", ...HAND_BACK });
    await markTaskDone(user.ctx, { task: "DEV-1" });
    await user.agent.call("finish_task", { task: "DEV-1", ...HAND_BACK });
    const { task, sessions, reports } = await detail();
    expect([task.status, sessions.length, reports.length]).toEqual(["done", 2, 1]);
  });

  test("is stopped when the task is marked done, and its late report is stored without reopening the task", async () => {
    const { run, queued } = await launchOnWire(link, "DEV-1");
    await updateTask(user.ctx, { task: "DEV-1", status: "done", endsSession: true });
    expect((await link.nextCommand()).order.action).toEqual({ type: "stop", sessionId: run.sessionId, run: run.run });
    await link.tell(queued("start_task", {}, true));
    await link.tell(queued("finish_task", HAND_BACK, true));
    const { task, sessions, reports } = await detail();
    expect([task.status, sessions[0].state, reports.length]).toEqual(["done", "done", 1]);
  });
});

describe("an outbox entry", () => {
  test("is applied once however often it is sent, and a refused one blocks nothing", async () => {
    const { queued } = await launchOnWire(link, "DEV-1");
    expect(await link.tell(queued("report_progress", { message: "Too early" }), 1)).toMatchObject({ code: "conflict" });
    expect(await link.tell({ type: "unheard of" }, 2)).toMatchObject({ code: "invalid_input" });
    await link.tell(queued("start_task", {}), 3);
    await link.tell(queued("report_progress", { message: "Halfway" }), 4);
    const again = await computer.connect();
    expect(await again.tell(queued("report_progress", { message: "Too early" }), 1)).toMatchObject({
      code: "conflict",
    });
    await again.tell(queued("report_progress", { message: "Halfway" }), 4);
    const { history } = (await detail()).sessions[0];
    expect(history.filter((event) => event.type === "progress").map((event) => event.text)).toEqual(["Halfway"]);
  });

  test("of a new outbox counts from one again", async () => {
    const { queued } = await launchOnWire(link, "DEV-1");
    await link.tell(queued("start_task", {}), 50);
    await (await computer.connect({ outboxId: randomUUID() })).tell(queued("finish_task", HAND_BACK), 1);
    expect((await detail()).task.status).toBe("in_review");
  });
});
