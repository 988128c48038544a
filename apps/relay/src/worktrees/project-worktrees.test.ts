import { execFile, execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { suggestPreparation } from "./copy.ts";
import { ensureWorktreeId, readWorktreeId } from "./identity.ts";
import { BEING_MADE } from "./list.ts";
import { folderName } from "./names.ts";
import { ProjectWorktrees } from "./project-worktrees.ts";

const COMMIT = "git add -A && git -c user.name=Owner -c user.email=owner@example.com commit -qm work";

function project(start = `git init -qb main; mkdir app; echo a > app/a; echo '.env*' > .gitignore; ${COMMIT}`) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "worktrees-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const top = join(home, "it's here");
  mkdirSync(top);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const sh = (line, cwd = top) => execSync(line, { cwd, env, encoding: "utf8", stdio: "pipe" });
  const open = (folder = top) => new ProjectWorktrees(folder, env, join(home, "data", "names.json"));
  sh(start);
  return { home, top, env, sh, open, trees: open() };
}
const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });

test("a folder without a repository or a commit has only default", async () => {
  for (const start of ["true", "git init -q"]) {
    const { trees } = project(start);
    expect(await trees.list()).toMatchObject([{ name: "default" }]);
    expect(await trees.forTask({ task: "DEV-1" })).toBeNull();
    await refused(trees.create({ branch: "a" }), "refused");
  }
});

test("the list follows changes made by hand", async () => {
  const { trees, sh, open, home } = project();
  await trees.create({ branch: "a" });
  await trees.rename("a", "Mine");
  expect(sh("git status -s")).toBe("");
  sh(
    "git worktree move .claude/worktrees/a ../moved; git worktree lock ../moved; git worktree add .claude/worktrees/cli; rm -r .claude/worktrees/cli",
  );
  expect(await trees.list()).toMatchObject([
    { name: "default" },
    { name: "Mine", managed: true, locked: true },
    { hidden: true, health: "missing" },
  ]);
  expect((await open(join(home, "moved")).list())[0]).toMatchObject({ name: "default", branch: "a" });
  await refused(trees.rename("cli", "mine"), "conflict");
  for (const name of ["Mine", "default"]) await refused(trees.delete(name), "refused");
});

test("refusals create nothing", async () => {
  const { trees, sh, top } = project();
  for (const branch of ["", "-f", "@{-1}", "main~1", "../a", "HEAD"])
    await refused(trees.create({ branch }), "invalid_input");
  for (const name of [" ", "../a", "Default"]) await refused(trees.create({ branch: "a", name }), "invalid_input");
  await refused(trees.create({ branch: "MAIN" }), "conflict");
  await refused(trees.create({ branch: "main", mode: "existing_local" }), "conflict");
  await refused(trees.create({ branch: "a", mode: "existing_local" }), "not_found");
  expect(existsSync(join(top, ".claude"))).toBe(false);
  sh("ln -s .. .claude");
  await refused(trees.create({ branch: "a" }), "refused");
  expect(sh("git branch")).toBe("* main\n");
});

test("one racer gets a remote branch, and the watcher hears of it", async () => {
  const { trees, sh, open } = project();
  sh("git remote add origin ../none; git update-ref refs/remotes/origin/a HEAD");
  const heard = new Promise((resolve) =>
    trees.watch(() => resolve(true)).then((stop) => onTestFinished(() => stop?.())),
  );
  const results = await Promise.allSettled(
    [1, 2, 3].map(() => open().create({ branch: "origin/a", mode: "track_remote" })),
  );
  expect(results.map((result) => (result.status === "rejected" ? result.reason.code : "won")).sort()).toEqual([
    "conflict",
    "conflict",
    "won",
  ]);
  expect(sh("git config branch.a.remote")).toBe("origin\n");
  await heard;
});

test("a task merges its dependencies, gets its copies and keeps its branch", async () => {
  const { sh, open, top, env } = project();
  for (const [task, file] of [
    [1, "x"],
    [2, "y"],
    [3, "x"],
  ])
    sh(`git checkout -qb handback/dev-${task}; echo ${task} > ${file}; ${COMMIT}; git checkout -q main`);
  sh("echo key > app/.env; chmod 600 app/.env; ln -s .env app/.env.link; touch package-lock.json");
  expect(await suggestPreparation(top, env)).toMatchObject({ copy: ["app/.env", "app/.env.link"], setup: "npm ci" });
  const trees = open(join(top, "app"));
  await expect(trees.forTask({ task: "DEV-4", dependencies: ["DEV-1", "DEV-3"] })).rejects.toThrow(
    /dev-3.*dev-1.*in x/,
  );
  expect(sh("git branch")).not.toContain("dev-4");
  const made = await trees.forTask({ task: "DEV-4", dependencies: ["DEV-1", "DEV-2", "DEV-9"], copy: [".env*"] });
  expect(sh("cat ../x ../y .env; ls -lA", made?.worktree.folder)).toMatch(
    /^1\n2\nkey\ntotal.*\n-rw-------.*\.env\n.* a\n$/,
  );
  const at = (branch) => sh(`git rev-parse handback/${branch}`).trim();
  const prerequisites = ["DEV-1", "DEV-2"].map((task) => ({ task, commit: at(task.toLowerCase()) }));
  const origin = { base: "main", start: at("dev-4"), prerequisites };
  expect(await trees.originAt(made.worktree.folder)).toEqual(origin);
  expect(await trees.forTask({ task: "DEV-4" })).toMatchObject({ isNew: false, origin });
  sh("rm -r .claude");
  expect(await trees.forTask({ task: "DEV-4" })).toMatchObject({ isNew: true, origin });
  expect(sh("cat ../y", made?.worktree.folder)).toBe("2\n");
});

test.each(["true", "git checkout -q --detach", "git config core.autocrlf true"])(
  "deleted work comes back with the line given, after `%s`",
  async (first) => {
    const { trees, sh, top } = project();
    const { path } = await trees.create({ branch: "a" });
    sh(`${first}; echo 1 > b; ${COMMIT}; echo 2 > b; git add b; echo 3 > b; echo 4 > new; touch .env`, path);
    const state = "git status -s; git rev-parse HEAD; git show :b; cat b new | tr -d '\\r'";
    const before = sh(state, path);
    expect(Object.values(await trees.inspect("a")).map(({ names }) => names)).toEqual([
      ["b"],
      ["b"],
      ["new"],
      [".env"],
      [],
      ["work"],
    ]);
    const { saved } = await trees.delete("a");
    expect(existsSync(path)).toBe(false);
    sh(`git gc -q --prune=now; ${saved?.restore}`);
    expect(sh(`cd .claude/worktrees/restored/*; ${state}`, top)).toBe(before);
  },
);

test("a nested repository stops a deletion, even an ignored one", async () => {
  const { trees, sh } = project();
  const { path } = await trees.create({ branch: "a" });
  sh("git init -q .env-tool", path);
  await refused(trees.delete("a"), "refused");
  sh("rm -rf .env-tool", path);
  expect(await trees.delete("a", { keepBranch: true })).toMatchObject({ saved: null, deletedBranch: null });
  await trees.create({ branch: "a", mode: "existing_local" });
  expect(await trees.delete("a")).toMatchObject({ deletedBranch: "a" });
});

test("no program that the repository names is run", async () => {
  const { trees, sh, home } = project();
  sh(`git checkout -qb handback/dev-1; echo 1 > app/a; ${COMMIT}; git checkout -q main; echo 2 > app/a; ${COMMIT}`);
  sh("printf '#!/bin/sh\\ntouch ~/ran\\n' > ~/run; chmod +x ~/run; echo '* filter=x merge=x' > .git/info/attributes");
  for (const hook of ["post-checkout", "reference-transaction", "post-index-change"]) sh(`cp ~/run .git/hooks/${hook}`);
  for (const key of ["core.fsmonitor", "filter.x.clean", "filter.x.smudge", "merge.x.driver"])
    sh(`git config ${key} ~/run`);
  await refused(trees.forTask({ task: "DEV-2", dependencies: ["DEV-1"] }), "conflict");
  sh("echo 3 > app/a", (await trees.create({ branch: "a" })).path);
  await trees.delete("a");
  expect(existsSync(join(home, "ran"))).toBe(false);
});

test("any name gives one plain path segment", () => {
  const isPlain = (name) => /^[a-z0-9_][a-z0-9_-]{0,59}$/.test(folderName(name));
  fc.assert(fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" })), isPlain), { seed: 5, numRuns: 1000 });
});

test("of several processes racing for a branch, one wins", async () => {
  const { trees, home, top, env } = project();
  const outfile = join(home, "worktrees.cjs");
  buildSync({
    entryPoints: [join(import.meta.dirname, "project-worktrees.ts")],
    bundle: true,
    platform: "node",
    outfile,
  });
  const script = `const [, code, top, names] = process.argv;
    new (require(code).ProjectWorktrees)(top, process.env, names).create({ branch: "a" })
      .then(() => "won", (error) => error.code).then(console.log)`;
  const race = () =>
    promisify(execFile)(process.execPath, ["-e", script, outfile, top, join(home, "data", "names.json")], { env });
  const results = await Promise.all([race(), race(), race()]);
  expect(results.map(({ stdout }) => stdout.trim()).sort()).toEqual(["conflict", "conflict", "won"]);
  expect(await trees.list()).toHaveLength(2);
});

test("edits that git was told to overlook are saved, in a worktree made by hand too", async () => {
  const { trees, sh } = project();
  sh("git worktree add ../own; cd ../own; git update-index --assume-unchanged app/a; echo mine > app/a");
  expect(sh(`git show ${(await trees.delete("own")).saved?.ref}:app/a`)).toBe("mine\n");
});

test("what was staged in a task's missing folder is saved", async () => {
  const { trees, sh } = project();
  sh("echo 1 > b; git add b", (await trees.forTask({ task: "DEV-1" }))?.worktree.path);
  sh("rm -r .claude");
  expect(sh(`git show ${(await trees.forTask({ task: "DEV-1" }))?.saved?.ref}:b`)).toBe("1\n");
});

test("a submodule's history stops a deletion, even when it is not checked out", async () => {
  const { trees, sh, top } = project();
  const { path } = await trees.create({ branch: "a" });
  sh(
    `git -c protocol.file.allow=always submodule add "${top}" part; cd part; touch own; ${COMMIT}; cd ..; ${COMMIT}; git submodule deinit -f part`,
    path,
  );
  await expect(trees.delete("a")).rejects.toThrow(/submodules/);
});

test("a branch that is also checked out elsewhere stays", async () => {
  const { trees, sh } = project();
  sh("git worktree add -f ../twin main");
  expect(await trees.delete("twin")).toMatchObject({ deletedBranch: null });
  expect(sh("git branch")).toBe("* main\n");
});

test("a checkout that fails takes its worktree and branch back", async () => {
  const { trees, sh } = project();
  sh(
    "git config --global filter.x.smudge false; git config --global filter.x.required true; echo '* filter=x' > .git/info/attributes",
  );
  await refused(trees.create({ branch: "a" }), "refused");
  expect(sh("git branch; ls .claude/worktrees")).toBe("* main\n");
});

test("another project's worktree is not found, and its branch stays taken", async () => {
  const { trees, top, env, home } = project();
  await trees.forTask({ task: "DEV-1" });
  const other = new ProjectWorktrees(top, env, join(home, "other.json"), () => [join(home, "data", "names.json")]);
  expect(await other.list()).toMatchObject([{ name: "default" }]);
  await refused(other.named("dev-1"), "not_found");
  await refused(other.rename("dev-1", "mine"), "not_found");
  await refused(other.delete("dev-1"), "not_found");
  await refused(other.forTask({ task: "DEV-1" }), "conflict");
});

test("a worktree that a crash left half made is not listed, and a retry makes it whole", async () => {
  const { trees, sh } = project();
  sh("echo key > .env");
  for (const branch of ["a", "handback/dev-1"])
    sh(`git worktree add --no-checkout --lock --reason '${BEING_MADE}' -b ${branch} .claude/worktrees/${branch}`);
  expect(await trees.list()).toHaveLength(1);
  const made = [];
  const preparation = { copy: [".env"], onMade: (folder) => made.push(folder) };
  await trees.create({ branch: "a", ...preparation });
  await trees.forTask({ task: "DEV-1", ...preparation });
  expect(made.map((folder) => sh("cat app/a .env; git status -s", folder))).toEqual(["a\nkey\n", "a\nkey\n"]);
  expect((await trees.list()).map(({ locked }) => locked)).toEqual([false, false, false]);
});

test("tasks' branch names are kept for tasks, and deleted work is not taken up from nothing", async () => {
  const { trees, sh } = project();
  for (const branch of ["handback", "Handback/dev-1"]) await refused(trees.create({ branch }), "invalid_input");
  sh("echo 1 > b", (await trees.forTask({ task: "DEV-1" }))?.worktree.path);
  const { id } = await trees.delete("dev-1");
  await expect(trees.forTask({ task: "DEV-1", lostWorktree: "dev-1" })).rejects.toThrow(`${id}. You can start`);
  expect(sh("git branch")).toBe("* main\n");
});

test("a worktree's id outlasts a rename, but not its link to git", async () => {
  const { trees, env, sh } = project();
  const { folder } = await trees.create({ branch: "a" });
  const id = await ensureWorktreeId(folder, env);
  await trees.rename("a", "b");
  expect([id.length, await readWorktreeId(folder, env)]).toEqual([36, id]);
  sh("rm -r ../../../.git/worktrees", folder);
  expect(await readWorktreeId(folder, env)).toBeUndefined();
  sh("rm .git", folder);
  expect(await readWorktreeId(folder, env)).toBeUndefined();
});
