// What a worktree takes from the user's own checkout, and what it must not. tests/relay/real-repositories.test.ts has the rest.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { requireService } from "../../../../infra/test-programs.mjs";
import { GIT_CONFIG, LIBRARY, PRELUDE } from "../../../../tests/relay/repository-kinds.ts";
import { makeScratchFolder } from "../../../../tests/support/scratch.ts";
import { findProgram } from "../programs/find-program.ts";
import { loadEnvironment, outsideWorktrees } from "./environment.ts";
import { ProjectWorktrees } from "./project-worktrees.ts";
import { findShortcomings } from "./shortcomings.ts";

const SERVICES = { tags: ["services"] };
/** Leaves the user in a clone that lacks the content of `origin/other`. */
const PARTIAL = `git checkout -qb other; echo theirs > a; commit; git checkout -q main
  cd ..; mv top origin; git clone -q --filter=blob:none "file://$PWD/origin" top; cd top`;

function project(start = "", { programs = [], variables = {} } = {}) {
  const home = makeScratchFolder("checkout");
  const [top, bin] = [join(home, "top"), join(home, "bin")];
  for (const folder of [top, bin]) mkdirSync(folder);
  for (const name of programs) symlinkSync(requireService(name), join(bin, name));
  writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
  writeFileSync(join(home, "trap"), "#!/bin/sh\ntouch ~/ran; exit 1\n", { mode: 0o755 });
  // The real ssh is never run.
  writeFileSync(join(bin, "ssh"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ...variables };
  const sh = (script, cwd = top) =>
    execFileSync("bash", ["-c", PRELUDE + script], { cwd, env, encoding: "utf8", stdio: "pipe" });
  sh(`git init -q; echo a > a; commit; ${start}`);
  const trees = new ProjectWorktrees(top, env, join(home, "data", "names.json"));
  const shortcomings = () => findShortcomings({ folder: top, isolate: "on" }, env);
  return { home, top, env, sh, trees, shortcomings, hasRun: () => existsSync(join(home, "ran")) };
}

test("a partial clone fetches a remote branch's files, by the way that the user's environment gives", async () => {
  const variables = {
    GIT_SSH_COMMAND: `sh -c 'shift $(($# - 1)); eval "$1"' --`,
    GIT_SSH_VARIANT: "simple",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "url.stand-in:/.insteadOf",
    GIT_CONFIG_VALUE_0: "alias:/",
  };
  const { trees, sh } = project(
    `${PARTIAL}; git remote set-url origin "alias:$HOME/origin"; git -C ~/origin config uploadpack.allowAnySHA1InWant true`,
    { variables },
  );
  expect(sh("cat a", (await trees.create({ branch: "origin/other", mode: "track_remote" })).path)).toBe("theirs\n");
});

test.each([
  ["remote.origin.uploadpack ~/trap", /sets remote\.origin\.uploadpack/],
  ['remote.origin.url "ext::$HOME/trap"; git config protocol.ext.allow always', /transport 'ext' not allowed/],
  ["core.sshCommand ~/trap; git remote set-url origin stand-in:x", /sets core\.sshcommand/],
])("a fetch runs no program of the repository's: git config %s", async (setting, reason) => {
  const { trees, hasRun } = project(`${PARTIAL}; git config ${setting}`);
  await expect(trees.create({ branch: "origin/other", mode: "track_remote" })).rejects.toThrow(reason);
  expect(hasRun()).toBe(false);
});

test("a submodule's work stops a deletion until it is elsewhere, and its ignored files come back", async () => {
  const { trees, sh } = project(`${LIBRARY}; commit; git submodule -q update --init --recursive`);
  const { path } = await trees.create({ branch: "a" });
  sh("echo built > lib/out; echo edited > lib/inner/deep", path);
  await expect(trees.delete("a")).rejects.toThrow("lib/inner/deep is uncommitted");
  sh("cd lib/inner; commit; git checkout -q HEAD~; git branch own HEAD@{1}", path);
  const { message } = await trees.delete("a").catch((error) => error);
  expect(message).toContain("commits that are nowhere else");
  sh(message.split("\n").at(-1));
  const { id } = await trees.delete("a");
  const restored = await trees.restore({ id, projectKey: "DEV" });
  expect(sh("cat lib/out lib/inner/deep; git status -s", restored.path)).toBe("built\ndeep\n");
});

test("a submodule's commit that the user has not fetched yet is fetched, and their own checkout stays", async () => {
  const { trees, sh } = project(`${LIBRARY}; commit; (cd ../lib; git checkout -q main; echo two > code; commit)
    git update-index --cacheinfo "160000,$(git -C ../lib rev-parse HEAD),lib"; git commit -qm moved`);
  const { path } = await trees.create({ branch: "a" });
  expect([sh("cat lib/code", path), sh("cat lib/code")]).toEqual(["two\n", "one\n"]);
});

test("a start says so if a submodule's commit cannot be had", async () => {
  const { trees } = project(`${LIBRARY}; commit
    git update-index --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm moved`);
  expect((await trees.forTask({ task: "DEV-1" })).remarks).toEqual([expect.stringMatching(/lib.*submodule update/s)]);
});

test("a secret is saved encrypted, or its worktree stays", SERVICES, async () => {
  const start = "git-crypt init; git-crypt export-key ~/key; echo 'secret filter=git-crypt' > .gitattributes; commit";
  const { trees, sh, hasRun } = project(start, { programs: ["git-crypt"] });
  sh("echo password > secret", (await trees.create({ branch: "a" })).path);
  sh("git-crypt lock");
  await expect(trees.delete("a")).rejects.toThrow("store secret unencrypted");
  sh("git-crypt unlock ~/key; mkdir ~/own; cp ~/trap ~/own/git-crypt");
  sh(`git config filter.git-crypt.clean "\\"$HOME/own/git-crypt\\" clean"`);
  const { saved } = await trees.delete("a");
  expect([sh(`git cat-file blob ${saved.ref}:secret`).slice(0, 10), hasRun()]).toEqual(["\0GITCRYPT\0", false]);
});

test("direnv runs nothing that an agent wrote, and no agent supplies the relay's programs", SERVICES, async () => {
  const start =
    "echo 'source more.sh; PATH_add bin' > .envrc; echo 'export FLAVOUR=mint' > more.sh; commit; direnv allow";
  const { trees, sh, top, env, hasRun, shortcomings } = project(start, { programs: ["direnv"] });
  const { folder } = await trees.create({ branch: "a" });
  const parts = { environments: { forLaunch: async () => env }, settings: { startupScript: () => "" } };
  sh("echo ~/trap | tee -a .envrc more.sh; mkdir bin; cp ~/trap bin/agent-cli", folder);
  const { environment: loaded } = await loadEnvironment(parts, { folder, usersFolder: top });
  const found = [loaded, outsideWorktrees(loaded)].map((each) => findProgram("agent-cli", each));
  expect([loaded.FLAVOUR, ...found]).toEqual(["mint", join(folder, "bin/agent-cli"), undefined]);

  // As when the agent's work has been merged.
  sh("echo ~/trap >> .envrc");
  expect([await loadEnvironment(parts, { folder, usersFolder: top }), hasRun()]).toEqual([
    { environment: env, remarks: [expect.stringContaining("did not load")] },
    false,
  ]);
  sh((await shortcomings())[0].mend);
  expect(await shortcomings()).toEqual([]);
});

test.each([
  [`echo '{ "devDependencies": { "jest": "30" } }' > package.json`, /^Jest.*<rootDir>\/\.claude\/worktrees/s],
  [`echo 'import "vitest/config"; ({ test: { include: ["**/*.spec.ts"] } })' > vitest.config.ts`, /^Vitest/],
  [`echo 'import "vitest/config"; ({ test: { include: ["src/**"] } })' > vitest.config.ts`, null],
  [`echo 'import "vitest/config"; ({ test: { exclude: [".claude/**"] } })' > vitest.config.ts`, null],
  ["printf '[pytest]\\nnorecursedirs = build' > pytest.ini", /^pytest/],
  ["echo '[pytest]' > pytest.ini", null],
  ["git config filter.own.smudge cat", /without the filter own.*config --local --edit/s],
  ["mkdir hooks; touch hooks/pre-commit; git config core.hooksPath hooks", /neither committed nor ignored/],
  ["echo '*.bin filter=lfs' > .gitattributes; commit", /pointers in place of large files/],
  ["git config remote.origin.promisor true; git config core.sshCommand ssh", /core\.sshcommand/],
  ["git config core.sshCommand ssh", null],
])("what a worktree would lack is found after: %s", async (start, expected) => {
  const found = (await project(start).shortcomings()).map(({ message, mend }) => `${message}\n${mend}`);
  expect(found).toEqual(expected ? [expect.stringMatching(expected)] : []);
});
