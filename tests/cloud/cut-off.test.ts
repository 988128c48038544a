// What pages and the Inbox say of a session whose agent cannot report, or whose computer cannot be reached.
import { afterAll, beforeEach, expect, test } from "vitest";
import { listAgentTokens, revokeAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { findPending } from "../../apps/cloud/src/core/commands/delivery.ts";
import { placeOrder, readOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { changeAccount } from "../../apps/cloud/src/core/context.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { listSessions } from "../../apps/cloud/src/core/sessions/list-sessions.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { getSessionDetail } from "../../apps/cloud/src/core/sessions/session-detail.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { deleteWorkspace } from "../../apps/cloud/src/core/workspaces/delete-workspace.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { pruneIfDue } from "../../apps/cloud/src/server/pruning.ts";
import { describeState } from "../../apps/cloud/src/ui/sessions/session-badge.tsx";
import { problemOf } from "../../apps/cloud/src/ui/sessions/session-problem.ts";
import { subjectOf } from "../../apps/cloud/src/ui/sessions/session-words.ts";
import { connectByOauth } from "../oauth/flow.ts";
import { startTestCloud } from "../support/cloud.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, openPage, pairWireComputer, watch } from "../support/wire.ts";
import { MINUTE } from "./bench.ts";

const cloud = await startTestCloud();
afterAll(cloud.close);

const task = "WEB-1";
let ann;
let bob;
let computer;
let link;
beforeEach(async () => {
  ann = await found(await cloud.addUser());
  bob = await admit(ann, await cloud.addUser());
  await ann.agent.call("create_project", { name: "Site", key: "WEB" });
  await ann.agent.call("create_task", { project: "WEB", title: "Work" });
  computer = await pairWireComputer(cloud, bob);
  link = await computer.connect();
});

const latest = async ({ ctx } = bob) => (await listSessions(ctx, {}))[0];
const badge = async (reader = bob) => describeState(await latest(reader));
async function inbox({ ctx } = bob) {
  const problems = (await getInbox(ctx)).items.map(({ session }) => problemOf(session, cloud.services.now()));
  return problems.map(({ title, text }) => `${title}. ${text}`);
}
async function atWork() {
  const launched = await launchOnWire(link, task);
  await link.tell({ type: "activity", ...launched.run, activity: "working" });
  await link.tell(launched.queued("start_task", {}));
  return launched.run;
}
async function goOffline() {
  link.socket.close();
  await expect.poll(async () => (await latest()).isOffline).toBe(true);
}
const stop = ({ sessionId, run }) =>
  changeAccount(bob.ctx, (tx) => placeOrder(tx, readOrder(computer.order({ type: "stop", sessionId, run }))));

test.each([
  ["a launched agent", atWork],
  [
    "the user's own agent",
    () => {
      const caller = { local: true, workspaceId: bob.ctx.workspaceId };
      return link.call("call_tool", { caller, tool: "start_task", arguments: { task } });
    },
  ],
])("the session of %s stops when its computer is removed, and the Inbox says why", async (_name, begin) => {
  await begin();
  await removeComputer(bob.ctx, computer);
  expect((await badge()).words).toBe("Stopped");
  expect(await inbox()).toEqual([expect.stringContaining("desk was removed")]);
});

test("a revoked agent's session stops, and its question takes no answer", async () => {
  await bob.agent.call("start_task", { task });
  await bob.agent.call("report_progress", { task, kind: "question", message: "Which?" });
  const [{ id: questionId }] = (await latest()).questions;
  await revokeAgentToken(bob.ctx, { tokenId: (await listAgentTokens(bob.ctx))[0].id });
  expect(await inbox()).toEqual([expect.stringContaining("The access of Test was revoked")]);
  await expect(answerQuestion(bob.ctx, { questionId, text: "That" })).rejects.toThrow("closed");
});

test("a session stops when its agent's grant has expired, and no sooner", async () => {
  const agent = await connectAgent(`${cloud.url}/api/mcp`, (await connectByOauth(cloud, bob)).access_token);
  await agent.call("start_task", { task });
  const [{ id }] = (await listAgentTokens(bob.ctx)).filter(({ isGrant }) => isGrant);
  for (const [kind, state] of [
    ["access", "running"],
    ["refresh", "stopped"],
  ]) {
    await cloud.sql("UPDATE oauth_tokens SET expires_at = now() - interval '1 s' WHERE grant_id = $1 AND kind = $2", [
      id,
      kind,
    ]);
    await cloud.sql("DELETE FROM throttles WHERE key LIKE 'prune %'");
    await pruneIfDue(cloud.services);
    expect((await latest()).state).toBe(state);
  }
  expect(await inbox()).toEqual([expect.stringContaining("expired")]);
});

test("an offline computer's session is not green for anyone, and a teammate's page hears of it", async () => {
  await atWork();
  expect(await badge(ann)).toMatchObject({ words: "Running · working", tone: "good" });
  const page = await watch(await openPage(cloud, ann, ann.ctx.workspaceId), { presence: true });
  await goOffline();
  await page.next("changed");
  for (const reader of [ann, bob]) {
    expect(await badge(reader)).toEqual({ words: "Running · computer offline", tone: "neutral", pulse: false });
  }
});

test("a stop that waits shows on the session", async () => {
  const run = await atWork();
  await goOffline();
  await stop(run);
  for (const reader of [ann, bob]) expect((await badge(reader)).words).toBe("Running · stop is waiting");
});

test.each([
  ["its workspace is deleted", () => deleteWorkspace(ann.ctx, { name: "Acme" })],
  ["its owner is removed", () => removeMember(ann.ctx, bob)],
])("an agent is stopped when %s, though its computer is offline then", async (_name, act) => {
  const { sessionId, run } = await atWork();
  await goOffline();
  await act();
  expect((await (await computer.connect()).nextCommand()).order.action).toEqual({ type: "stop", sessionId, run });
});

test("a removed member's unfinished work is in the others' Inbox until someone takes it up", async () => {
  await atWork();
  await removeMember(ann.ctx, bob);
  expect(await inbox(ann)).toEqual([expect.stringContaining("is no longer a member")]);
  await ann.agent.call("start_task", { task });
  expect(await inbox(ann)).toEqual([]);
});

test("an agent whose task a teammate cancels is in its owner's Inbox until they stop it", async () => {
  const run = await atWork();
  await updateTask(ann.ctx, { task, status: "canceled", endsSession: true });
  expect(await findPending(cloud.services, { computerId: computer.computerId })).toEqual([]);
  expect([await inbox(ann), await inbox()]).toEqual([[], [expect.stringContaining("is still running")]]);
  await stop(run);
  expect(await inbox()).toEqual([]);
  await link.tell({ type: "outcome", commandId: (await link.nextCommand()).order.id, outcome: { state: "done" } });
  expect(await inbox()).toEqual([]);
});

test("an earlier session of a task has an address of its own", async () => {
  const first = await atWork();
  await link.tell({ type: "ended", ...first, how: "stopped" });
  const second = await atWork();
  const [newer, older] = (await listSessions(bob.ctx, {})).map((session) => subjectOf(session).href);
  expect([newer, older]).toEqual([expect.stringContaining(task), expect.stringContaining(first.sessionId.slice(0, 8))]);
  expect((await getSessionDetail(bob.ctx, first.sessionId)).task.isCurrent).toBe(false);
  expect((await getSessionDetail(bob.ctx, second.sessionId)).task.isCurrent).toBe(true);
});

test("a hosted agent that falls silent is in the Inbox after 30 minutes, until it calls again", async () => {
  await bob.agent.call("start_task", { task });
  const { deadlines } = await getInbox(bob.ctx);
  expect(deadlines.map(({ at }) => Math.round((at - Number(cloud.services.now())) / (10 * MINUTE)))).toEqual([3]);
  cloud.advanceClock(30 * MINUTE);
  expect(await inbox()).toEqual([expect.stringContaining("has not been heard from")]);
  await bob.agent.call("report_progress", { task, message: "Still here" });
  expect([await inbox(), (await badge()).words]).toEqual([[], "Running"]);
});
