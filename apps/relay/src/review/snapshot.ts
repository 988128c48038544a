/** The session's work at one moment: its commits, and a tree of its folder as `git add --all` would store it. */
import { existsSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { ShownWork } from "@handback/protocol/review/changes";
import { quoted } from "@handback/protocol/shell-word";
import { listMarked, storeFolder } from "../worktrees/store-folder.ts";
import { branchOf, type Checkout, needingDriver } from "./checkout.ts";
import type { Comparison } from "./comparison.ts";
import { type Forks, findForks } from "./forks.ts";

export interface Snapshot extends ShownWork, Forks {
  branch: string | null;
  target: string | null;
  targetHead: string;
  hasUncommitted: boolean;
  /** Untracked repositories inside the folder, which are left out. Raw paths, like the next. */
  nested: string[];
  /** Uncommitted files that went into the tree without the filter that the repository wants for them. */
  unfiltered: string[];
}

/** Git trusts no file as new as its index to be unchanged, so the copy must not seem newer. */
export async function copyIndex({ gitFolder }: Checkout, copy: string): Promise<void> {
  const original = join(gitFolder, "index");
  await rm(copy, { force: true });
  if (!existsSync(original)) return;
  const seconds = Math.floor((await stat(original)).mtimeMs / 1000);
  await copyFile(original, copy);
  await utimes(copy, seconds, seconds);
}

/** An edit that is marked assume-unchanged counts. One that is marked skip-worktree was meant to stay out of commits. */
export async function writeTree(
  work: Checkout,
  scratch: string,
): Promise<Pick<Snapshot, "tree" | "nested" | "unfiltered">> {
  const index = join(scratch, "index");
  const [{ assumed }] = await Promise.all([listMarked(work.git), copyIndex(work, index)]);
  const git = work.git.with({ GIT_INDEX_FILE: index });
  if (assumed.length > 0) await git.rawFields(["update-index", "--no-assume-unchanged", "-z", "--stdin"], assumed);
  const { added, nested } = await storeFolder(git);
  return { tree: await git.run("write-tree"), nested, unfiltered: await needingDriver(work, "filter", added) };
}

/** The task's base, or without one whichever branch is checked out. */
async function findTarget({
  target,
  origin,
}: Comparison): Promise<{ target: string | null; targetHead: string | null }> {
  if (origin?.base === undefined) {
    const [branch, targetHead] = await Promise.all([branchOf(target), target.git.head()]);
    return { target: branch, targetHead };
  }
  const targetHead = await target.git.resolve(`refs/heads/${origin.base}`);
  if (targetHead) return { target: origin.base, targetHead };
  const mend = `git -C ${quoted(target.top)} branch ${quoted(origin.base)}`;
  throw new Refusal(
    "conflict",
    `The task's base, ${origin.base}, is no longer a branch here. To make it again: ${mend}`,
  );
}

/** The part of a snapshot that reads no file. */
export async function findBase(
  comparison: Comparison,
): Promise<Forks & Pick<Snapshot, "head" | "target" | "targetHead">> {
  const { work } = comparison;
  const [head, { target, targetHead }] = await Promise.all([work.git.head(), findTarget(comparison)]);
  if (!head || !targetHead) {
    const { top } = head ? comparison.target : work;
    throw new Refusal("conflict", `${top} has no commit yet, so there is nothing to compare.`);
  }
  return { ...(await findForks(comparison, head, { target, targetHead })), head, target, targetHead };
}

export async function takeSnapshot(comparison: Comparison, scratch: string): Promise<Snapshot> {
  const { work } = comparison;
  const base = await findBase(comparison);
  const [written, committed, branch] = await Promise.all([
    writeTree(work, scratch),
    work.git.run("rev-parse", `${base.head}^{tree}`),
    branchOf(work),
  ]);
  return {
    ...written,
    ...base,
    branch,
    hasUncommitted: written.tree !== committed,
  };
}

/** Refuses unless the work, and where it would go, are what the sender was shown. */
export function checkAsShown(snapshot: Snapshot, shown: ShownWork, target: string): void {
  if (snapshot.target !== target) {
    const present = snapshot.target ?? "a detached HEAD";
    throw new Refusal("conflict", `Nothing was changed: the work would now go to ${present}, not ${target}.`);
  }
  if (snapshot.head !== shown.head || snapshot.tree !== shown.tree || snapshot.base !== shown.base) {
    throw new Refusal("conflict", "Nothing was changed: the work is no longer what was shown. Read the diff again.");
  }
}
