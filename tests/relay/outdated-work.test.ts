// A real relay marks the work that was built on a task which is sent back, and brings that task's new work in.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { afterAll, expect, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("one order brings a prerequisite's new work through a chain and checks it again, and a conflict changes nothing", async () => {
  const { project, git, here, ...team } = await openTeam(cloud);
  await outputOf(team.run("project", "set", "DEV", "check.test", "true"));
  const patiently = (read) => expect.poll(read, { timeout: 60_000 });
  const detail = (task) => getTaskDetail(team.user.ctx, task);
  const sessionOf = async (task) => (await detail(task)).sessions[0];
  const folderOf = (task) => taskWorktree(team.folder, task);
  const read = (task, file) => readFileSync(join(folderOf(task), file), "utf8");
  const marks = (task, ...expected) =>
    patiently(async () => (await sessionOf(task)).outdated.map((each) => `${each.task} ${each.state}`)).toEqual(
      expected,
    );
  const hasPassed = (task) => patiently(async () => verdictOf((await sessionOf(task)).checks)).toBe("passed");
  const bringIn = async (task) =>
    here({ type: "update_from_prerequisites", project, sessionId: (await sessionOf(task)).id });
  const ownFiles = async (task) =>
    Object.keys((await team.readDiff(team.browserKey, (await sessionOf(task)).id)).patches);
  async function work(task, files, afterwards = () => {}) {
    const agent = await team.as((await sessionOf(task)).id);
    await agent.call("start_task", { task });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folderOf(task), name), text);
    afterwards();
    await agent.call("finish_task", { task, summary: "Done." });
    await hasPassed(task);
  }
  async function start(files, ...waitsFor) {
    const { task } = await team.addTask({ waits_for: waitsFor });
    await team.json("start", task.key);
    await work(task.key, files);
    return task;
  }
  async function sendBack(task) {
    const { sessions, reports } = await detail(task.key);
    const reply = { kind: "changes", text: "Again" };
    const back = { type: "send_back", project, agent: "claude", sessionId: sessions[0].id, reportId: reports[0].id };
    expect(await here({ ...back, task: { ...task, reply } })).toMatchObject({ state: "done" });
  }

  const first = await start({ first: "One" });
  await start({ second: "Two" }, "DEV-1");
  await start({ third: "Three" }, "DEV-2");
  await sendBack(first);
  await marks("DEV-3", "DEV-1 changing");

  // It rewrites the commit that the others were built on, and leaves more uncommitted.
  await work("DEV-1", { first: "Uno" }, () => {
    git("-C", folderOf("DEV-1"), "commit", "--all", "--amend", "--no-edit");
    writeFileSync(join(folderOf("DEV-1"), "extra"), "More");
  });
  await marks("DEV-2", "DEV-1 changed");
  await marks("DEV-3", "DEV-1 changed");
  expect((await detail("DEV-1")).outdatedDependents).toEqual(["DEV-2", "DEV-3"]);
  const checkedBefore = (await sessionOf("DEV-3")).checks.id;
  const order = { type: "update_from_prerequisites", project, sessionId: (await sessionOf("DEV-1")).id } as const;
  expect(await team.order(team.user.ctx, order)).toMatchObject({ state: "refused" });
  expect(await bringIn("DEV-1")).toMatchObject({ state: "done", reason: null });
  await patiently(async () => (await sessionOf("DEV-3")).checks.id).not.toBe(checkedBefore);
  for (const [task, own] of [
    ["DEV-2", "second"],
    ["DEV-3", "third"],
  ]) {
    await marks(task);
    await hasPassed(task);
    expect([read(task, "first"), read(task, "extra")]).toEqual(["Uno", "More"]);
    expect(await ownFiles(task)).toEqual([own]);
  }

  await sendBack(first);
  await work("DEV-1", { third: "Tres" });
  await marks("DEV-3", "DEV-1 changed");
  const head = git("rev-parse", "handback/dev-3");
  expect((await bringIn("DEV-1")).reason).toMatch(
    /^DEV-3 still lacks new work.*conflicts with handback\/dev-2 in third/,
  );
  expect([read("DEV-2", "third"), read("DEV-3", "third")]).toEqual(["Tres", "Three"]);
  expect(git("rev-parse", "handback/dev-3")).toBe(head);
  await marks("DEV-3", "DEV-2 changed", "DEV-1 changed");

  git("-C", folderOf("DEV-3"), "merge", "--strategy-option=ours", "--no-edit", "handback/dev-2");
  await marks("DEV-3");
  expect(await ownFiles("DEV-3")).toEqual(["third"]);
}, 300_000);
