/**
 * A worktree's submodules. Each is a repository of its own, copied from the one in the user's checkout. It cannot be a
 * worktree of that one, since `git submodule update` in it would then repoint the user's `core.worktree`.
 */

import { existsSync } from "node:fs";
import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { quoted } from "@handback/protocol/shell-word";
import { checkOut } from "./check-out.ts";
import { staysInside } from "./copy.ts";
import { FETCH_MILLISECONDS, type Git } from "./git.ts";
import { copyHooks } from "./hooks.ts";
import { copyPaths } from "./ignored-files.ts";

/** Git never changes a file in these folders, so hard links will do. */
const LINKED = ["objects", "lfs/objects"];
const COPIED = ["HEAD", "config", "refs", "packed-refs", "reftable", "shallow", "hooks", "info", "git-crypt"];

export interface Submodule {
  /** From the top of the outermost checkout. */
  path: string;
  /** What the index of the repository around it points to. */
  commit: string;
  /** Unguarded. Undefined if the submodule is not checked out. */
  git: Git | undefined;
}

/** `git` is unguarded, and works at the top of a checkout. */
export function submoduleGit(git: Git, path: string): Git | undefined {
  const folder = join(git.folder, path);
  return staysInside(git.folder, path) && existsSync(join(folder, ".git")) ? git.inWorktree(folder) : undefined;
}

async function listOwn(git: Git): Promise<Submodule[]> {
  return (await git.fields("ls-files", "-z", "--stage")).flatMap((line) => {
    const [, commit, path] = /^160000 (\w+) [02]\t(.*)$/s.exec(line) ?? [];
    return commit && path ? { path, commit, git: submoduleGit(git, path) } : [];
  });
}

/** With the submodules of submodules, and any repository that was committed by mistake. */
export async function listSubmodules(git: Git): Promise<Submodule[]> {
  const all: Submodule[] = [];
  for (const own of await listOwn(git)) {
    const inner = own.git ? await listSubmodules(own.git) : [];
    all.push(own, ...inner.map((each) => ({ ...each, path: `${own.path}/${each.path}` })));
  }
  return all;
}

export async function hasCommit(git: Git | undefined, commit: string): Promise<boolean> {
  return (await git?.attempt("cat-file", "-e", `${commit}^{commit}`))?.status === 0;
}

/** By path. A name becomes a folder, so one that leads elsewhere is left out. */
async function readNames(git: Git): Promise<Map<string, string>> {
  if (!existsSync(join(git.folder, ".gitmodules"))) return new Map();
  const { output } = await git.attempt("config", "--file", ".gitmodules", "--list", "-z");
  const entries = output.split("\0").map((entry) => /^submodule\.(.+)\.path\n(.*)$/.exec(entry) ?? []);
  return new Map(
    entries.flatMap(([, name, path]) => (name && path && !name.split(/[/\\]/).includes("..") ? [[path, name]] : [])),
  );
}

async function copyRepository(source: Git, gitFolder: string, folder: string): Promise<void> {
  const from = await source.run("rev-parse", "--path-format=absolute", "--git-common-dir");
  const present = (names: string[]): string[] => names.filter((name) => existsSync(join(from, name)));
  await mkdir(gitFolder, { recursive: true });
  await copyPaths(from, gitFolder, present(LINKED));
  for (const name of present(COPIED)) await cp(join(from, name), join(gitFolder, name), { recursive: true });
  const path = (start: string, end: string): string => relative(start, end).replaceAll(sep, "/");
  await source.run("config", "--file", join(gitFolder, "config"), "core.worktree", path(gitFolder, folder));
  await writeFile(join(folder, ".git"), `gitdir: ${path(folder, gitFolder)}\n`);
}

/** The caller looks at what has arrived. */
async function fetchFrom(unguarded: Git, remote: string, wanted: string[]): Promise<void> {
  const args = ["fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head", "--", remote, ...wanted];
  await (await unguarded.guarded()).attemptBytes(args, "", FETCH_MILLISECONDS).catch(() => undefined);
}

/** It tries the network only for a commit that the user's copy lacks, as after a pull without `git submodule update`. */
async function obtain(source: Git, commit: string): Promise<boolean> {
  if (await hasCommit(source, commit)) return true;
  for (const wanted of [[], [commit]]) {
    await fetchFrom(source, "origin", wanted);
    if (await hasCommit(source, commit)) return true;
  }
  return false;
}

/** Fills those that the user has checked out. The others stay empty, as they are for the user. */
export async function fillSubmodules(users: Git, worktree: Git): Promise<void> {
  const names = await readNames(worktree);
  if (names.size === 0) return;
  const modules = join(await worktree.gitFolder(), "modules");
  for (const { path, commit, git: filled } of await listOwn(worktree)) {
    const [name, source, folder] = [names.get(path), submoduleGit(users, path), join(worktree.folder, path)];
    // A sparse checkout may leave its folder out.
    if (filled || !name || !source || !existsSync(folder) || !staysInside(worktree.folder, path)) continue;
    if (existsSync(join(modules, name)) || !(await obtain(source, commit))) continue;
    await copyRepository(source, join(modules, name), folder);
    const git = worktree.inWorktree(folder);
    await (await git.guarded()).run("update-ref", "--no-deref", "HEAD", commit);
    await checkOut(git);
    await copyHooks(source, folder);
    await fillSubmodules(source, git);
  }
}

/** The paths of those that have a folder but are not checked out. */
export async function listEmpty(git: Git): Promise<string[]> {
  if ((await readNames(git)).size === 0) return [];
  const empty = (await listSubmodules(git)).filter((each) => !each.git).map(({ path }) => path);
  return empty.filter((path) => existsSync(join(git.folder, path)));
}

export function fillingLine({ folder }: Git): string {
  return `git -C ${quoted(folder)} submodule update --init --recursive`;
}

/** Remarks on those that are empty in a worktree although they are not in the user's checkout. */
export async function describeUnfilled(users: Git, worktree: Git): Promise<string[]> {
  const empty = await listEmpty(worktree);
  const emptyThere = empty.length > 0 ? await listEmpty(users) : [];
  const first = empty.find((path) => !emptyThere.includes(path));
  if (!first) return [];
  return [
    `The submodule ${first} is empty, since your folder lacks its commit. To fill it, run:\n${fillingLine(worktree)}`,
  ];
}

/**
 * After a worktree's branch has moved on from the commit `from`: moves each submodule that was where `from` points,
 * and fills new ones. Otherwise the next diff would move them back.
 */
export async function followPointers(users: Git, worktree: Git, from: string): Promise<void> {
  for (const { path, commit, git } of await listOwn(worktree)) {
    const [head, source] = [await git?.head(), submoduleGit(users, path)];
    if (!git || !head || head === commit) continue;
    if (head !== (await worktree.attempt("rev-parse", `${from}:${path}`)).output.trim()) continue;
    const isLocal = source && (await hasCommit(source, commit));
    if (!(await hasCommit(git, commit))) await fetchFrom(git, isLocal ? source.folder : "origin", [commit]);
    // Git refuses to overwrite an edit. The diff then shows that the submodule has stayed behind.
    const { status } = await (await git.guarded()).attempt(
      "checkout",
      "--quiet",
      "--detach",
      "--no-overwrite-ignore",
      commit,
    );
    if (status === 0 && source) await followPointers(source, git, head);
  }
  await fillSubmodules(users, worktree);
}

/** The paths of what is uncommitted in a submodule, or of whatever lies in the folder of one that is not checked out. */
export async function uncommittedIn(top: string, { path, git }: Submodule): Promise<string[]> {
  const options = ["--porcelain", "-z", "--no-renames", "-unormal", "--ignore-submodules=dirty"];
  const names = git
    ? (await (await git.guarded()).fields("status", ...options)).map((line) => line.slice(3))
    : await readdir(join(top, path)).catch(() => []);
  return staysInside(top, path) ? names.map((name) => `${path}/${name}`) : [];
}

/** The git folders of a checkout's submodules, which stay when a submodule is removed or no longer checked out. */
export async function listStores(gitFolder: string): Promise<string[]> {
  async function within(folder: string): Promise<string[]> {
    if (existsSync(join(folder, "HEAD"))) return [folder, ...(await listStores(folder))];
    const children = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const folders = children.filter((child) => child.isDirectory()).map(({ name }) => join(folder, name));
    return (await Promise.all(folders.map(within))).flat();
  }
  return within(join(gitFolder, "modules"));
}

/** It does not matter whether the submodule's own folder is still there. */
export function storeGit(git: Git, store: string): Git {
  return git.inWorktree(store).with({ GIT_DIR: store });
}
