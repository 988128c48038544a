import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ProjectWorktrees } from "./project-worktrees.ts";

/** In `sh`, `put FILE TEXT` commits a file. The repository has the remote `origin`. */
function project(line = "true") {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "bases-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const top = join(home, "shop");
  mkdirSync(top);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const put = 'put() { echo "$2" > "$1"; git add "$1"; git commit -qm "$1 $2"; }';
  const sh = (script, cwd = top) =>
    execSync(`set -e; ${put}; ${script}`, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  const open = (folder = top, notes = "names") =>
    new ProjectWorktrees(folder, env, join(home, "data", `${notes}.json`));
  sh(`git config --global user.name Owner; git config --global user.email owner@example.com
    git init -qb main; put a 0; git init -q --bare ../remote; git remote add origin ~/remote; git push -qu origin main
    ${line}`);
  const trees = open();
  const start = async (task, request = {}) => {
    const found = await trees.forTask({ task, ...request });
    return { ...found, sh: (script) => sh(script, found.worktree.path), files: sh("echo *", found.worktree.path) };
  };
  return { home, top, sh, open, trees, start };
}

test("a task begins at its own base, else the project's, else the branch checked out, and keeps it", async () => {
  const { sh, start } = project("git branch release/2.5; put b 1; git switch -qc trial; put c 1; git tag main");
  const setting = { defaultBase: "main" };
  expect(await start("DEV-1", { base: "release/2.5", ...setting })).toMatchObject({ files: "a" });
  expect(await start("DEV-2", setting)).toMatchObject({ files: "a b", origin: { base: "main" } });
  expect(await start("DEV-3")).toMatchObject({ files: "a b c", origin: { base: "trial" } });
  sh("git worktree remove .claude/worktrees/dev-1; git switch -q --detach");
  const detached = await start("DEV-4");
  expect([detached.origin.base, detached.remarks]).toEqual([undefined, [expect.stringContaining("has no base")]]);
  expect((await start("DEV-1", setting)).origin).toMatchObject({
    base: "release/2.5",
    start: sh("git rev-parse main~2"),
  });
});

test("a base that only the remote has becomes a local branch, and any other name is refused", async () => {
  const { sh, start } = project("git push -q origin main:release; git tag v1");
  for (const base of ["main~1", "main@{u}", "--all", "HEAD", "refs/heads/main", sh("git rev-parse HEAD")]) {
    await expect(start("DEV-1", { base })).rejects.toThrow("cannot be a branch's name");
  }
  await expect(start("DEV-1", { base: "v1" })).rejects.toThrow("no branch v1");
  await expect(start("DEV-1", { base: "origin/main" })).rejects.toThrow("Give main as the base");
  expect(sh("git branch")).toBe("* main");
  await start("DEV-1", { base: "release" });
  expect(sh("git rev-parse --abbrev-ref release@{upstream}")).toBe("origin/release");
});

test("a base's lag is told, and a start from its upstream leaves the base where it is", async () => {
  const { sh, start, trees } = project(
    "git branch alone; put b 1; put c 1; git push -q; git reset -q --hard @~2; put d 1",
  );
  expect(await trees.bases(await trees.branches(), "main")).toEqual([
    { name: "main", lag: { upstream: "origin/main", behind: 2, ahead: 1 } },
    { name: "alone" },
  ]);
  expect(await start("DEV-1", { fromUpstream: true })).toMatchObject({ files: "a b c", origin: { base: "main" } });
  expect(sh("echo *")).toBe("a d");
  await expect(start("DEV-2", { base: "alone", fromUpstream: true })).rejects.toThrow("alone has no upstream");
});

test("a changed base remakes an untouched worktree, takes over work that fits it, and refuses other work", async () => {
  const { start } = project("git branch old; put b 1");
  await start("DEV-1");
  await expect(start("DEV-1", { base: "old", isInUse: () => true })).rejects.toThrow("begun from main");
  const remade = await start("DEV-1", { base: "old" });
  expect(remade).toMatchObject({ files: "a", worktree: { name: "dev-1" } });
  remade.sh("touch draft");
  expect(await start("DEV-1", { base: "main" })).toMatchObject({ files: "a draft" });
  expect((await start("DEV-1")).origin.base).toBe("main");
  (await start("DEV-2")).sh("put c 1");
  await expect(start("DEV-2", { base: "old" })).rejects.toThrow("commits that old lacks");
});

test.each([
  ["merged", "git merge -q --no-edit handback/dev-1"],
  ["squashed", "git merge -q --squash handback/dev-1; git commit -qm Squashed"],
  ["rebased", "git cherry-pick main..handback/dev-1"],
  [
    "squashed on a branch",
    "git switch -qc side @~; git merge --squash handback/dev-1; git commit -m S; git switch main; git merge side",
  ],
  [
    "squashed over a conflict",
    "put a 9; git merge --squash handback/dev-1 || true; echo 10 > a; git commit -qa --no-edit",
  ],
])("work that was %s and changed since is not merged into a dependent again", async (_how, land) => {
  const { sh, start } = project();
  (await start("DEV-1")).sh("put a 1; put scratch 1");
  sh(`put b 1; ${land}; git rm -q scratch; put a 2`);
  const { origin } = await start("DEV-2", { dependencies: ["DEV-1"] });
  expect(origin).toEqual({ base: "main", start: sh("git rev-parse main"), prerequisites: [] });
});

test("landed work does not return through a prerequisite that was built on it", async () => {
  const { sh, start } = project();
  (await start("DEV-1")).sh("put a 1; put scratch 1");
  (await start("DEV-2", { dependencies: ["DEV-1"] })).sh("put b 1");
  sh("git merge -q --squash handback/dev-1; git commit -qm Squashed; git rm -q scratch; put a 2");
  const third = await start("DEV-3", { dependencies: ["DEV-2"] });
  expect([third.files, third.sh("cat a")]).toEqual(["a b", "2"]);
  sh("git cherry-pick handback/dev-2; put b 2");
  expect((await start("DEV-4", { dependencies: ["DEV-2"] })).origin.prerequisites).toEqual([]);
});

test("a start says that it lacks what a prerequisite left uncommitted", async () => {
  const { start } = project();
  const first = await start("DEV-1");
  const dependencies = ["DEV-1"];
  first.sh("echo 1 > new");
  expect((await start("DEV-2", { dependencies })).remarks).toEqual([expect.stringContaining("DEV-1 left uncommitted")]);
  first.sh("git add new; git commit -qm New");
  expect((await start("DEV-3", { dependencies })).remarks).toEqual([]);
});

test("a landing that was recorded counts, though the history no longer shows it", async () => {
  const { sh, start } = project();
  (await start("DEV-1")).sh("put a 1");
  sh("put a 2");
  const [tree, at] = sh("git rev-parse handback/dev-1^{tree} main").split("\n");
  await expect(start("DEV-2", { dependencies: ["DEV-1"] })).rejects.toThrow("they conflict in a");
  expect((await start("DEV-2", { dependencies: ["DEV-1"], landings: [{ tree, at }] })).origin.start).toBe(at);
});

test("a deletion counts the commits that the base lacks, and a restored worktree keeps its base", async () => {
  const { sh, start, trees } = project("git branch old; put b 1");
  const { worktree, origin } = await start("DEV-1", { base: "old" });
  sh("put fix 1", worktree.path);
  sh("git merge -q --no-edit handback/dev-1");
  expect((await trees.inspect("dev-1")).unmerged.names).toEqual(["fix 1"]);
  const { id } = await trees.delete("dev-1");
  await start("DEV-2");
  await trees.restore({ id, projectKey: "DEV" });
  expect(await trees.originAt(worktree.path)).toEqual(origin);
});

test("a backport does not get the newer branch through its prerequisite", async () => {
  const { start } = project("git branch old; put b 1; git branch feature");
  (await start("DEV-1")).sh("put fix 1");
  const dependencies = ["DEV-1"];
  const remarks = [expect.stringContaining("DEV-1 was left out")];
  expect(await start("DEV-2", { base: "old", dependencies })).toMatchObject({ files: "a", remarks });
  expect(await start("DEV-3", { base: "feature", dependencies })).toMatchObject({ files: "a b fix" });
});

test.each([
  "git branch handback",
  "git branch handback/dev-1/x",
  "git branch Handback/other",
  "git branch handback/DEV-1",
  "git push -q origin main:handback",
])("a task gets a branch, and passes its work on, after `%s`", async (line) => {
  const { start } = project(line);
  const first = await start("DEV-1");
  expect(first.worktree.branch).toBe("handback-tasks/dev-1");
  first.sh("put b 1; git push -q origin HEAD");
  expect(await start("DEV-1")).toMatchObject({ isNew: false });
  expect(await start("DEV-2", { dependencies: ["DEV-1"] })).toMatchObject({ files: "a b" });
});

test("a worktree that moved with its project is repaired, and one that cannot be is not replaced", async () => {
  const { home, top, sh, start, open } = project();
  (await start("DEV-1")).sh("touch staged loose; git add staged");
  (await start("DEV-2")).sh("rm .git");
  const moved = join(home, "store");
  renameSync(top, moved);
  const { worktree, isNew } = await open(moved).forTask({ task: "DEV-1", lostWorktree: "dev-1" });
  expect([isNew, sh("git status --short", worktree.path)]).toEqual([false, "A  staged\n?? loose"]);
  await expect(open(moved).forTask({ task: "DEV-2" })).rejects.toThrow("has lost its link to git");
  expect(existsSync(join(moved, ".claude/worktrees/dev-2-2"))).toBe(false);
});

test("a project that reuses a key in a clone gets none of the earlier project's work, which it leaves whole", async () => {
  const { sh, start, open, top } = project();
  const earlier = { projectId: "aaaaaaaa-1" };
  const first = await start("DEV-1", earlier);
  first.sh("put old 1; touch draft");
  (await start("DEV-2", earlier)).sh("put older 1");
  // This branch has no mark, like one that release 0.1.0 made.
  (await start("DEV-3")).sh("put oldest 1");

  const later = {
    projectId: "bbbbbbbb-1",
    lastProjectOf: (task) => (task === "DEV-3" ? earlier.projectId : undefined),
  };
  const startLater = (task, more = {}) => open(top, "later").forTask({ task, ...later, ...more });
  await expect(startLater("DEV-1", { isInUse: () => true })).rejects.toThrow("Stop that session first");
  const { worktree, remarks } = await startLater("DEV-1", { dependencies: ["DEV-2", "DEV-3"] });
  expect([worktree.branch, sh("echo *", worktree.path)]).toEqual(["handback/dev-1", "a"]);
  expect(remarks[0]).toContain("That branch is now handback/dev-1.of-aaaaaaaa.");
  sh("put new 1", worktree.path);
  expect(await startLater("DEV-1")).toMatchObject({ isNew: false, remarks: [] });

  // An import keeps the first 8 digits of the id.
  const back = await start("DEV-1", { projectId: "aaaaaaaa-2" });
  expect(back).toMatchObject({
    files: "a draft old",
    worktree: { branch: "handback/dev-1", path: first.worktree.path },
  });
  expect(sh("git show handback/dev-1.of-bbbbbbbb:new")).toBe("1");
});
