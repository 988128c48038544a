import { randomUUID } from "node:crypto";
import { joinFrame } from "@handback/protocol/link/channel";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listSecurityEvents } from "../../apps/cloud/src/core/accounts/security-log.ts";
import { signOut } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import {
  makeDefaultComputer,
  removeComputer,
  renameComputer,
} from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { LIVE_PATH, SIGNED_OUT } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { launchOnWire, openPage, openSocket, pairWireComputer, watch } from "../support/wire.ts";
import { withoutChange } from "./bench.ts";

let cloud: TestCloud;
let owner: TestUser;
let stranger: TestUser;
let computer;
let link;
let launched;

beforeAll(async () => {
  cloud = await startTestCloud();
  [owner, stranger] = [await cloud.addUser(), await cloud.addUser()];
  await owner.agent.call("create_project", { name: "Secret plans", key: "SEC" });
  await owner.agent.call("create_task", { project: "SEC", title: "Secret task" });
  await owner.agent.call("create_task", { project: "SEC", title: "Secret too" });
  computer = await pairWireComputer(cloud, owner, "secret-desk");
  link = await computer.connect();
  launched = await launchOnWire(link, "SEC-1");
});
afterAll(() => cloud.close());

describe("by MCP", () => {
  test("lists show nothing", async () => {
    for (const tool of ["list_projects", "list_tasks", "list_sessions"]) {
      expect(await owner.agent.call(tool)).toContain("Secret");
      expect(await stranger.agent.call(tool)).not.toContain("Secret");
    }
  });

  test.each([
    ["get_task", (key) => ({ task: `${key}-1` })],
    ["update_task", (key) => ({ task: `${key}-1`, title: "Mine" })],
    ["create_task", (key) => ({ project: key, title: "Mine" })],
    ["list_tasks", (key) => ({ project: key })],
    ["get_next_task", (key) => ({ project: key })],
    ["list_sessions", (key) => ({ task: `${key}-1` })],
    ["start_task", (key) => ({ task: `${key}-1` })],
    ["report_progress", (key) => ({ task: `${key}-1`, message: "Hello" })],
    ["attach_image", (key) => ({ task: `${key}-1` })],
    ["ask_user", (key) => ({ task: `${key}-1`, question: "Mine?" })],
    ["start_session", (key) => ({ task: `${key}-2` })],
    ["request_changes", (key) => ({ task: `${key}-1`, changes: "Mine" })],
    ["finish_task", (key) => ({ task: `${key}-1`, summary: "Mine" })],
  ])("%s answers word for word as for what does not exist", async (tool, input) => {
    const absent = await stranger.agent.refusal(tool, input("ZZZ"));
    expect(await stranger.agent.refusal(tool, input("SEC"))).toBe(absent.replace("ZZZ", "SEC"));
  });

  test("a session cannot be closed, nor a computer seen or named", async () => {
    const { agent } = stranger;
    expect(await agent.refusal("close_session", { session: launched.run.sessionId })).toContain("There is no session");
    expect(await owner.agent.call("list_computers")).toContain("secret-desk");
    expect(await agent.call("list_computers")).not.toContain("secret-desk");
    await agent.call("create_project", { name: "Own", key: "OWN" });
    await agent.call("create_task", { project: "OWN", title: "Own" });
    for (const tool of ["start_session", "update_task"]) {
      expect(await agent.refusal(tool, { task: "OWN-1", computer: computer.computerId })).toContain(
        "There is no computer",
      );
    }
  });

  test("a cookie is no token, and neither is nothing", async () => {
    const [, cookieValue] = owner.cookie.split("=");
    for (const headers of [{}, { cookie: owner.cookie }, { authorization: `Bearer ${cookieValue}` }]) {
      expect((await fetch(`${cloud.url}/api/mcp`, { method: "POST", headers })).status).toBe(401);
    }
  });

  test("another site's page is refused even with a token", async () => {
    const headers = { authorization: `Bearer ${owner.token}`, origin: "https://elsewhere.example" };
    expect((await fetch(`${cloud.url}/api/mcp`, { method: "POST", headers })).status).toBe(403);
  });
});

describe("by a page's socket", () => {
  const view = (id?: string) => computer.order({ type: "view_terminal", sessionId: launched.run.sessionId }, id);

  test("a stranger can neither open a terminal, nor listen to or write into one that is open", async () => {
    const [own, other] = [await openPage(cloud, owner), await openPage(cloud, stranger)];
    const channel = randomUUID();
    own.send({ type: "open_channel", ...view(channel) });
    await link.nextCommand();
    await link.tell({ type: "outcome", commandId: channel, outcome: { state: "done" } });
    await own.next("channel_opened");

    other.send({ type: "open_channel", ...view(channel) });
    other.socket.send(joinFrame(channel, Buffer.from("intruder")));
    expect((await other.next("channel_closed")).refusal).toEqual({
      code: "not_found",
      message: "There is no such computer.",
    });

    link.socket.send(joinFrame(channel, Buffer.from("output")));
    expect(String((await own.next("frame")).data)).toBe(`${channel}output`);
    own.socket.send(joinFrame(channel, Buffer.from("drawn")));
    expect(String((await link.next("frame")).data)).toBe(`${channel}drawn`);
    expect(other.inbox.filter((message) => message.type === "frame")).toEqual([]);

    const again = await openPage(cloud, owner);
    again.send({ type: "open_channel", ...view(channel) });
    expect((await again.next("channel_closed")).refusal.code).toBe("conflict");
    own.socket.close();
    expect((await link.next("channel_closed")).channel).toBe(channel);
  });

  test("a stranger does not hear that something changed", async () => {
    const [own, other] = [await openPage(cloud, owner), await openPage(cloud, stranger)];
    await Promise.all([watch(own), watch(other)]);
    await owner.agent.call("update_task", { task: "SEC-2", priority: "high" });
    await own.next("changed");
    other.send({ type: "open_channel", ...view() });
    await other.next("channel_closed");
    expect(other.inbox).toEqual([]);
  });

  test("an agent's token, or another site's page, gets no socket", async () => {
    const cookie = `${owner.cookie.split("=")[0]}=${owner.token}`;
    expect((await openSocket(cloud.url + LIVE_PATH, { cookie, origin: cloud.url }).closed).code).toBe(SIGNED_OUT);
    const foreign = openSocket(cloud.url + LIVE_PATH, { cookie: owner.cookie, origin: "http://localhost:1" });
    await foreign.closed;
    expect(foreign.inbox).toEqual([]);
  });

  test("signing out closes the socket", async () => {
    const leaver = await cloud.addUser();
    const page = await openPage(cloud, leaver);
    await signOut(leaver.ctx);
    expect((await page.closed).code).toBe(SIGNED_OUT);
  });
});

describe("by a computer", () => {
  test("a stranger's relay can claim, read and report nothing", async () => {
    const theirs = await (await pairWireComputer(cloud, stranger)).connect();
    const { workspaceId, sessionId } = launched.run;
    const usage = { inputTokens: 1, cachedTokens: 1, outputTokens: 1, workingMilliseconds: 1 };
    const answers = [
      await theirs.call("call_tool", { caller: { local: true, workspaceId }, tool: "list_tasks", arguments: {} }),
      await theirs.call("upload_path", { workspaceId, imageId: randomUUID() }),
      await theirs.call("close_session", { workspaceId, sessionId }),
      await theirs.tell({ type: "question", caller: launched.caller, id: randomUUID(), text: "Mine?" }),
      await theirs.tell({ type: "answered", ...launched.run, questionId: randomUUID(), text: "Mine", by: "Me" }),
      await theirs.tell({ type: "usage", ...launched.run, usage }),
      await theirs.tell({ type: "environment", ...launched.run, servers: [] }),
      await theirs.tell({ type: "activity", ...launched.run, activity: "idle" }),
      await theirs.call("claim_run", { ...launched.claim, commandId: randomUUID() }),
      await theirs.call("call_tool", { caller: launched.caller, tool: "list_tasks", arguments: {} }),
      await theirs.call("session_states", { workspaceId: owner.ctx.workspaceId, sessionIds: [launched.run.sessionId] }),
      await theirs.tell(launched.queued("finish_task", { summary: "Mine" })),
      await theirs.tell({ type: "ended", how: "exited", ...launched.run }),
    ];
    for (const answer of answers)
      expect(answer).toEqual({ ok: false, code: "not_found", message: "There is no such workspace." });
  });

  test("a waiting request is neither shown to a stranger nor settled by their relay", async () => {
    const request = {
      id: randomUUID(),
      action: launched.start,
      askedBy: "Agent",
      proof: "agent_here",
      expiresAt: Date.now() + 600_000,
    };
    await link.tell({ type: "request", request });
    const theirs = await (await pairWireComputer(cloud, stranger)).connect();
    await withoutChange(cloud, async () => {
      await theirs.tell({ type: "request", request: { ...request, askedBy: "Me" } });
      await theirs.tell({ type: "outcome", commandId: request.id, outcome: { state: "denied" } });
    });
    expect(await listRequests(owner.ctx)).toMatchObject([request]);
    expect(await listRequests(stranger.ctx)).toEqual([]);
  });

  test("the owner's other computer cannot speak for this one's session", async () => {
    const other = await (await pairWireComputer(cloud, owner, "laptop")).connect();
    expect(await other.tell({ type: "ended", how: "exited", ...launched.run })).toMatchObject({ code: "not_found" });
  });

  test("a stranger's order reaches neither the computer nor the task", async () => {
    const { value: start } = await link.call("prepare_start", { task: "SEC-2" });
    await expect(sendOrder(stranger.ctx, computer.order(start))).rejects.toThrow("There is no such computer.");
    const theirs = await pairWireComputer(cloud, stranger, "theirs");
    await expect(sendOrder(stranger.ctx, theirs.order(start))).rejects.toThrow("There is no such workspace.");
  });
});

test("a signed-in stranger can neither review the owner's work nor manage their computer", async () => {
  const { computerId } = computer;
  const inside = { ...stranger.ctx, workspaceId: owner.ctx.workspaceId };
  const reply = { kind: "changes", text: "Mine" } as const;
  const acts = [inside, stranger.ctx].flatMap((ctx) => [
    () => markSessionFinished(ctx, { session: launched.run.sessionId }),
    () => writeBack(ctx, { task: "SEC-1", reportId: randomUUID(), reply }),
    () => renameComputer(ctx, { computerId, name: "mine" }),
    () => makeDefaultComputer(ctx, { computerId }),
    () => removeComputer(ctx, { computerId }),
  ]);
  for (const act of acts) await expect(act()).rejects.toMatchObject({ code: "not_found" });
  expect(JSON.stringify(await listSecurityEvents(owner.ctx, {}))).toContain("secret-desk");
  expect(JSON.stringify(await listSecurityEvents(stranger.ctx, {}))).not.toContain("secret-desk");
});
