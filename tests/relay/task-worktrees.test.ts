// Where a task runs: its worktree, what that begins with, and the settings that change it.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startTestCloud } from "../support/cloud.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("a task gets its worktree only once its launch is allowed, with the project's copy and setup", async () => {
  const { folder, git, ...team } = await openTeam(cloud, { ".gitignore": ".env\n*.log\n", "package-lock.json": "{}" });
  writeFileSync(join(folder, ".env"), "SECRET=1");
  const added = await team.json("project", "add", folder);
  expect(added.suggested).toEqual({ copy: [".env"], setup: "npm ci" });
  expect(await team.json("project", "list")).toMatchObject([{ isolate: "on", copy: [], setup: "" }]);
  expect((await team.run("project", "set", "dev", "copy", "../secrets")).stderr).toContain("must stay inside");
  await team.run("project", "set", "dev", "copy", ".env");
  await team.run("project", "set", "DEV", "setup", 'echo ran >> setup.log; test -e "$HOME/mended"');

  const worktree = taskWorktree(folder, "DEV-1");
  await team.order(team.withCode, await team.addTask());
  await team.nextRequest();
  expect([existsSync(worktree), git("branch", "--list", "handback/*")]).toEqual([false, ""]);
  await team.answer("allow");
  const { sessionId } = team.records()[0];
  await expect.poll(() => team.row(sessionId)).toMatchObject({ state: "failed", worktree: "dev-1", folder: worktree });
  expect((await team.row(sessionId)).note).toContain("setup command exited with code 1");
  expect(team.callsOf("claude")).toEqual([]);
  expect(readFileSync(join(worktree, ".env"), "utf8")).toBe("SECRET=1");
  expect([git("-C", worktree, "branch", "--show-current"), git("status", "--short")]).toEqual(["handback/dev-1", ""]);

  // A setup runs until it has worked, and then no more.
  writeFileSync(join(team.home, "mended"), "");
  const agent = await team.as((await team.json("start", "DEV-1")).session);
  expect(await agent.call("start_task", { task: "DEV-1" })).toContain("You are in a git worktree");
  await expect.poll(() => team.callsOf("claude")).toHaveLength(1);
  await team.json("stop", "DEV-1");
  expect(await team.json("start", "DEV-1")).toMatchObject({ folder: worktree });
  await expect.poll(() => team.callsOf("claude")).toHaveLength(2);
  expect(readFileSync(join(worktree, "setup.log"), "utf8")).toBe("ran\nran\n");
});

test("a task begins with its dependencies' branches, and a conflict among them leaves no session", async () => {
  const { folder, git, ...team } = await openTeam(cloud);
  for (const task of ["DEV-1", "DEV-2"]) {
    await team.addTask();
    const agent = await team.as((await team.json("start", task)).session);
    const worktree = taskWorktree(folder, task);
    writeFileSync(join(worktree, "README.md"), task);
    git("-C", worktree, "commit", "--all", "--message", task);
    await agent.call("start_task", { task });
    await agent.call("finish_task", { task, summary: "Done." });
  }
  expect(await team.here(await team.addTask({ waits_for: ["DEV-1"] }))).toMatchObject({ state: "done" });
  expect(readFileSync(join(taskWorktree(folder, "DEV-3"), "README.md"), "utf8")).toBe("DEV-1");

  const { state, reason } = await team.here(await team.addTask({ waits_for: ["DEV-1", "DEV-2"] }));
  expect([state, reason]).toEqual(["failed", expect.stringContaining("they conflict in README.md")]);
  expect(await team.user.agent.call("list_sessions", { task: "DEV-4" })).toBe("No session matches.");
  expect(existsSync(taskWorktree(folder, "DEV-4"))).toBe(false);
});

test("a task runs in its own folder or, with isolate off, its project's, and never in another", async () => {
  const { folder, ...team } = await openTeam(cloud);
  await Promise.all([team.addTask(), team.addTask(), team.addTask()]);
  const own = makeScratchFolder();
  await team.json("task-folder", "dev-1", own);
  rmSync(own, { recursive: true });
  expect((await team.run("start", "DEV-1")).stderr).toMatch(/does not exist.*\n.* task-folder DEV-1\n/);
  mkdirSync(own);
  expect(await team.json("start", "DEV-1")).toMatchObject({ folder: own });
  await team.json("stop", "DEV-1");
  await team.json("task-folder", "DEV-1");

  await team.set("agents.claude.command", "no-such-program");
  expect((await team.run("start", "DEV-1")).stderr).toContain("was not found");
  expect((await team.run("new")).stderr).toContain("was not found");
  expect([existsSync(taskWorktree(folder, "DEV-1")), team.records().length]).toEqual([false, 1]);
  await team.set("agents.claude.command", "");

  const git = join(team.home, ".local/bin/git");
  writeFileSync(git, '#!/bin/sh\necho "git version 2.34.1"\n', { mode: 0o755 });
  expect((await team.run("start", "DEV-1")).stderr).toContain("need git 2.38 or later, and this is git 2.34.1");
  expect((await team.run("doctor")).stdout).toContain("need git 2.38 or later");
  await team.run("project", "set", "DEV", "isolate", "OFF");
  expect(await team.json("start", "DEV-1")).toMatchObject({ folder });
});
