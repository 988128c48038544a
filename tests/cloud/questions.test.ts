import { expect, test, vi } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import * as waitModule from "../../apps/cloud/src/core/wait-for.ts";
import { MINUTE, useBench } from "./bench.ts";

const waitFor = vi.spyOn(waitModule, "waitFor");

const bench = useBench();
const question = "Blue or red?";

async function running() {
  const task = await bench.addTask();
  return { task, session: await bench.takeUp(task) };
}

/** The next wait runs out at once. */
const timeOut = () =>
  waitFor.mockImplementationOnce((services, wait) => waitFor(services, { ...wait, milliseconds: 0 }));

/** Lets the next wait last as long as the test may, and resolves once it has found no answer. */
function untilWaiting() {
  return new Promise<AbortSignal>((resolve) => {
    waitFor.mockImplementationOnce((services, wait) => {
      const read = () => wait.read().finally(() => resolve(wait.signal));
      return waitFor(services, { ...wait, read, milliseconds: 10 * MINUTE });
    });
  });
}

const openQuestion = async (task: string) => (await bench.detail(task)).sessions[0].questions[0];
const answer = async (task: string) =>
  answerQuestion(bench.user.ctx, { questionId: (await openQuestion(task)).id, text: "Green" });

async function unanswered(task: string) {
  timeOut();
  return /ask "(\w+)"/.exec(await bench.hosted.call("ask_user", { task, question }))[1];
}

test.each(["hosted", "local"])("a %s agent is woken by the answer, of which the first counts", async (kind) => {
  const { task } = await running();
  const waiting = untilWaiting();
  const asked = bench[kind].call("ask_user", { task, question });
  await waiting;
  expect((await bench.detail(task)).sessions[0].activity).toBe("waiting_answer");
  const questionId = (await openQuestion(task)).id;
  await answer(task);
  expect(await asked).toContain("Green");
  await expect(answerQuestion(bench.user.ctx, { questionId, text: "Red" })).rejects.toThrow("answered or closed");
  expect((await bench.detail(task)).sessions[0].activity).toBeNull();
});

test("an answer given 5 minutes later is returned for the ask id, as often as it is asked for", async () => {
  const { task } = await running();
  const ask = await unanswered(task);
  bench.cloud.advanceClock(5 * MINUTE);
  await answer(task);
  for (const _again of [1, 2]) expect(await bench.hosted.call("ask_user", { task, ask })).toContain("Green");
});

test("a question outlives a dropped call, and asking it again gets the answer without a second question", async () => {
  const { task } = await running();
  const waiting = untilWaiting();
  const drop = new AbortController();
  const sent = fetch(`${bench.cloud.url}/api/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${bench.user.token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "ask_user", arguments: { task, question } },
    }),
    signal: drop.signal,
  }).catch(() => {});
  const gone = await waiting;
  drop.abort();
  await sent;
  await expect.poll(() => gone.aborted).toBe(true);
  await answer(task);
  timeOut();
  expect(await bench.hosted.call("ask_user", { task, question })).toContain("Green");
  expect((await bench.detail(task)).sessions[0].history.filter((event) => event.type === "asked")).toHaveLength(1);
});

test("an answer that reached a client which had given up is not lost to the same question asked again", async () => {
  const { task } = await running();
  const waiting = untilWaiting();
  const giveUp = new AbortController();
  const asked = bench.user.agent.client.callTool(
    { name: "ask_user", arguments: { task, question } },
    { signal: giveUp.signal },
  );
  await waiting;
  const served = waitFor.mock.results.at(-1).value;
  giveUp.abort();
  await expect(asked).rejects.toThrow();
  await answer(task);
  await served;
  await bench.detail(task);
  timeOut();
  expect(await bench.hosted.call("ask_user", { task, question })).toContain("Green");
});

test("after 30 minutes the agent is told to hand back as blocked, and no answer is taken", async () => {
  const { task } = await running();
  const ask = await unanswered(task);
  bench.cloud.advanceClock(29 * MINUTE);
  const questionId = (await openQuestion(task)).id;
  bench.cloud.advanceClock(MINUTE);
  await bench.hosted.refuses("ask_user", { task, ask }, "as blocked");
  await expect(answerQuestion(bench.user.ctx, { questionId, text: "Late" })).rejects.toThrow("closed");
});

test("closing the session ends the wait", async () => {
  const { task, session } = await running();
  const waiting = untilWaiting();
  const asked = bench.hosted.attempt("ask_user", { task, question });
  await waiting;
  await bench.local.call("close_session", { session });
  expect((await asked).text).toContain("closed unanswered");
});

test("it needs a running session, and a question or an ask of that session", async () => {
  const [one, other] = [await running(), await running()];
  await bench.hosted.refuses("ask_user", { task: await bench.addTask(), question }, "start_task");
  await bench.hosted.refuses("ask_user", { task: one.task }, "Give a `question`");
  await bench.hosted.refuses("ask_user", { task: one.task, ask: await unanswered(other.task) }, "has no ask");
});

test.each([
  ["report_progress", { message: "Going on" }],
  ["start_task", {}],
  ["finish_task", { summary: "Done" }],
])("a progress update's question stays until it is answered, and %s brings the answer once", async (tool, input) => {
  const { task } = await running();
  for (const _again of [1, 2])
    await bench.hosted.call("report_progress", { task, kind: "question", message: question });
  await bench.hosted.call("report_progress", { task, message: "Meanwhile, the tests pass" });
  bench.cloud.advanceClock(31 * MINUTE);
  const { items } = await getInbox(bench.user.ctx);
  expect(items.filter(({ session }) => session?.task?.key === task)).toMatchObject([
    { kind: "question", session: { questions: [{ text: question }] } },
  ]);
  await answer(task);
  expect(await bench.hosted.call(tool, { task, ...input })).toContain(`The user answered "${question}":\nGreen`);
  expect(await bench.hosted.call(tool, { task, ...input })).not.toContain("Green");
});
