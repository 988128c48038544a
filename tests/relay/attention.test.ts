// What a relay tells of an agent that has stopped, and how answers and replies reach it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { requireKeeper } from "../../apps/relay/src/keeper/client.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const task = "DEV-1";

async function openWork() {
  const team = await openTeam(cloud);
  const agent = await team.agentOnTask();
  const { sessionId, session } = agent;
  await expect.poll(() => team.row(session)).toMatchObject({ activity: "idle" });
  async function answer(question: string, text: string) {
    const find = () => cloud.sql("SELECT id FROM questions WHERE session_id = $1 AND text = $2", [sessionId, question]);
    await expect.poll(find).toHaveLength(1);
    const [{ id: questionId }] = await find();
    expect(await team.here({ type: "answer", sessionId, questionId, question, text })).toMatchObject({ state: "done" });
  }
  return {
    ...{ team, agent, sessionId, answer },
    record: () => team.recordOf(session),
    row: () => team.row(session),
    async say(text: string, activity: string) {
      await team.sendMessage(team.browserKey, sessionId, text);
      await expect.poll(() => team.row(session)).toMatchObject({ activity });
    },
    post: (message: string) => agent.call("report_progress", { task, kind: "question", message }),
  };
}

test("an answer that nothing waits for wakes the agent when its turn is over, once, through relays' deaths", async () => {
  const { team, agent, sessionId, answer, record, say } = await openWork();
  const question = "May I read @secret.txt?";
  const giveUp = new AbortController();
  const asked = agent.client.callTool({ name: "ask_user", arguments: { task, question } }, { signal: giveUp.signal });
  await expect.poll(() => cloud.sql("SELECT 1 FROM questions WHERE session_id = $1", [sessionId])).toHaveLength(1);
  giveUp.abort();
  await expect(asked).rejects.toThrow();
  await say("keep working", "working");
  await team.killRelay();
  await team.startRelay();
  await answer(question, "No");
  await team.killRelay();
  const files = [
    join(team.paths.sessions, `${sessionId}.json`),
    join(team.paths.questions, `${record().commandId}.json`),
    join(team.paths.messages, `${sessionId}.json`),
  ].map((path) => [path, readFileSync(path)] as const);
  await team.startRelay();
  await team.here({ type: "interrupt", sessionId });
  const typed = ["keep working", "Ctrl-C", 'The user answered "May I read secret.txt?":\nNo'];
  await expect.poll(team.messages).toEqual(typed);

  // As if the relay had died after the keeper typed the answer, and before it could note that.
  await team.killRelay();
  for (const [path, content] of files) writeFileSync(path, content);
  await team.startRelay();
  const kept = () => JSON.parse(readFileSync(files[2][0], "utf8")).content;
  await expect.poll(kept).toMatchObject([{ text: typed[0] }, { text: typed[2], state: "read" }]);
  expect(team.messages()).toEqual(typed);
});

test("a progress update's question is answered at the agent's next call, or else by a message while it works", async () => {
  const { team, agent, sessionId, answer, record, say, post } = await openWork();
  await say("open a dialog", "waiting_answer");
  for (const question of ["Which font?", "Which size?"]) await post(question);
  await answer("Which font?", "Serif");
  expect(await agent.call("report_progress", { task, message: "Going on" })).toContain('"Which font?":\nSerif');
  await team.here({ type: "interrupt", sessionId });
  await say("keep working", "working");
  await answer("Which size?", "Large\x1b[201~");
  await expect.poll(() => team.messages()).toHaveLength(4);
  const [, ask] = /ask_user with ask "(\w+)"/.exec(team.messages()[3]);
  expect(await agent.call("ask_user", { task, ask })).toContain("Large");
  await expect.poll(() => record().followUps).toEqual([]);
  expect(team.messages()).toHaveLength(4);
});

test("an error is told even if the CLI never said that it works", async () => {
  const { row, say } = await openWork();
  await say("fail at once", "waiting_error");
  expect(await row()).toMatchObject({ activity: "waiting_error" });
});

test("typing and errors are told once, and neither a reply nor Carry on is typed at a prompt or unproved", async () => {
  const { team, sessionId, record, row, say } = await openWork();
  await say("fail", "waiting_error");
  await expect.poll(row).toMatchObject({ activity: "waiting_error", typed_at: null });
  const { activity_at } = await row();
  await team.killRelay();
  await team.startRelay();

  const viewer = await requireKeeper(team.paths);
  onTestFinished(() => viewer.close());
  await viewer.call("watch", { id: record().commandId, takesBytes: true });
  await viewer.call("type", { text: "need a permission" });
  await expect.poll(row).toMatchObject({ activity: "waiting_error", activity_at, typed_at: expect.any(Date) });
  await viewer.call("type", { text: "\r" });
  await expect.poll(row).toMatchObject({ activity: "waiting_permission" });

  expect(await team.json("send", sessionId, "y")).toMatchObject({ state: "waiting", waitsFor: "permission" });
  const carryOn = { type: "carry_on", sessionId } as const;
  expect((await team.here(carryOn)).reason).toContain("permission prompt");
  expect(await team.order(team.user.ctx, carryOn)).toMatchObject({ state: "refused", needs: "code" });
  await expect(team.sendMessage(undefined, sessionId, "y")).rejects.toMatchObject({ code: "needs_code" });
  expect(team.messages()).toEqual(["fail", "need a permission"]);
});
