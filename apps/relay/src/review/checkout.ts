/** One working folder of a repository, with a git that runs none of the programs that the repository names. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../worktrees/git.ts";
import type { DriverKind, Guard } from "../worktrees/guard.ts";
import type { Repository } from "../worktrees/repository.ts";

/** Replacement refs could show one thing and merge another. A split index would leave files in the repository. */
const VARIABLES = { GIT_NO_REPLACE_OBJECTS: "1" };
const SETTINGS = { "core.splitIndex": "false" };

const UNFINISHED = {
  MERGE_HEAD: "a merge",
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  "index.lock": "another git command",
};

export interface Checkout {
  git: Git;
  top: string;
  /** Where its HEAD and index are. */
  gitFolder: string;
  withheld: Guard["withheld"];
}

export async function openCheckout({ git: unpinned, top }: Repository): Promise<Checkout> {
  const pinned = unpinned.inWorktree(top).with(VARIABLES);
  const [guard, gitFolder] = await Promise.all([pinned.readGuard(), pinned.gitFolder()]);
  return { git: (await pinned.guarded(guard)).configured(SETTINGS), top, gitFolder, withheld: guard.withheld };
}

/** Null if its HEAD is detached. */
export async function branchOf({ git }: Checkout): Promise<string | null> {
  const { output } = await git.attempt("symbolic-ref", "--quiet", "HEAD");
  return /^refs\/heads\/(.+)/.exec(output)?.[1] ?? null;
}

/** What it is in the middle of, such as "a rebase". */
export function unfinishedIn({ gitFolder }: Checkout): string | undefined {
  return Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitFolder, file)))?.[1];
}

/** Those of these raw paths whose attributes select a driver that is withheld. */
export async function needingDriver({ git, withheld }: Checkout, kind: DriverKind, paths: string[]): Promise<string[]> {
  if (withheld[kind].size === 0 || paths.length === 0) return [];
  const drivers = await git.attributes(kind, paths);
  return paths.filter((_, index) => withheld[kind].has(drivers[index] ?? ""));
}
