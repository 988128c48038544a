// A task's base and prerequisites, from the task's fields and the command to a real relay's worktree and back.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

async function openProject() {
  const team = await openTeam(cloud);
  const remote = makeScratchFolder("remote");
  team.git("init", "--bare", remote);
  team.git("remote", "add", "origin", remote);
  function commit(folder, file) {
    writeFileSync(join(folder, file), file);
    team.git("-C", folder, "add", file);
    team.git("-C", folder, "commit", "--message", file);
  }
  const has = (task, file) => existsSync(join(taskWorktree(team.folder, task), file));
  return { ...team, remote, commit, has };
}

test("the base comes from the command, the task or the project, and work is judged against it", async () => {
  const { folder, git, commit, has, ...team } = await openProject();
  git("branch", "release/2.5");
  commit(folder, "pushed");
  git("push", "--set-upstream", "origin", "main");
  git("reset", "--hard", "HEAD~");
  git("switch", "--create", "trial");
  await expect(team.addTask({ base: "main~1" })).rejects.toThrow("base must be a branch's name");
  expect((await team.run("project", "set", "DEV", "base", "a..b")).stderr).toContain("must be a branch's name");
  await team.run("project", "set", "DEV", "base", "main");

  const { sessionId } = await team.here(await team.addTask({ base: "release/2.5" }));
  expect(await team.row(sessionId)).toMatchObject({ base: "release/2.5" });
  const agent = await team.as(sessionId);
  commit(taskWorktree(folder, "DEV-1"), "fix");
  await agent.call("start_task", { task: "DEV-1" });
  await agent.call("finish_task", { task: "DEV-1", summary: "Done." });
  await expect.poll(() => team.row(sessionId)).toMatchObject({ work_state: "unmerged" });
  git("branch", "--force", "release/2.5", "handback/dev-1");
  await expect.poll(() => team.recordOf(sessionId).seenWork?.mergedAt?.branch).toBe("release/2.5");

  await Promise.all([team.addTask(), team.addTask(), team.addTask()]);
  expect((await team.run("start", "DEV-2")).stderr).toContain("main is 1 commit behind origin/main");
  expect(await team.json("start", "DEV-3", "--from-upstream")).toMatchObject({ base: "main" });
  expect([has("DEV-2", "pushed"), has("DEV-3", "pushed")]).toEqual([false, true]);
  expect((await team.run("start", "DEV-4", "--base", "nowhere")).stderr).toContain("has no branch nowhere");
  await team.run("project", "set", "DEV", "isolate", "off");
  expect((await team.run("start", "DEV-4")).stderr).toContain("cannot start from its base main");
  expect(await team.json("start", "DEV-4", "--base", "trial")).toMatchObject({ folder });
});

test("work on another computer is fetched if it was pushed, and otherwise holds the start up", async () => {
  const { folder, git, remote, commit, has, ...team } = await openProject();
  await team.addTask();
  await cloud.sql(
    `INSERT INTO sessions (id, short_id, workspace_id, project_id, task_id, user_id, state, worktree, work_state, computer_name, created_at, changed_at)
     SELECT gen_random_uuid(), 'abcdef12', workspace_id, project_id, id, $2, 'finished', 'dev-1', 'unmerged', 'desktop', now(), now()
     FROM tasks WHERE project_id = $1`,
    [team.project.id, team.user.ctx.actor.userId],
  );
  for (const _ of [2, 3]) await team.addTask({ waits_for: ["DEV-1"] });
  await expect(team.user.agent.call("start_session", { task: "DEV-2" })).rejects.toThrow("lies unmerged on desktop");
  expect((await team.run("start", "DEV-2")).stderr).toContain("no remote has its branch. Nothing was started.");
  expect(has("DEV-2", "README.md")).toBe(false);
  expect((await team.run("start", "DEV-2", "--allow-missing")).stderr).toContain("has none of its work");

  const other = makeScratchFolder("clone");
  git("clone", "--config=user.name=Owner", "--config=user.email=owner@example.com", folder, other);
  commit(other, "theirs");
  git("-C", other, "push", remote, "HEAD:refs/heads/handback/dev-1");
  await team.json("start", "DEV-3");
  expect(has("DEV-3", "theirs")).toBe(true);
});

test.each([
  ["DEV-1", "DEV-2"],
  ["DEV-2", "DEV-1"],
])("a task builds on work that was handed back uncommitted, and %s can be merged before %s", async (first, second) => {
  const { folder, git, ...team } = await openProject();
  const [one, two] = ["DEV-1", "DEV-2"].map((task) => taskWorktree(folder, task));
  const agent = await team.agentOnTask();
  git("-C", one, "switch", "--create", "its-own-idea");
  writeFileSync(join(one, "shared"), "one\n");
  writeFileSync(join(one, "first"), "first\n");
  await agent.call("finish_task", { task: "DEV-1", summary: "Done." });
  await team.addTask({ waits_for: ["DEV-1"] });
  const dependent = await team.as((await team.json("start", "DEV-2")).session);
  expect(readFileSync(join(two, "shared"), "utf8")).toBe("one\n");
  await dependent.call("start_task", { task: "DEV-2" });
  writeFileSync(join(two, "shared"), "two\n");
  await dependent.call("finish_task", { task: "DEV-2", summary: "Done." });
  const diffOf = (task) => outputOf(team.run("diff", task));
  expect((await diffOf("DEV-1")).match(/^[+-]\w+/gm)).toEqual(["+first", "+one"]);
  expect((await diffOf("DEV-2")).match(/^[+-]\w+/gm)).toEqual(["-one", "+two"]);

  await team.json("merge", first, "--squash", "--yes");
  if (second === "DEV-2") await team.json("merge", second, "--yes");
  else expect((await team.run("merge", second, "--yes")).stderr).toContain("nothing to merge");
  expect(git("show", "main:first", "main:shared")).toBe("first\ntwo");
});

test("a prerequisite's files are not committed under its agent, and a commit that fails holds the start up", async () => {
  const { folder, git, has, ...team } = await openProject();
  const agent = await team.agentOnTask();
  writeFileSync(join(taskWorktree(folder, "DEV-1"), "half"), "Half");
  for (const _ of [2, 3]) await team.addTask({ waits_for: ["DEV-1"] });
  expect((await team.run("start", "DEV-2")).stderr).toContain("lacks what DEV-1 left uncommitted");
  await agent.call("finish_task", { task: "DEV-1", summary: "Done." });
  writeFileSync(join(folder, ".git/worktrees/dev-1/MERGE_HEAD"), git("rev-parse", "main"));
  expect((await team.run("start", "DEV-3")).stderr).toMatch(/Nothing was started.*in the middle of a merge/);
  expect([has("DEV-2", "half"), has("DEV-3", "README.md")]).toEqual([false, false]);
  expect(git("rev-parse", "handback/dev-1")).toBe(git("rev-parse", "main"));
});

test("a session resumes in its own worktree after the project's folder was renamed", async () => {
  const { folder, git, ...team } = await openProject();
  git("branch", "handback");
  const { session } = await team.agentOnTask();
  writeFileSync(join(taskWorktree(folder, "DEV-1"), "draft"), "Uncommitted");
  await team.json("stop", "DEV-1");
  const moved = join(makeScratchFolder(), "renamed");
  renameSync(folder, moved);
  onTestFinished(() => renameSync(moved, folder));
  expect((await team.run("diff", "DEV-1")).stderr).toContain("project add --key DEV");
  await team.json("project", "add", moved, "--key", "DEV");
  const worktree = taskWorktree(moved, "DEV-1");
  await expect.poll(() => team.recordOf(session).folder).toBe(worktree);
  expect(await team.json("resume", session)).toMatchObject({ folder: worktree, base: "main" });
  expect(existsSync(join(worktree, "draft"))).toBe(true);

  renameSync(join(moved, ".git/refs/heads/handback-tasks"), join(moved, ".git/refs/heads/Handback-Tasks"));
  expect((await team.run("doctor")).stdout).toContain("stand in the way of handback/dev-1");
});
