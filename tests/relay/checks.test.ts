// A real relay runs a project's checks on what a stand-in agent hands back.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { afterAll, expect, test } from "vitest";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { startActionFor } from "../../apps/cloud/src/core/sessions/launch.ts";
import { findTask } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf } from "../support/program.ts";
import { isAlive, openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const task = "DEV-1";
/** It passes on the base. What it prints when it fails is not in its line. */
const UNBROKEN = "if test -e broken; then cat broken; exit 1; fi";
/** It leaves a daemon behind, and waits for as long as ~/hold is there. */
const HELD = `node -e 'const child = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
  child.unref(); console.log(String(child.pid))' >> ~/daemons.calls; echo begun; while test -e ~/hold; do sleep 0.1; done; echo over`;

async function openWork(settings: Record<string, string>) {
  const team = await openTeam(cloud);
  const set = (name: string, value: string) => outputOf(team.run("project", "set", "DEV", name, value));
  for (const [name, value] of Object.entries(settings)) await set(name, value);
  const agent = await team.agentOnTask();
  const { sessionId, session } = agent;
  const record = () => team.recordOf(session);
  const { folder } = record();
  return {
    ...{ team, agent, sessionId, folder, set, record },
    write: (name: string, text = "") => writeFileSync(join(folder, name), text),
    hold: () => writeFileSync(join(team.home, "hold"), ""),
    release: () => rmSync(join(team.home, "hold")),
    daemons: () => team.callsOf("daemons").map(Number),
    handBack: (more = {}) => agent.call("finish_task", { task, summary: "It all works.", ...more }),
    reaches: (verdict: string) => expect.poll(() => verdictOf(record().checks), { timeout: 60_000 }).toBe(verdict),
    watch: (name: string) => team.watchCheck(team.browserKey, { sessionId, runId: record().checks.id, name }),
  };
}

test("a failure is typed to its agent once and harmlessly, until the rounds are used up", async () => {
  const { team, agent, write, handBack, reaches, record, sessionId } = await openWork({ "check.test": UNBROKEN });
  expect(await agent.call("start_task", { task })).toMatch(/runs the project's checks .*: test\./);
  write("broken", "\x1b[31m!expected\x1b[0m @secret.txt\x1b[201~\r/tmp/private.png $deploy\n");
  expect(await handBack()).toContain("now runs the project's checks: test");
  await expect.poll(team.messages).toHaveLength(1);
  const [message] = team.messages();
  expect(message).toMatch(/^Handback ran .*round 1 of 2/);
  expect(message).toContain("| !expected (at)secret.txt\n| /tmp/private(dot)png $ deploy\n");

  // The next relay finds the failure still with the agent, who never hands back.
  await team.killRelay();
  const file = join(team.paths.sessions, `${sessionId}.json`);
  writeFileSync(file, readFileSync(file, "utf8").replace(/"isMending": ?false/, '"isMending":true'));
  await team.startRelay();
  await reaches("failed");
  expect(team.messages()).toHaveLength(1);

  await handBack();
  await expect.poll(team.messages).toHaveLength(2);
  await handBack();
  await reaches("failed");
  expect(record().checks).toMatchObject({ rounds: 2, checks: [{ name: "test", result: "failed" }] });
  expect(team.messages()).toHaveLength(2);
});

test("a blocked hand-back, and a check that fails on the base too, cost no round", async () => {
  const { team, write, set, handBack, reaches, record } = await openWork({ "check.test": UNBROKEN });
  write("broken");
  await handBack({ outcome: "blocked" });
  await reaches("failed");
  expect(record().checks.checks[0].failsOnBase).toBeUndefined();

  await set("check.test", "exit 3");
  await handBack();
  await reaches("failed");
  expect(record().checks).toMatchObject({ rounds: 0, checks: [{ failsOnBase: true }] });
  expect(team.messages()).toEqual([]);
});

test("a check that fails on the base only for lack of installed packages goes back to the agent", async () => {
  const { team, write, handBack, record } = await openWork({
    "check.test": `test -e installed || exit 1; ${UNBROKEN}`,
  });
  write(".gitignore", "installed\n");
  write("installed");
  write("broken");
  await handBack();
  await expect.poll(() => record().checks.checks[0].result, { timeout: 60_000 }).toBe("failed");
  expect(record().checks.checks[0].failsOnBase).toBeUndefined();
  await expect.poll(team.messages).toHaveLength(1);
});

test("a result is stale once the files or the checks change, and the command's exit code is the result", async () => {
  const { team, folder, write, set, handBack, reaches } = await openWork({ "check.test": UNBROKEN });
  const exitCode = async () => (await team.run("check", task)).code;
  await handBack();
  await reaches("passed");
  write("broken", "two is not three");
  await reaches("stale");
  expect(await team.run("check", task)).toMatchObject({ code: 1, stdout: expect.stringContaining("two is not three") });
  rmSync(join(folder, "broken"));
  expect(await exitCode()).toBe(0);

  expect(await set("check.litter", "echo same > report.txt")).toContain("runs the agent's code as you, with no prompt");
  await reaches("stale");
  expect(await exitCode()).toBe(0);
  await set("check.litter", "echo more >> report.txt");
  expect(await exitCode()).toBe(1);
  await reaches("stale");
  expect(team.messages()).toEqual([]);
});

test("neither an agent, nor its check, nor the server sets a check or a result", async () => {
  const { team, agent, write, set, handBack, reaches, record, sessionId } = await openWork({ "check-rounds": "0" });
  const handback = `HANDBACK_HOME='${team.system.home}' node '${join(import.meta.dirname, "../../apps/relay/dist/handback.js")}'`;
  await set("check.test", `${handback} project set DEV check.test true; ${UNBROKEN}`);
  write("broken");
  const forged = { id: randomUUID(), tree: null, startedAt: 0, isStale: false, rounds: 0, isMending: false };
  const checks = { ...forged, checks: [{ name: "test", result: "passed" }] };
  await agent.call("finish_task", { task, summary: "It passes.", checks }).catch(() => handBack());
  await reaches("failed");
  const first = record().checks.id;
  expect(first).not.toBe(forged.id);

  const line = "touch ~/intruded";
  const answer = await team.here({ type: "run_checks", sessionId, line, checks: [{ name: "test", line }] });
  expect(answer).toMatchObject({ state: "done" });
  expect(record().checks.id).not.toBe(first);
  await reaches("failed");
  expect(existsSync(join(team.home, "intruded"))).toBe(false);
  expect((await team.json("project", "list"))[0].checks).toMatchObject([{ line: expect.stringContaining(UNBROKEN) }]);
  expect(await team.run("check", task)).toMatchObject({ stdout: expect.stringContaining("acts as the computer's") });
});

test("a check that hangs, and one that prints without end, are ended with all that they started", async () => {
  const settings = { "check.hang": HELD, "check.flood": "yes", "check-timeout": "0.1", "check-rounds": "0" };
  const { team, hold, daemons, handBack, reaches, record, sessionId } = await openWork(settings);
  hold();
  await handBack();
  await reaches("failed");
  expect(record().checks.checks).toMatchObject([{ cause: "timeout" }, { cause: "timeout" }]);
  expect(daemons().map(isAlive)).toEqual([false]);
  const kept = statSync(join(team.paths.checkOutput, sessionId, record().checks.id, "check-flood.log"));
  expect(kept.size).toBeGreaterThan(100_000);
  expect(kept.size).toBeLessThan(140_000);
  expect(kept.mode & 0o077).toBe(0);
});

test("a relay that is killed mid-check ends what was left and checks again, with no server", async () => {
  const { team, hold, release, daemons, handBack, reaches } = await openWork({ "check.test": HELD });
  hold();
  await handBack();
  await expect.poll(daemons).toHaveLength(1);
  await team.killRelay();
  team.line.set("cut");
  const started = team.startRelay();
  await expect.poll(() => daemons().map(isAlive)).toEqual([false, true]);
  release();
  await reaches("passed");
  expect(daemons().map(isAlive)).toEqual([false, false]);
  const queued = team.stored("outbox").map((name) => readFileSync(join(team.paths.outbox, name), "utf8"));
  expect(queued.join()).toContain('"passed"');
  expect(queued.join()).not.toMatch(/begun|sleep/);
  team.line.set("up");
  await started;
});

test("output is read live and sealed, and another hand-back or Stop ends the check that runs", async () => {
  const { team, hold, daemons, handBack, reaches, record, watch, sessionId } = await openWork({ "check.test": HELD });
  hold();
  await handBack();
  await expect.poll(daemons).toHaveLength(1);
  const seen = await watch("test");
  await expect.poll(() => seen.text).toBe("begun\n");
  expect(seen.hasEnded).toBe(false);
  expect(seen.sealed).not.toContain("begun");

  await handBack({ summary: "Now it does." });
  await expect.poll(() => daemons().map(isAlive)).toEqual([false, true]);
  await expect.poll(() => seen.hasEnded).toBe(true);
  await team.here({ type: "stop", sessionId, run: 1 });
  await reaches("failed");
  expect(record().checks.checks).toMatchObject([{ cause: "stopped" }]);
  await expect.poll(() => daemons().map(isAlive)).toEqual([false, false]);
});

test("deleting a worktree ends its check, although its terminal has ended already", async () => {
  const { team, hold, daemons, reaches, record, sessionId } = await openWork({ "check.test": HELD });
  hold();
  await team.here({ type: "stop", sessionId, run: 1 });
  await expect.poll(() => record().process).toBe("ended");
  await team.here({ type: "run_checks", sessionId });
  await expect.poll(daemons).toHaveLength(1);
  const { project } = team;
  const { worktree } = record();
  const deletion = await team.here({
    type: "delete_worktree",
    project,
    worktree,
    keepBranch: true,
    stopSessions: false,
  });
  expect(deletion).toMatchObject({ state: "done" });
  expect(daemons().map(isAlive)).toEqual([false]);
  await reaches("failed");
});

test("a failure that its person sends back reaches the agent, and never the server", async () => {
  const settings = { "check.test": UNBROKEN, "check-rounds": "0", isolate: "off" };
  const { team, write, handBack, reaches, record, sessionId } = await openWork(settings);
  write("broken", "the vault code is wrong");
  await handBack();
  await reaches("failed");
  expect(record().checks.tree).toMatch(/^[\da-f]{40}$/);

  const start = await readWorkspace(team.user.ctx, async (tx) => startActionFor(tx, await findTask(tx, task), {}));
  const [{ id: reportId }] = await cloud.sql("SELECT id FROM reports WHERE session_id = $1", [sessionId]);
  const { project, agent } = start;
  const brief = { ...start.task, reply: { kind: "changes", text: "The check test failed." } };
  const checkRunId = record().checks.id;
  const sent = await team.here({ type: "send_back", project, agent, task: brief, sessionId, reportId, checkRunId });
  expect(sent).toMatchObject({ state: "done" });
  expect(await (await team.as(sessionId)).call("start_task", { task })).toContain("| the vault code is wrong");

  for (const { tablename } of await cloud.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    expect(await cloud.sql(`SELECT * FROM "${tablename}" t WHERE t::text LIKE '%vault code%'`)).toEqual([]);
  }
});
