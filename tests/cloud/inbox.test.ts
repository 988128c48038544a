import { randomUUID } from "node:crypto";
import { QUIET_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import { expect, test } from "vitest";
import { setDismissed } from "../../apps/cloud/src/core/inbox/dismiss.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { listPrompts } from "../../apps/cloud/src/core/inbox/prompts.ts";
import { pairWireComputer } from "../support/wire.ts";
import { MINUTE, useBench } from "./bench.ts";

const bench = useBench();

const itemsOf = async (ctx = bench.user.ctx) =>
  (await getInbox(ctx)).items.filter(({ session }) => session?.projectKey === bench.project);

async function working(link = bench.link) {
  const task = await bench.addTask();
  const agent = await bench.launch(task, link);
  await agent.call("start_task", { task });
  return { ...agent, task, becomes: (activity) => link.tell({ type: "activity", ...agent.run, activity }) };
}

test("the most urgent comes first, and what was dismissed comes back when it needs the person anew", async () => {
  const [finished, stopped, asking, blocked] = [await working(), await working(), await working(), await working()];
  await finished.call("finish_task", { task: finished.task, summary: "Did it" });
  await bench.link.tell({ type: "ended", ...stopped.run, how: "exited" });
  await bench.link.tell({ type: "question", caller: asking.caller, id: randomUUID(), text: "Which?" });
  await blocked.becomes("waiting_permission");
  const items = await itemsOf();
  expect(items.map(({ kind }) => kind)).toEqual(["permission", "question", "stuck", "review"]);

  for (const { key } of items) await setDismissed(bench.user.ctx, { key, dismissed: true });
  expect(await itemsOf()).toEqual([]);
  await setDismissed(bench.user.ctx, { key: items[3].key, dismissed: false });
  await blocked.becomes("working");
  await blocked.becomes("waiting_permission");
  expect((await itemsOf()).map(({ kind }) => kind)).toEqual(["permission", "review"]);
  await expect(setDismissed(bench.user.ctx, { key: items[0].key, dismissed: true })).rejects.toThrow("no longer");
});

const kinds = async () => (await itemsOf()).map(({ kind }) => kind);

test("an agent that ends its turn without handing back is quiet after a moment, each time, until it works", async () => {
  const agent = await working();
  for (const _turn of [1, 2]) {
    await agent.becomes("idle");
    expect(await kinds()).toEqual([]);
    bench.cloud.advanceClock(QUIET_MILLISECONDS);
    const [item] = await itemsOf();
    expect(item.kind).toBe("quiet");
    await setDismissed(bench.user.ctx, { key: item.key, dismissed: true });
    await agent.becomes("working");
    expect((await getInbox(bench.user.ctx)).dismissed.map(({ key }) => key)).not.toContain(item.key);
  }
});

test("an agent that has not checked in is quiet only once it has had a turn", async () => {
  const { run } = await bench.launch(await bench.addTask());
  async function idleFor(...activities) {
    for (const activity of activities) await bench.link.tell({ type: "activity", ...run, activity });
    bench.cloud.advanceClock(QUIET_MILLISECONDS);
    return kinds();
  }
  expect(await idleFor("idle")).toEqual([]);
  expect(await idleFor("working", "idle")).toEqual(["quiet"]);
});

test("a question speaks for an agent that stops for it, but an old one does not hide a later stop", async () => {
  const agent = await working();
  await bench.link.tell({ type: "question", caller: agent.caller, id: randomUUID(), text: "Which?", lasts: true });
  await agent.becomes("idle");
  bench.cloud.advanceClock(3 * MINUTE);
  expect(await kinds()).toEqual(["question"]);
  await agent.becomes("working");
  expect(await itemsOf()).toMatchObject([{ kind: "question", session: { activity: "working" } }]);
  await agent.becomes("idle");
  bench.cloud.advanceClock(QUIET_MILLISECONDS);
  expect(await itemsOf()).toMatchObject([{ kind: "quiet", session: { questions: [{ text: "Which?" }] } }]);
});

test("a sending back whose launch fails is stuck, and not new work to review", async () => {
  const agent = await working();
  await agent.call("finish_task", { task: agent.task, summary: "Did it" });
  const { run } = await bench.sendBack(agent, { kind: "changes", text: "Again" });
  await bench.link.tell({ type: "ended", ...run, how: "unstarted", reason: "The folder is gone." });
  expect(await itemsOf()).toMatchObject([{ kind: "stuck", session: { state: "finished" } }]);
});

test("a session with no task enters the Inbox if it fails to start, but not if it just ends", async () => {
  const { project } = (await bench.link.call("prepare_start", { task: await bench.addTask() })).value;
  async function openAndEnd(ending) {
    const run = { workspaceId: project.workspaceId, sessionId: randomUUID(), run: 1 };
    const opened = { projectId: project.id, agent: "claude", folder: "/", askedBy: { proof: "command" } };
    await bench.link.tell({ type: "opened", ...run, ...opened });
    await bench.link.tell({ type: "ended", ...run, how: "exited", ...ending });
    return run.sessionId;
  }
  await openAndEnd({});
  const id = await openAndEnd({ reason: "It exited as it started." });
  expect(await itemsOf()).toMatchObject([{ kind: "stuck", session: { id, note: "It exited as it started." } }]);
  await bench.cloud.sql("UPDATE sessions SET changed_at = changed_at - interval '8 days' WHERE id = $1", [id]);
  expect(await itemsOf()).toEqual([]);
});

test("a prompt is its owner's alone, is stored encrypted, and goes with the link", async () => {
  const link = await (await pairWireComputer(bench.cloud, bench.user, "laptop")).connect();
  const agent = await working(link);
  await agent.becomes("waiting_permission");
  const prompt = { id: randomUUID(), sessionId: agent.run.sessionId, tool: "Bash", input: '{"command":"secret"}' };
  await link.call("show_prompts", { prompts: [prompt] });
  // Another computer cannot put words in that session's mouth.
  await bench.link.call("show_prompts", { prompts: [{ ...prompt, id: randomUUID() }] });
  expect(await itemsOf()).toMatchObject([{ prompts: [prompt] }]);
  await bench.link.call("show_prompts", { prompts: [] });
  expect(JSON.stringify(await bench.cloud.sql("SELECT * FROM prompts"))).not.toMatch(/secret|Bash/);

  const { workspaceId } = bench.user.ctx;
  const teammate = { ...(await bench.cloud.addUser()).ctx, workspaceId };
  await bench.cloud.sql("INSERT INTO memberships (workspace_id, user_id, role) VALUES ($1, $2, 'admin')", [
    workspaceId,
    teammate.actor.userId,
  ]);
  expect(await itemsOf(teammate)).toEqual([]);
  expect(await listPrompts(teammate)).toEqual([]);

  link.socket.close();
  await expect.poll(() => bench.cloud.sql("SELECT * FROM prompts")).toEqual([]);
});

test("a queued agent needs its person only for what its computer cannot mend, or has given up on", async () => {
  const agent = await working();
  const supervise = (supervision) => bench.link.tell({ type: "supervision", ...agent.run, supervision });
  await supervise("automatic");
  for (const activity of ["waiting_limit", "waiting_error", "idle"]) {
    await agent.becomes(activity);
    bench.cloud.advanceClock(QUIET_MILLISECONDS);
    expect(await kinds()).toEqual([]);
  }
  await supervise(null);
  expect(await kinds()).toEqual(["quiet"]);
  await supervise("automatic");
  await agent.becomes("waiting_sign_in");
  expect(await kinds()).toEqual(["stuck"]);
  await agent.becomes("working");
  await supervise("silent");
  expect(await itemsOf()).toMatchObject([{ kind: "stuck", session: { doing: "silent" } }]);
  await supervise("automatic");
  expect(await kinds()).toEqual([]);
});

test("a queued agent that waited out a limit before it could check in is not overdue when it goes on", async () => {
  const { run } = await bench.launch(await bench.addTask());
  await bench.link.tell({ type: "supervision", ...run, supervision: "automatic" });
  await bench.link.tell({ type: "activity", ...run, activity: "waiting_limit" });
  bench.cloud.advanceClock(2 * MINUTE);
  await bench.link.tell({ type: "activity", ...run, activity: "working" });
  expect(await kinds()).toEqual([]);
  bench.cloud.advanceClock(2 * MINUTE);
  expect(await kinds()).toEqual(["stuck"]);
});
