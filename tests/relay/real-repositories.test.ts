// Takes each kind of repository through start, diff, Push, Merge and deletion, on one real relay.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { requireService } from "../../infra/test-programs.mjs";
import { startTestCloud } from "../support/cloud.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { GIT_CONFIG, KINDS, PRELUDE } from "./repository-kinds.ts";
import { openWorkbench } from "./workbench.ts";

/** In the CLI's place: it does the row's work, in the environment that the relay gave it. */
const AGENT = `case "$*" in *--mcp-config*) ;; *) exit 0 ;; esac
bash ~/work.sh > ~/output 2>&1; echo "ended with $?" >> ~/output; mv ~/output ~/worked; exec sleep 600`;

describe("a task is started, read, pushed, merged and deleted", { tags: ["services"] }, () => {
  let cloud;
  let bench;
  let browserKey;
  let closeBench;
  beforeAll(async () => {
    cloud = await startTestCloud();
    const variables = { GIT_CONFIG_NOSYSTEM: "1" };
    bench = await openWorkbench(cloud, { program: AGENT, variables, whenDone: (close) => (closeBench = close) });
    writeFileSync(join(bench.home, ".gitconfig"), GIT_CONFIG);
    for (const name of ["git-lfs", "git-crypt", "direnv"]) {
      symlinkSync(requireService(name), join(bench.home, ".local/bin", name));
    }
  });
  afterAll(async () => {
    await closeBench?.();
    await cloud?.close();
  });

  async function order(action) {
    browserKey ??= await bench.linkBrowser();
    const outcome = await bench.order(bench.user.ctx, action, browserKey);
    expect(outcome).toMatchObject({ state: "done", reason: null });
    return outcome.result;
  }
  /** What the Start dialog shows. */
  async function toldToServer(id: string) {
    const [{ description }] = await cloud.sql("SELECT description FROM computers WHERE id = $1", [bench.computerId]);
    return description.folders.find(({ projectId }) => projectId === id)?.shortcomings ?? [];
  }
  const matching = (patterns: RegExp[] = []) => patterns.map((pattern) => expect.stringMatching(pattern));

  test.for(KINDS.map((kind, index) => [kind.name, kind, `KIND${index}`] as const))("in %s", async ([, kind, key]) => {
    const place = makeScratchFolder("kind");
    const [task, name] = [`${key}-1`, `${key.toLowerCase()}-1`];
    const env = { ...bench.system.environment, REMOTE: join(place, "remote.git"), BRANCH: `handback/${name}` };
    const sh = (script = "", cwd = place) =>
      execFileSync("bash", ["-c", PRELUDE + script], { cwd, env, encoding: "utf8", stdio: "pipe" });
    sh(`git init -q --bare ${kind.init ?? ""} "$REMOTE"; git init -q ${kind.init ?? ""} seed; cd seed
      echo a > a; mkdir app; echo b > app/b
      ${kind.seed ?? ""}
      commit; git push -q "file://$REMOTE" main; cd ..
      ${kind.clone ?? `git clone -q "file://$REMOTE" checkout`}`);
    const top = realpathSync(join(place, "checkout"));
    sh(kind.prepare, top);

    const added = await bench.json("project", "add", join(top, kind.folder ?? ""), "--key", key, "--name", key);
    expect(added.shortcomings.map(({ message, mend }) => `${message}\n${mend}`)).toEqual(matching(kind.shortcomings));
    await expect.poll(() => toldToServer(added.id)).toEqual(added.shortcomings);

    const [worktree, worked] = [join(top, ".claude/worktrees", name), join(bench.home, "worked")];
    rmSync(worked, { force: true });
    writeFileSync(
      join(bench.home, "work.sh"),
      `${PRELUDE}is '${join(worktree, kind.folder ?? "")}' pwd; cd '${worktree}'; git status; is '' git status -s
      echo edited >> a; ${kind.work ?? ""}`,
    );
    const start = await bench.addTask({ project: key });
    expect(start.task.key).toBe(task);
    const { project } = start;
    await order(start);
    await expect.poll(() => existsSync(worked)).toBe(true);
    expect(readFileSync(worked, "utf8")).toMatch(/ended with 0\n$/);
    const { sessionId } = readRecords(relayPaths(bench.system.home), console.error).find(
      ({ brief }) => brief.key === task,
    );

    const diff = await bench.readDiff(browserKey, sessionId);
    const files = Object.entries({ a: "+edited", ...kind.files });
    expect(diff.patches).toEqual(
      Object.fromEntries(files.map(([path, part]) => [path, expect.stringContaining(part)])),
    );
    expect(diff).toMatchObject({ caveats: matching(kind.caveats), mergeObstacle: null });

    const { branch, remote } = diff.pushRoute;
    const work = { project, sessionId, shown: diff.shown, target: "main" };
    const { commit } = await order({ type: "push", ...work, branch, remote, title: "Greet", body: "" });
    await order({ type: "merge", ...work, shown: { ...diff.shown, head: commit } });
    const trees = sh(`git rev-parse main^{tree}; git -C "$REMOTE" rev-parse "$BRANCH^{tree}"`, top);
    expect(trees).toBe(`${diff.shown.tree}\n`.repeat(2));

    const deletion = await order({
      type: "delete_worktree",
      project,
      worktree: name,
      keepBranch: false,
      stopSessions: true,
    });
    expect([deletion.saved, deletion.deletedBranch, existsSync(worktree)]).toEqual([null, branch, false]);
    sh(`(${kind.after ?? "true"}); is '' git status -s; grep -q edited a; git fsck --no-dangling`, top);
    // Otherwise the relay would go on reading every earlier row's repository.
    await bench.run("project", "remove", key);
  });
});
