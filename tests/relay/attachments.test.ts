// A real relay fetches what its owner approved, from a server whose stored files are changed behind its back.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { pathsIn, upload, withAttached } from "../support/attachments.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const task = "DEV-1";
const REFUSED = { state: "refused", reason: expect.stringContaining("another file than the") };
const contentsIn = (told: string) => pathsIn(told).map((path) => readFileSync(path, "utf8"));

async function openWork() {
  const team = await openTeam(cloud);
  const { ctx } = team.user;
  const start = await withAttached(ctx, await team.addTask(), { "spec.txt": "Approved" });
  const swap = ({ id }, content: string) =>
    cloud.services.files.put({ workspaceId: ctx.workspaceId, id }, Buffer.from(content));
  return { team, ctx, start, swap, detail: () => getTaskDetail(ctx, task) };
}

test("an attachment that was swapped on the server starts nothing, and the approved one reaches the agent", async () => {
  const { team, start, swap, detail } = await openWork();
  const [file] = start.task.attachments;
  await swap(file, "Swapped!");
  expect(await team.here(start)).toMatchObject(REFUSED);
  expect([team.records(), (await detail()).sessions, team.callsOf("claude")]).toEqual([[], [], []]);

  await swap(file, "Approved");
  const { sessionId } = await team.here(start);
  const agent = await team.as(sessionId);
  const told = await agent.call("start_task", { task });
  expect(contentsIn(told)).toEqual(["Approved"]);
  expect(told, "no way around the computer's check").not.toContain("/api/downloads/");
  expect(contentsIn(await agent.call("get_task", { task }))).toEqual(["Approved"]);
  expect(readdirSync(join(team.paths.files, "incoming"))).toEqual([]);

  await team.here({ type: "delete_session", sessionId });
  await expect.poll(() => existsSync(dirname(pathsIn(told)[0]))).toBe(false);
});

test("an answer's, an edit's and a reply's files are checked too, and a changed copy is fetched again", async () => {
  const { team, ctx, start, swap, detail } = await openWork();
  const { sessionId } = await team.here(start);
  const agent = await team.as(sessionId);
  await agent.call("start_task", { task });

  const asking = agent.call("ask_user", { task, question: "Which?" });
  await expect.poll(async () => (await detail()).sessions[0].questions).toHaveLength(1);
  const [{ id: questionId }] = (await detail()).sessions[0].questions;
  const attachments = [await upload(ctx, "answer.txt", "This one")];
  const answer = { type: "answer", sessionId, questionId, question: "Which?", text: "See", attachments };
  await swap(attachments[0], "That one");
  expect(await team.here(answer)).toMatchObject(REFUSED);
  await swap(attachments[0], "This one");
  await team.here(answer);
  expect(contentsIn(await asking)).toEqual(["This one"]);
  await expect.poll(async () => (await detail()).answerFiles).toEqual(attachments);

  const edited = await withAttached(ctx, start, { "more.txt": "Edited" });
  const revision = { type: "revise_task", project: start.project, sessionId, brief: edited.task };
  await swap(edited.task.attachments[0], "Forged");
  expect(await team.here(revision)).toMatchObject(REFUSED);
  await swap(edited.task.attachments[0], "Edited");
  await team.here(revision);
  const told = await agent.call("start_task", { task });
  expect(contentsIn(told)).toEqual(["Edited"]);

  writeFileSync(pathsIn(told)[0], "Scribble");
  await agent.call("finish_task", { task, summary: "Done." });
  await expect.poll(async () => (await detail()).reports).toHaveLength(1);
  const reply = { kind: "changes", text: "Like this", attachments: [await upload(ctx, "reply.txt", "Bolder")] };
  const [{ id: reportId }] = (await detail()).reports;
  await team.here({ ...start, type: "send_back", sessionId, reportId, task: { ...edited.task, reply } });
  expect(contentsIn(await (await team.as(sessionId)).call("start_task", { task }))).toEqual(["Bolder", "Edited"]);
  expect((await detail()).reports[0].replyAttachments).toEqual(reply.attachments);
});
