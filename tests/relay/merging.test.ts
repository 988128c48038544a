// Merging through a real relay: who may, where the work goes, what the server is told, and a crash.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { Ledger } from "../../apps/relay/src/policy/ledger.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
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

async function withWork() {
  const team = await openTeam(cloud, { "a.txt": "a\n", "mine.txt": "mine\n" });
  const agent = await team.agentOnTask();
  const work = taskWorktree(team.folder, "DEV-1");
  writeFileSync(join(work, "a.txt"), "\tnew\x1b]0;title\x07\n");
  await agent.call("finish_task", { task: "DEV-1", summary: "Done." });
  await expect.poll(() => team.recordOf(agent.session).followUps).toEqual([]);
  return { ...team, agent, work };
}

test("the owner reads and merges a task from the terminal, which the agent's text cannot drive", async () => {
  const { git, run, system, agent, ...team } = await withWork();
  const remote = makeScratchFolder("remote");
  git("init", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("checkout", "-b", "experiment");
  const before = git("rev-parse", "main");
  expect(await outputOf(run("diff", "DEV-1"))).toContain("+++ b/a.txt\n@@ -1 +1 @@\n-a\n+\tnew\\u{1b}]0;title\\u{7}");
  await expect(outputOf(run("merge", "DEV-1"))).rejects.toThrow("add: --yes");
  for (const words of [["diff"], ["merge", "--yes"]]) {
    const inSession = system.handback([...words, "DEV-1"], { environment: { HANDBACK_SESSION: agent.session } });
    await expect(outputOf(inSession)).rejects.toThrow("acts as the computer's owner");
  }
  expect(git("rev-parse", "main")).toBe(before);

  const { commit } = await team.json("merge", "dev-1", "--squash", "--message", "--all of it", "--push", "--yes");
  expect(git("--git-dir", remote, "log", "--format=%H %P %s", "-1", "main")).toBe(`${commit} ${before} --all of it`);
  expect(git("rev-parse", "experiment")).toBe(before);
  await expect.poll(() => team.row(agent.session)).toMatchObject({ work_state: "merged" });
});

test("the terminal's diff of many files takes no run of git for each", async () => {
  const { run, work, home } = await withWork();
  for (let index = 0; index < 20; index += 1) writeFileSync(join(work, `new ${index}`), `diff --git ${index}\n`);
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  // The home's git is a link to the system's, which a write would follow.
  const wrapper = join(home, ".local/bin/git");
  const script = `#!/bin/sh\necho "$@" >> "$HOME/runs"\nexec "${real}" "$@"`;
  writeFileSync(`${wrapper}.new`, script, { mode: 0o755 });
  renameSync(`${wrapper}.new`, wrapper);
  expect(await outputOf(run("diff", "DEV-1"))).toContain(
    "+++ b/new 7\n@@ -0,0 +1 @@\n+diff --git 7\ndiff --git a/new 8",
  );
  expect(readFileSync(join(home, "runs"), "utf8").match(/--unified/g)).toHaveLength(1);
});

test("a branch is not updated from its base while an agent is in the middle of a turn", async () => {
  const { git, project, agent, work, here, ...team } = await withWork();
  const base = git("rev-parse", "main");
  git("commit", "--allow-empty", "--message=Later");
  git("-C", work, "add", "a.txt");
  const shown = { base, head: base, tree: git("-C", work, "write-tree") };
  const { sessionId } = agent;
  const update = { type: "update_from_base", project, sessionId, shown, target: "main" } as const;
  await team.sendMessage(team.browserKey, sessionId, "keep working");
  await expect.poll(() => team.recordOf(agent.session).activity).toBe("working");
  expect((await here(update)).reason).toContain("An agent is at work");
  await here({ type: "interrupt", sessionId });
  await expect.poll(() => team.recordOf(agent.session).activity).toBe("idle");
  expect(await here(update)).toMatchObject({ state: "done" });
  expect(git("rev-parse", "handback/dev-1^2")).toBe(git("rev-parse", "main"));
});

test("a relay that is killed at any step of a merge leaves it wholly done or wholly undone", {
  timeout: 300_000,
}, async () => {
  const { git, run, work, folder, agent, home, ...team } = await withWork();
  writeFileSync(join(folder, "mine.txt"), "staged\n");
  git("add", "mine.txt");
  const start = git("rev-parse", "main");
  const look = () =>
    [folder, work].map((at) => git("-C", at, "log", "--format=%s") + git("-C", at, "status", "--short")).join("\n");
  const undone = look();
  const done = undone
    .replace(/^/, "Squash\n")
    .replace(/(mine\.txt\n)(.*) ?M a\.txt$/s, `$1DEV-1: ${team.recordOf(agent.session).brief.title}\n$2`);

  // Steps before the first commit only read. This git runs a script in place of the step whose number is in ~/stop.
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const wrapper = join(home, ".local/bin/git");
  writeFileSync(
    wrapper,
    `#!/bin/sh
[ -e "$HOME/stop" ] && [ -z "$GIT_OBJECT_DIRECTORY" ] || exec "${real}" "$@"
case "$3" in commit-tree | update-ref | merge | read-tree) echo "$3" >> "$HOME/steps" ;; *) exec "${real}" "$@" ;; esac
read -r step script < "$HOME/stop"
[ "$(wc -l < "$HOME/steps")" -eq "$step" ] || exec "${real}" "$@"
rm "$HOME/stop"; GIT="${real}"; eval "$script"; kill -9 $PPID`,
    { mode: 0o755, flag: "wx" },
  );
  async function mergeUntil(step: number, script: string) {
    writeFileSync(join(home, "steps"), "");
    writeFileSync(join(home, "stop"), `${step} ${script}\n`);
    await run("merge", "DEV-1", "--squash", "--message=Squash", "--yes");
  }
  function reset() {
    git("reset", "--soft", start);
    git("checkout", start, "--", "a.txt");
    git("-C", work, "reset", start);
  }
  await mergeUntil(0, "");
  expect(look()).toBe(done);
  const steps = readFileSync(join(home, "steps"), "utf8").trim().split("\n");
  const merge = steps.indexOf("merge") + 1;
  reset();

  const cases = [
    ...steps.map((_, index) => [index + 1, '"$GIT" "$@"', index + 1 >= merge] as const),
    // Git itself is stopped too: after it has written the files and the index, and in the middle of a file.
    [merge, 'shift $(($# - 1)); "$GIT" read-tree -m -u HEAD "$1"', false] as const,
    [merge, 'printf "\\tne" > "$GIT_WORK_TREE/a.txt"', false] as const,
  ];
  const ledger = new Ledger(team.paths, console.error);
  for (const [step, script, isDone] of cases) {
    await mergeUntil(step, `cd "$2"; ${script}`);
    expect(existsSync(join(home, "stop")), "the relay was killed").toBe(false);
    await team.killRelay();
    const job = ledger.sweep(0).find((entry) => "action" in entry);
    // A dead relay's turn in the repository would otherwise last another 20 seconds.
    rmSync(join(folder, ".git/handback.lock"), { recursive: true });
    await team.startRelay();
    await expect.poll(() => ledger.find(job.id)).toMatchObject({ outcome: { state: isDone ? "done" : "failed" } });
    expect(look(), `step ${step}: ${script}`).toBe(isDone ? done : undone);
    if (isDone) reset();
  }
});
