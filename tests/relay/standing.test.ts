// A real relay tells the server where a session's work stands, whoever moves it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { listSessions } from "../../apps/cloud/src/core/sessions/list-sessions.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { messageFolder } from "../../apps/relay/src/messages/message-list.ts";
import { startTestCloud } from "../support/cloud.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

async function atWork() {
  const team = await openTeam(cloud);
  const agent = await team.agentOnTask();
  const work = taskWorktree(team.folder, "DEV-1");
  function commit(folder, text) {
    writeFileSync(join(folder, "README.md"), text);
    team.git("-C", folder, "commit", "--all", "--message", text);
  }
  const handBack = () => agent.call("finish_task", { task: "DEV-1", summary: "Done." });
  const becomes = (work_state, worktree_state = "present") =>
    expect.poll(() => team.row(agent.session)).toMatchObject({ work_state, worktree_state });
  return { ...team, agent, work, commit, handBack, becomes };
}

test("work is followed through a conflict, a push, a squash and later commits, all made with git", async () => {
  const { git, folder, work, commit, handBack, becomes, ...team } = await atWork();
  writeFileSync(join(work, "README.md"), "First");
  await handBack();
  await becomes("unmerged");
  commit(folder, "Other");
  await becomes("conflicting");
  git("reset", "--hard", "HEAD~");
  await becomes("unmerged");

  const remote = makeScratchFolder("remote");
  git("init", "--bare", remote);
  git("remote", "add", "origin", remote);
  commit(work, "First");
  git("push", "origin", "handback/dev-1");
  await becomes("pushed");
  git("merge", "--squash", "handback/dev-1");
  git("commit", "--message=Squashed");
  await becomes("merged");

  // A later change to the same lines is no conflict with work that is in already.
  const checked = () => team.recordOf(team.agent.session).standingDigest;
  const before = checked();
  commit(folder, "Later");
  await expect.poll(checked).not.toBe(before);
  expect(team.recordOf(team.agent.session).standing.workState).toBe("merged");

  commit(work, "Second");
  await becomes("conflicting");
  await team.killRelay();
  git("merge", "--strategy-option=theirs", "--no-edit", "handback/dev-1");
  await team.startRelay();
  await becomes("merged");
});

test("merged work is not merged after a hand edit in its worktree, even one made while the relay was down", async () => {
  const { git, work, commit, handBack, becomes, ...team } = await atWork();
  commit(work, "First");
  await handBack();
  await becomes("unmerged");
  git("merge", "handback/dev-1");
  await becomes("merged");
  await team.killRelay();
  writeFileSync(join(work, "README.md"), "Edited");
  await team.startRelay();
  await becomes("unmerged");
  git("-C", work, "commit", "--all", "--message=Edited");
  git("merge", "handback/dev-1");
  await becomes("merged");
  writeFileSync(join(work, "README.md"), "Edited again");
  await becomes("unmerged");
});

test("what was said after an earlier turn is brought up to date before a hand-back", async () => {
  const { work, agent, handBack, becomes, ...team } = await atWork();
  await team.sendMessage(team.browserKey, agent.sessionId, "Hello");
  await expect.poll(() => messageFolder(team.paths).file(agent.sessionId).read()).toMatchObject([{ state: "read" }]);
  await expect.poll(() => team.recordOf(agent.session).activity).toBe("idle");
  await becomes(null);
  writeFileSync(join(work, "README.md"), "First");
  await handBack();
  expect(await team.row(agent.session)).toMatchObject({ work_state: "unmerged" });
});

test("nothing is claimed of no changes, or of changes that were given up", async () => {
  const { git, folder, work, commit, handBack, becomes } = await atWork();
  await handBack();
  await becomes(null);
  commit(work, "First");
  await becomes("unmerged");
  git("-C", folder, "commit", "--allow-empty", "--message=Other");
  git("-C", work, "reset", "--hard", "main");
  await becomes(null);
});

test("work is followed after its worktree has gone, and again once that is restored", async () => {
  const { git, work, project, here, commit, handBack, becomes, ...team } = await atWork();
  commit(work, "First");
  await handBack();
  await becomes("unmerged");
  const deletion = { type: "delete_worktree", project, worktree: "dev-1", keepBranch: false, stopSessions: true };
  const { result } = await here(deletion);
  await becomes("unmerged", "gone");
  expect((await team.described()).folders[0].repository.deleted).toMatchObject([{ id: result.id, name: "dev-1" }]);
  await here({ type: "restore_worktree", project, deleted: result.id });
  await becomes("unmerged");
  git("worktree", "remove", work);
  await becomes("unmerged", "replaceable");
  git("merge", "handback/dev-1");
  git("branch", "--delete", "handback/dev-1");
  await becomes("merged", "gone");
});

test("an edit that nothing told of is noticed before its worktree is deleted", async () => {
  const { git, work, project, here, commit, handBack, becomes, ...team } = await atWork();
  commit(work, "First");
  await handBack();
  await becomes("unmerged");
  await team.json("stop", "DEV-1");
  await expect.poll(() => team.recordOf(team.agent.session)).toMatchObject({ process: "ended", followUps: [] });
  git("merge", "handback/dev-1");
  await becomes("merged");
  writeFileSync(join(work, "more.txt"), "More");
  await here({ type: "delete_worktree", project, worktree: "dev-1", keepBranch: false, stopSessions: true });
  await becomes("unmerged", "gone");
});

test("tasks in review that conflict with each other say so, until one is merged or canceled", async () => {
  const { git, folder, work, commit, handBack, becomes, ...team } = await atWork();
  commit(work, "First");
  await handBack();
  const handBackWith = async (task, file, text) => {
    const agent = await team.agentOnTask();
    writeFileSync(join(taskWorktree(folder, task), file), text);
    await agent.call("finish_task", { task, summary: "Done." });
  };
  // The same change is no conflict, and what is not committed counts.
  await handBackWith("DEV-2", "README.md", "First");
  await handBackWith("DEV-3", "other.txt", "Other");
  await handBackWith("DEV-4", "README.md", "Fourth");
  const conflicts = async () =>
    Object.fromEntries((await listSessions(team.user.ctx, {})).map((line) => [line.task.key, line.conflictingTasks]));
  await expect
    .poll(conflicts)
    .toEqual({ "DEV-1": ["DEV-4"], "DEV-2": ["DEV-4"], "DEV-3": [], "DEV-4": ["DEV-1", "DEV-2"] });

  await updateTask(team.user.ctx, { task: "DEV-2", status: "canceled", isAgreed: true });
  expect(await conflicts()).toMatchObject({ "DEV-2": [], "DEV-4": ["DEV-1"] });
  git("merge", "handback/dev-1");
  await becomes("merged");
  await expect.poll(conflicts).toMatchObject({ "DEV-1": [], "DEV-4": [] });
});
