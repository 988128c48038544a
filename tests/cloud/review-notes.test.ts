import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { expect, test } from "vitest";
import { deleteTasks } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { restoreTasks } from "../../apps/cloud/src/core/deletions/restore-tasks.ts";
import { changeNotes } from "../../apps/cloud/src/core/review/change-notes.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { replyOffer } from "../../apps/cloud/src/ui/reports/reply-offer.ts";
import { formatComment } from "../../apps/cloud/src/ui/review/comments.ts";
import { placeComments } from "../../apps/cloud/src/ui/review/place-comments.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const at = (line: number) => ({ path: "a.ts", side: "new", line, version: "1" }) as const;

async function working() {
  const task = await bench.addTask();
  const agent = await bench.launch(task);
  await agent.call("start_task", { task });
  const change = (...changes) => changeNotes(bench.user.ctx, { sessionId: agent.run.sessionId, changes });
  const notes = async () => (await bench.detail(task)).notes;
  return {
    ...{ task, agent, change, notes },
    write: (line, text, more = {}) => change({ type: "comment", place: at(line), text, was: "", round: 1, ...more }),
    texts: async (isSent = false) =>
      (await notes()).comments.flatMap((comment) => (comment.isSent === isSent ? comment.text : [])).sort(),
  };
}

test("what two browsers write on one line is kept once each, and neither deletes the other's", async () => {
  const { write, texts } = await working();
  await write(1, "First");
  const edits = () => Promise.all(["Desk", "Phone"].map((text) => write(1, text, { was: "First" })));
  await edits();
  await edits();
  await write(1, "", { was: "First" });
  const [both] = await texts();
  expect(both.split("\n\n").sort()).toEqual(["Desk", "Phone"]);
  await write(5, "Moved", { from: at(1), was: both });
  expect(await texts()).toEqual(["Moved"]);
  await write(5, "", { was: "Moved" });
  expect(await texts()).toEqual([]);
});

test("a comment is sent only if the reply holds it, is unsent again if the launch fails, and then stands", async () => {
  const { task, agent, write, texts, notes, change } = await working();
  await agent.call("finish_task", { task, summary: "Done" });
  await write(3, "Why?", { place: { ...at(3), startLine: 2 } });
  const shown = async () => placeComments(await notes(), [], new Map(), () => false);
  const reply = { kind: "changes", text: formatComment((await shown()).comments[0]) };
  expect(reply.text).toBe("a.ts, lines 2 to 3:\nWhy?");
  await write(9, "Written later");

  const { run } = await bench.sendBack(agent, reply);
  await bench.link.tell({ type: "ended", ...run, how: "unstarted", reason: "The folder is gone." });
  expect(await texts(true)).toEqual([]);
  const second = await bench.sendBack(agent, reply);
  await second.call("start_task", { task });
  await second.call("finish_task", { task, summary: "Done again" });
  expect([await texts(true), await texts()]).toEqual([["Why?"], ["Written later"]]);
  const [earlier] = (await shown()).earlier;
  expect(formatComment(earlier)).toMatch(/Why\?\n\(Sent before.*may have moved/);
  await change({ type: "resolve", id: earlier.id, isResolved: true });
  expect((await shown()).comments).toMatchObject([{ text: "Written later", fate: "unknown" }]);
});

test("work that was moved to review without a report is sent back", async () => {
  const { task, agent } = await working();
  await updateTask(bench.user.ctx, { task, status: "in_review", endsSession: true });
  const detail = await bench.detail(task);
  const { sessionId, reportId } = replyOffer(detail, detail.sessions[0], bench.user.ctx.actor.userId, []);
  const sendBack = { sessionId, reportId, reply: { kind: "changes", text: "More" } };
  expect(await bench.link.call("claim_run", { ...agent.claim, commandId: randomUUID(), sendBack })).toMatchObject({
    ok: true,
  });
  expect((await bench.detail(task)).task).toMatchObject({ status: "in_progress", replyText: "More" });
});

test("a reply that was written before there was a report is refused once there is one", async () => {
  const { task, agent } = await working();
  await agent.call("finish_task", { task, summary: "Done" });
  const sendBack = { sessionId: agent.run.sessionId, reportId: null, reply: { kind: "changes", text: "More" } };
  const answer = await bench.link.call("claim_run", { ...agent.claim, commandId: randomUUID(), sendBack });
  expect(answer).toMatchObject({ message: expect.stringContaining("newer report") });
});

test("notes count against the quota, and come back with a deleted task", async () => {
  const { task, agent, write, change, notes } = await working();
  await agent.call("finish_task", { task, summary: "Done" });
  const used = async () => Number((await bench.cloud.sql("SELECT sum(amount) FROM storage_entries"))[0].sum);
  const before = await used();
  await write(1, "Why?");
  await change({ type: "mark", path: "a.ts", version: "1" }, { type: "mark", path: "a.ts", version: "2" });
  expect((await used()) - before).toBe(208 + 204);
  const { comments } = await notes();
  const { project } = bench;
  const [{ id }] = await deleteTasks(bench.user.ctx, { project, tasks: [task], isAgreed: true });
  await restoreTasks(bench.user.ctx, { id });
  expect(await notes()).toMatchObject({ comments, marks: [{ path: "a.ts", version: "2" }] });
});

test("a session takes no more comments than its limit, and those it has can still be edited", async () => {
  const { write, agent } = await working();
  await write(1, "One");
  await bench.cloud.sql(
    `INSERT INTO line_comments SELECT gen_random_uuid(), workspace_id, session_id, user_id, path, side, more, NULL, version, text, round
     FROM line_comments, generate_series(2, $2::int) more WHERE session_id = $1`,
    [agent.run.sessionId, LIMITS.lineComments],
  );
  await expect(write(LIMITS.lineComments + 1, "Too many")).rejects.toThrow("500 comments");
  await write(1, "Edited", { was: "One" });
});
