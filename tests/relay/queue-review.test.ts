// A queue on a real relay and a real server, whose person deals with work that did not pass.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { prepareQueue } from "../../apps/cloud/src/core/queue/prepare-queue.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { startTestCloud } from "../support/cloud.ts";
import { taskWorktree } from "../support/repository.ts";
import { FOR_QUEUE } from "./stand-in-queue.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("merged work frees its dependents by itself, and work that is only marked done takes one more approval", async () => {
  const team = await openTeam(cloud);
  const { ctx } = team.user;
  for (const waits_for of [[], ["DEV-1"], [], ["DEV-3"]]) await team.addTask({ waits_for });
  const words = async () => {
    const [row] = await cloud.sql("SELECT state FROM queues WHERE computer_id = $1", [team.computerId]);
    return row?.state.entries.map((entry) => entry.reason?.type ?? entry.state).join(" ");
  };
  const live = (task: string) => team.records().find(({ brief, process }) => brief.key === task && process === "live");

  async function approve(...tasks: string[]) {
    const { workspaceId, entries } = await prepareQueue(ctx, { tasks });
    expect(await team.here({ type: "queue", workspaceId, entries, hours: 24 })).toMatchObject({ state: "done" });
  }

  async function expectWorkOf(prerequisite: string, task: string) {
    await expect.poll(() => live(task), FOR_QUEUE).toBeDefined();
    expect(existsSync(join(taskWorktree(team.folder, task), prerequisite))).toBe(true);
  }

  await approve("DEV-1", "DEV-2", "DEV-3", "DEV-4");
  for (const task of ["DEV-1", "DEV-3"]) {
    await expect.poll(() => live(task), FOR_QUEUE).toBeDefined();
    const agent = await team.as(live(task).sessionId);
    await agent.call("start_task", { task });
    writeFileSync(join(taskWorktree(team.folder, task), task), task);
    await agent.call("finish_task", { task, summary: "Half of it.", outcome: "partial" });
  }
  await expect.poll(words, FOR_QUEUE).toBe("partial prerequisites partial prerequisites");

  await team.json("merge", "DEV-1", "--yes");
  for (const task of ["DEV-1", "DEV-3"]) await markTaskDone(ctx, { task, leavesUnmerged: true });
  await expectWorkOf("DEV-1", "DEV-2");
  await expect.poll(words, FOR_QUEUE).toMatch(/^dropped \w+ dropped unproven$/);
  await approve("DEV-4");
  await expectWorkOf("DEV-3", "DEV-4");
}, 180_000);
