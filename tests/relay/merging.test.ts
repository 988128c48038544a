// Merging through a real relay: who may, where the work goes, what the server is told, and a crash.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { Ledger } from "../../apps/relay/src/policy/ledger.ts";
import { startTestCloud } from "../support/cloud.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const CODE = "const keptFromTheServer = true;\n";

test("a task's work is merged into its own folder once, and the server learns names and counts but no code", async () => {
  const { project, ...team } = await openTeam(cloud);
  const own = makeRepository();
  const detail = (task: string) => getTaskDetail(team.user.ctx, task);
  async function handBack(task: string, folder: string, git: typeof own.git) {
    const agent = await team.as((await team.json("start", task)).session);
    await agent.call("start_task", { task });
    const base = git("rev-parse", "main");
    writeFileSync(join(folder, "code.ts"), CODE);
    git("-C", folder, "add", "code.ts");
    await agent.call("finish_task", { task, summary: "Done." });
    const shown = { base, head: base, tree: git("-C", folder, "write-tree") };
    return { type: "merge", project, sessionId: agent.sessionId, shown, target: "main" } as const;
  }

  await team.addTask();
  await team.json("task-folder", "DEV-1", own.folder);
  const merge = await handBack("DEV-1", taskWorktree(own.folder, "DEV-1"), own.git);
  await expect
    .poll(async () => (await detail("DEV-1")).reports[0].changes)
    .toEqual({
      totals: { files: 1, added: 1, removed: 0 },
      files: [{ path: "code.ts", status: "added", lines: { added: 1, removed: 0 } }],
    });
  expect(await team.order(team.user.ctx, merge)).toMatchObject({ state: "refused", needs: "code" });
  expect(existsSync(join(own.folder, "code.ts"))).toBe(false);
  const { id, state } = await team.order(team.withCode, merge);
  expect([state, readFileSync(join(own.folder, "code.ts"), "utf8")]).toEqual(["done", CODE]);
  expect((await detail("DEV-1")).sessions[0].workState).toBe("merged");
  const merged = own.git("rev-parse", "main");

  // As if the relay had died before it could record the outcome.
  await team.killRelay();
  const ledger = new Ledger(team.paths, console.error);
  ledger.record({ id, expiresAt: ledger.find(id).expiresAt, action: merge, askedBy: { proof: "code" } });
  await team.startRelay();
  await expect.poll(() => ledger.find(id)).toMatchObject({ outcome: { state: "done" } });
  own.git("worktree", "remove", "--force", taskWorktree(own.folder, "DEV-1"));
  expect((await team.here(merge)).reason).toContain("has been removed");
  expect(own.git("rev-parse", "main")).toBe(merged);
  expect((await detail("DEV-1")).sessions[0].history.filter(({ type }) => type === "merged")).toMatchObject([
    { text: `${merged.slice(0, 8)} into main`, by: team.user.ctx.actor.name },
  ]);

  await team.run("project", "set", "DEV", "isolate", "off");
  await team.addTask();
  const inPlace = await handBack("DEV-2", team.folder, team.git);
  // Its commits stay in the diff, which still starts where the session did.
  team.git("commit", "--message=Add code");
  const shown = { ...inPlace.shown, head: team.git("rev-parse", "main") };
  expect((await team.here({ ...inPlace, shown })).reason).toContain("nothing to merge");
  expect((await detail("DEV-2")).reports[0].changes).toBeNull();

  const tables = await cloud.sql(
    "SELECT query_to_xml(format('SELECT * FROM %I', tablename), true, true, '')::text AS rows FROM pg_tables WHERE schemaname = 'public'",
  );
  const kept = JSON.stringify(tables) + readFileSync(team.paths.log, "utf8");
  expect(kept).toContain("code.ts");
  expect(kept).not.toContain("keptFromTheServer");
});
