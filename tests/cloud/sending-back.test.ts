import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { pairWireComputer } from "../support/wire.ts";
import { useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const reply = { kind: "changes", text: "Make it blue" } as const;
const plan = [{ step: "Write", done: true }];

async function handedBack(link = bench.link) {
  const task = await bench.addTask();
  const first = await bench.launch(task, link);
  await first.call("start_task", { task });
  await first.call("report_progress", { task, plan });
  await first.call("finish_task", { task, summary: "Red" });
  return { task, first };
}

test("work that was done reopens in the same session, which reads the changes first until it hands back", async () => {
  const { task, first } = await handedBack();
  await markTaskDone(bench.user.ctx, { task });
  const second = await bench.sendBack(first, reply);
  await bench.link.tell({ type: "ended", ...first.run, how: "stopped" });
  // As from a page that has not heard of it yet.
  await expect(markTaskDone(bench.user.ctx, { task })).rejects.toThrow("is now working on");
  expect(await bench.states(task)).toEqual(["in_progress", "running"]);
  await first.refuses("start_task", { task }, "moved on");
  for (const _again of [1, 2]) expect(await second.call("start_task", { task })).toMatch(/^.*changes.*\nMake it blue/);
  expect((await bench.detail(task)).sessions[0].plan).toEqual([]);

  await second.call("finish_task", { task, summary: "Red" });
  expect((await bench.detail(task)).reports).toMatchObject([
    { replyText: null },
    { replyText: reply.text, replySent: true },
  ]);
  expect(await bench.hosted.call("start_task", { task })).not.toContain(reply.text);
});

test.each(["in_review", "done"])(
  "a send-back that fails to launch leaves a task %s, and keeps the text",
  async (status) => {
    const { task, first } = await handedBack();
    if (status === "done") await markTaskDone(bench.user.ctx, { task });
    const before = await bench.states(task);
    const { run } = await bench.sendBack(first, reply);
    await bench.link.tell({ type: "ended", ...run, how: "unstarted", reason: "The folder is gone." });
    expect(await bench.states(task)).toEqual(before);
    const detail = await bench.detail(task);
    expect(detail.task.reply).toBeNull();
    expect(detail.sessions[0]).toMatchObject({ note: "Red", plan });
    expect(detail.reports).toMatchObject([{ replyText: reply.text, replySent: false }]);
    expect((await bench.sendBack(first, reply)).answer.ok).toBe(true);
  },
);

test("answers to a session started outside Handback reach whoever takes the task up next", async () => {
  const task = await bench.addTask();
  await bench.hosted.call("finish_task", { task, summary: "Stuck", outcome: "blocked", questions: ["Which?"] });
  const reportId = (await bench.detail(task)).reports[0].id;
  await writeBack(bench.user.ctx, { task, reportId, reply: { kind: "answers", text: "The left" } });
  expect(await bench.hosted.call("start_task", { task })).toMatch(/^.*answers.*\nThe left/);
});

test("request_changes changes nothing by itself: here it asks the user, and a hosted agent gets the link", async () => {
  const { task, first } = await handedBack();
  const input = { task, changes: reply.text };
  await withoutChange(bench.cloud, async () => {
    const { text, request } = await bench.local.attempt("request_changes", input);
    expect(text).toContain("10 minutes");
    expect(request).toMatchObject({ type: "send_back", sessionId: first.run.sessionId, task: { reply } });
    expect(await bench.hosted.call("request_changes", input)).toContain(`/tasks/${task}`);
  });
});

test("request_changes is refused before anyone is asked", async () => {
  const refuses = async (task, words, changes = "More") => {
    for (const agent of [bench.hosted, bench.local]) await agent.refuses("request_changes", { task, changes }, words);
  };
  await refuses(await bench.addTask(), "no session");
  const { task, first } = await handedBack();
  await refuses(task, "must not be blank", " \n");
  const session = await bench.takeUp(task);
  await refuses(task, "already has a running session");
  await bench.hosted.call("close_session", { session });
  await refuses(task, "has not handed back");

  for (const where of ["desktop", "cloud"]) {
    const inApp = await bench.addTask();
    await bench.link.call("claim_run", {
      ...first.claim,
      commandId: randomUUID(),
      taskId: (await bench.detail(inApp)).task.id,
      where,
    });
    expect(await bench.states(inApp)).toEqual(["in_progress", "running"]);
    await bench.hosted.call("finish_task", { task: inApp, summary: "Done" });
    await refuses(inApp, where);
  }
  const away = await handedBack(await (await pairWireComputer(bench.cloud, bench.user, "laptop")).connect());
  await bench.local.refuses("request_changes", { task: away.task, changes: "More" }, "did not run on this computer");
  expect((await withoutChange(bench.cloud, () => bench.sendBack(away.first, reply))).answer.code).toBe("refused");
});
