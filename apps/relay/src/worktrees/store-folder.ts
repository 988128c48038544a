/** Puts a checkout's files into a scratch index. All paths are raw. */
import { lstatSync } from "node:fs";
import type { Git } from "./git.ts";
import { at } from "./ignored-files.ts";

/** The files whose edits git was told to overlook, by assume-unchanged and by skip-worktree. */
export type Marked = { assumed: string[]; skipped: string[] };

export async function listMarked(git: Git): Promise<Marked> {
  const lines = await git.rawFields(["ls-files", "-z", "-v"]);
  const tagged = (tag: RegExp): string[] => lines.filter((line) => tag.test(line)).map((line) => line.slice(2));
  return { assumed: tagged(/^[hs]/), skipped: tagged(/^[Ss]/) };
}

function isThere(git: Git, path: string): boolean {
  try {
    return lstatSync(at(git.folder, path), { throwIfNoEntry: false }) !== undefined;
  } catch {
    // A file has the name of one of its folders.
    return false;
  }
}

/** What a sparse checkout leaves out, which has not been deleted. */
export function absentFrom(git: Git, { skipped }: Marked): Set<string> {
  return new Set(skipped.filter((path) => !isThere(git, path)));
}

/**
 * Does what `git add --all` does. That would run `git status` in each submodule, and with it the filters of that one's
 * config. `nested` are the untracked repositories, which are left out.
 */
export async function storeFolder(
  git: Git,
  absent: Set<string> = new Set(),
): Promise<{ added: string[]; nested: string[] }> {
  const differing = (filter: string): Promise<string[]> =>
    git.rawFields(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty", `--diff-filter=${filter}`]);
  const [missing, edited] = await Promise.all([differing("D"), differing("d")]);
  const deleted = missing.filter((path) => !absent.has(path));
  await git.rawFields(["update-index", "--force-remove", "-z", "--stdin"], deleted);
  const untracked = await git.rawFields(["ls-files", "-z", "--others", "--exclude-standard"]);
  const added = [...new Set([...edited, ...untracked.filter((path) => !path.endsWith("/"))])];
  await git.rawFields(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], added);
  return { added, nested: untracked.filter((path) => path.endsWith("/")) };
}
