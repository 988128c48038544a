// What the server makes of a computer's word on where a session's work stands.
import { expect, test } from "vitest";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { closeSession } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { getPlan } from "../../apps/cloud/src/core/tasks/get-plan.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { markTaskDone, updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { replyOffer } from "../../apps/cloud/src/ui/reports/reply-offer.ts";
import { reviewOffer } from "../../apps/cloud/src/ui/review/review-offer.ts";
import { useBench, withoutChange } from "./bench.ts";

const bench = useBench();

async function handedBack(workState, worktreeState = "present") {
  const task = await bench.addTask();
  const agent = await bench.launch(task);
  await agent.call("start_task", { task });
  await agent.call("finish_task", { task, summary: "Done." });
  await bench.link.tell({ type: "standing", ...agent.run, standing: { workState, worktreeState } });
  return { task, agent };
}

test.each([
  ["unmerged", "present", "mergeable", "neither merged nor pushed"],
  ["conflicting", "present", "unmerged", "it conflicts"],
  ["unmerged", "gone", "unmerged", "is gone"],
])(
  "work that is %s in a worktree that is %s is done only once the person agrees",
  async (work, worktree, code, words) => {
    const { ctx } = bench.user;
    for (const markDone of [markTaskDone, updateTask]) {
      const { task } = await handedBack(work, worktree);
      const refusal = await withoutChange(bench.cloud, () =>
        markDone(ctx, { task, status: "done", endsSession: true }).catch((error) => error),
      );
      expect(refusal).toMatchObject({ code, message: expect.stringContaining(words) });
      await markDone(ctx, { task, status: "done", leavesUnmerged: true });
      expect(await bench.states(task)).toEqual(["done", "done"]);
    }
  },
);

test.each(["merged", "pushed", null])(
  "work whose state is %s shows that in its row, and is done at once",
  async (workState) => {
    const { task } = await handedBack(workState);
    const groups = await getPlan(bench.user.ctx, bench.project, { filter: {} });
    expect(groups.flatMap(({ tasks }) => tasks)).toMatchObject([{ key: task, workState }]);
    await markTaskDone(bench.user.ctx, { task });
    expect(await bench.states(task)).toEqual(["done", "done"]);
  },
);

test("work in a worktree is asked about until its computer has said where it stands", async () => {
  const task = await bench.addTask();
  const agent = await bench.launch(task);
  await bench.cloud.sql("UPDATE sessions SET worktree = 'dev' WHERE id = $1", [agent.run.sessionId]);
  await agent.call("start_task", { task });
  await agent.call("finish_task", { task, summary: "Done." });
  await expect(markTaskDone(bench.user.ctx, { task })).rejects.toThrow("has not said yet");
  await bench.link.tell({ type: "standing", ...agent.run, standing: { workState: null, worktreeState: "present" } });
  await markTaskDone(bench.user.ctx, { task });
  expect(await bench.states(task)).toEqual(["done", "done"]);
});

test("nobody is told to mark a closed session finished", async () => {
  const task = await bench.addTask();
  const { run } = await bench.launch(task);
  await bench.link.tell({ type: "standing", ...run, standing: { workState: "unmerged", worktreeState: "present" } });
  await closeSession(bench.user.ctx, { session: run.sessionId });
  await expect(markTaskDone(bench.user.ctx, { task })).rejects.toThrow("start the task again");
});

test("the owner keeps the diff and Merge after a teammate has requested changes", async () => {
  const { ctx } = bench.user;
  const { task, agent } = await handedBack("unmerged");
  await bench.cloud.sql("UPDATE sessions SET state = 'closed', returned_by = 'Mate' WHERE id = $1", [
    agent.run.sessionId,
  ]);
  const detail = await getTaskDetail(ctx, task);
  expect(reviewOffer(detail, detail.sessions[0], await listComputers(ctx), null)).toMatchObject({ computer: {} });
  await expect(markTaskDone(ctx, { task })).rejects.toMatchObject({ code: "mergeable" });
});

test("a new run forgets what was said of the last one's work, and a late word on that is ignored", async () => {
  const { task, agent } = await handedBack("merged");
  await bench.sendBack(agent, { kind: "changes", text: "More" });
  await bench.link.tell({ type: "standing", ...agent.run, standing: { workState: "merged", worktreeState: "gone" } });
  expect((await bench.detail(task)).sessions).toMatchObject([{ workState: null, worktreeState: null }]);
});

test.each([
  ["replaceable", true],
  ["gone", false],
])("with a worktree that is %s, Request changes is offered: %s", async (worktreeState, isOffered) => {
  const detail = await bench.detail((await handedBack("merged", worktreeState)).task);
  expect(replyOffer(detail, detail.sessions[0], bench.user.ctx.actor.userId, []) !== null).toBe(isOffered);
});
