import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeInspection } from "@handback/protocol/worktrees/wording";
import { expect, onTestFinished, test, vi } from "vitest";
import { expireIgnoredFiles } from "./deleted.ts";
import { ensureWorktreeId, readWorktreeId } from "./identity.ts";
import { ProjectWorktrees } from "./project-worktrees.ts";
import { reviewRefsOf } from "./review-refs.ts";

const COMMIT = "git add -A && git -c user.name=Owner -c user.email=owner@example.com commit -qm work";
const DAY = 24 * 60 * 60_000;

function scratch(parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, "deleted-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function project(data = scratch()) {
  const top = join(scratch(), "project");
  mkdirSync(top);
  const env = { PATH: process.env.PATH, HOME: data, GIT_CONFIG_NOSYSTEM: "1" };
  const sh = (line, cwd = top) => execSync(line, { cwd, env, encoding: "latin1", stdio: "pipe" });
  sh(
    `git init -qb main; mkdir app; echo a > app/a; printf '.env*\\nnotes/\\nnode_modules\\ndist/' > .gitignore; ${COMMIT}`,
  );
  const open = (name) => new ProjectWorktrees(top, env, join(data, name));
  const trees = open("names.json");
  const { path } = (await trees.forTask({ task: "DEV-1" })).worktree;
  const restore = (id, more = {}) => trees.restore({ id, projectKey: "DEV", ...more });
  return { data, env, sh, open, trees, path, restore };
}

test("the refs of a worktree's reviews go with it, and another's stay", async () => {
  const { env, sh, trees, path } = await project();
  const other = (await trees.forTask({ task: "DEV-2" })).worktree.path;
  const refOf = async (folder) => `${reviewRefsOf(await ensureWorktreeId(folder, env), "session")}latest`;
  for (const folder of [path, other]) sh(`git update-ref ${await refOf(folder)} HEAD`);
  await trees.delete("dev-1");
  expect(sh("git for-each-ref --format='%(refname)' refs/handback").trim()).toBe(await refOf(other));
});

// On Linux, /dev/shm is another file system than the repository's.
test.each([tmpdir(), "/dev/shm"].filter(existsSync))("a worktree comes back whole, kept under %s", async (parent) => {
  const { data, env, sh, trees, path, restore } = await project(scratch(parent));
  sh(`echo 1 > b; ${COMMIT}; echo 2 > b; git add b; echo 3 > b; echo 4 > new; rm app/a`, path);
  sh(
    "echo hush > app/.env; chmod 600 app/.env; mkdir -p notes/empty; echo idea > notes/$(printf 'caf\\351') || echo idea > notes/cafe",
    path,
  );
  sh(
    "ln -s ../nowhere notes/broken; ln -s ../../../app node_modules; echo soon > .env.next; git add -fN .env.next",
    path,
  );
  const state = `git branch --show-current; git rev-parse HEAD; git show :b; git status -s -- b new app
    find . -type d | sort; find . -type f -perm 600; find . -type l -exec readlink {} + | sort; grep -ra . . --exclude=.git | sort`;
  const [before, identity] = [sh(state, path), await ensureWorktreeId(path, env)];
  await trees.rename("dev-1", "Mine");

  const { id } = await trees.delete("Mine");
  expect(existsSync(path)).toBe(false);
  expect(sh("git cat-file --batch-all-objects --batch")).not.toContain("hush");
  expect(sh("ls -ld deleted", data)).toMatch(/^drwx------/);
  expect(await trees.deleted()).toMatchObject([
    { id, name: "Mine", hasWork: true, filesKeptUntil: expect.any(Number) },
  ]);
  sh("git gc -q --prune=now");
  const onMade = vi.fn();
  expect(await restore(id, { onMade })).toMatchObject({ name: "Mine", path });
  expect([sh(state, path), await readWorktreeId(path, env)]).toEqual([before, identity]);
  expect(onMade).not.toHaveBeenCalled();
  expect([await trees.deleted(), sh("ls deleted", data)]).toEqual([[], ""]);
  await expect(restore(id)).rejects.toMatchObject({ code: "not_found" });
});

test("only large packages and build output go, and they are named beforehand", async () => {
  const { sh, trees, path, restore } = await project();
  sh("mkdir notes dist app/node_modules; echo built > dist/small", path);
  for (const file of ["notes/data", "app/node_modules/big"]) sh(`dd if=/dev/null of=${file} bs=1048576 seek=51`, path);
  expect(describeInspection(await trees.inspect("dev-1"))).toMatch(
    /kept .* 30 days.*\n2 ignored paths: dist\/, notes\/\n\n.*over 50 MB.*\n1 folder: app\/node_modules\/$/,
  );
  const onMade = vi.fn();
  await restore((await trees.delete("dev-1")).id, { onMade });
  expect(sh("ls app dist notes", path)).toBe("app:\na\n\ndist:\nsmall\n\nnotes:\ndata\n");
  expect(onMade).toHaveBeenCalledWith(path);
});

test("nothing is deleted if the ignored files cannot be kept", async () => {
  const { data, sh, trees, path } = await project();
  sh("echo hush > .env; echo 1 > b", path);
  sh("touch deleted", data);
  await expect(trees.delete("dev-1")).rejects.toThrow("Nothing was deleted");
  expect(sh("cat .env b; git branch --show-current; git for-each-ref refs/handback", path)).toBe(
    "hush\n1\nhandback/dev-1\n",
  );
});

test("a restored worktree leaves alone the one that has taken its name, folder and branch", async () => {
  const { sh, trees, path, restore } = await project();
  sh("echo old > .env; echo old > b", path);
  const { id } = await trees.delete("dev-1");
  await trees.forTask({ task: "DEV-1" });
  sh("echo new > .env; echo new > b", path);
  const restored = await restore(id);
  expect(restored).toMatchObject({ name: "dev-1-2", branch: `restored-${id}` });
  expect([sh("cat .env b", restored.path), sh("cat .env b", path)]).toEqual(["old\nold\n", "new\nnew\n"]);
});

test("a restore that fails makes nothing and loses nothing", async () => {
  const { data, sh, trees, path, restore } = await project();
  sh("echo hush > .env", path);
  const { id } = await trees.delete("dev-1");
  sh(`echo in the way > deleted/${id}/.gitignore`, data);
  await expect(restore(id)).rejects.toThrow("was not restored");
  expect(sh("git branch; ls .claude/worktrees")).toBe("* main\n");
  sh(`rm deleted/${id}/.gitignore`, data);
  expect(sh("cat .env", (await restore(id)).path)).toBe("hush\n");
});

test("ignored files go after 30 days, and saved work stays", async () => {
  const { data, sh, trees, path, open } = await project();
  sh("echo hush > .env; echo 1 > b", path);
  sh("echo hush > .env", (await trees.create({ branch: "clean" })).path);
  for (const name of ["dev-1", "clean"]) await trees.delete(name);
  expect(await open("another-project.json").deleted()).toEqual([]);
  await expireIgnoredFiles(data, Date.now() + 29 * DAY);
  expect(sh("cat deleted/*/.env", data)).toBe("hush\nhush\n");
  await expireIgnoredFiles(data, Date.now() + 30 * DAY);
  expect(sh("find . -name .env", data)).toBe("");
  expect(await trees.deleted()).toMatchObject([{ name: "dev-1", hasWork: true, filesKeptUntil: null }]);
});

test("work that release 0.1.0 saved is listed, and comes back on its task's branch", async () => {
  const { sh, trees, path, restore } = await project();
  const commit = "git -c user.name=Handback -c user.email=handback@localhost commit -q --allow-empty -m";
  sh(`${commit} 'Staged in dev-1'; echo 1 > b; git add b; ${commit} 'Uncommitted in dev-1'`, path);
  sh("git update-ref refs/handback/saved/dev-1-0a1b2c3d HEAD", path);
  sh("git worktree remove dev-1; git branch -D handback/dev-1");
  expect(await trees.deleted()).toMatchObject([{ id: "dev-1-0a1b2c3d", name: "dev-1", filesKeptUntil: null }]);
  await restore("dev-1-0a1b2c3d");
  expect(sh("git status -sb; cat b", path)).toBe("## handback/dev-1\n?? b\n1\n");
});
