/** The session's work at one moment: its commits, and a tree of its folder as `git add --all` would store it. */
import { existsSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { ShownWork } from "@handback/protocol/review/changes";
import type { Git } from "../worktrees/git.ts";
import { listMarked, storeFolder } from "../worktrees/store-folder.ts";
import { branchOf, type Checkout, needingDriver } from "./checkout.ts";
import type { Comparison } from "./comparison.ts";
import { isInPlace } from "./comparison.ts";

export interface Snapshot extends ShownWork, Base {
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
async function writeTree(work: Checkout, scratch: string): Promise<Pick<Snapshot, "tree" | "nested" | "unfiltered">> {
  const index = join(scratch, "index");
  const [{ assumed }] = await Promise.all([listMarked(work.git), copyIndex(work, index)]);
  const git = work.git.with({ GIT_INDEX_FILE: index });
  if (assumed.length > 0) await git.rawFields(["update-index", "--no-assume-unchanged", "-z", "--stdin"], assumed);
  const { added, nested } = await storeFolder(git);
  return { tree: await git.run("write-tree"), nested, unfiltered: await needingDriver(work, "filter", added) };
}

export async function takeSnapshot(comparison: Comparison, scratch: string): Promise<Snapshot> {
  const { work, target } = comparison;
  const [head, targetHead] = await Promise.all([work.git.head(), target.git.head()]);
  if (!head || !targetHead) {
    throw new Refusal("conflict", `${(head ? target : work).top} has no commit yet, so there is nothing to compare.`);
  }
  const base = await findBase(comparison, head, targetHead);
  const [written, committed, branch, targetBranch] = await Promise.all([
    writeTree(work, scratch),
    work.git.run("rev-parse", `${head}^{tree}`),
    branchOf(work),
    branchOf(target),
  ]);
  return {
    ...written,
    ...base,
    head,
    branch,
    target: targetBranch,
    targetHead,
    hasUncommitted: written.tree !== committed,
  };
}

/** Refuses unless the work, and where it would go, are what the sender was shown. */
export function checkAsShown(snapshot: Snapshot, shown: ShownWork, target: string): void {
  if (snapshot.target !== target) {
    const present = snapshot.target ? `has ${snapshot.target} checked out` : "has a detached HEAD";
    throw new Refusal("conflict", `Nothing was changed: the project's folder now ${present}, not ${target}.`);
  }
  if (snapshot.head !== shown.head || snapshot.tree !== shown.tree || snapshot.base !== shown.base) {
    throw new Refusal("conflict", "Nothing was changed: the work is no longer what was shown. Read the diff again.");
  }
}

/** With these, a commit that only serves as a base has the same id whenever it is made. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z" };

/** What a session's work is compared with. */
interface Base {
  /** Git's id for what the diff starts from. */
  base: string;
  /** The commits of the session's branch that its work builds on. */
  forks: string[];
  /** It worked in place, and where it began is not known. */
  lacksStart: boolean;
}

async function mergeBases(git: Git, one: string, other: string): Promise<string[]> {
  const { output } = await git.attempt("merge-base", "--all", one, other);
  return output.split("\n").filter(Boolean).sort();
}

/**
 * A task that builds on two others has two merge bases once both are merged. Git then merges from a merge of those.
 * A diff from just one would show the other's work as new, and hide whatever undoes it.
 */
async function combine(git: Git, forks: string[]): Promise<string> {
  let [base = ""] = forks;
  for (const fork of forks.slice(1)) {
    const options = ["--write-tree", "--no-messages", "--allow-unrelated-histories", "-z"];
    const { output, errors } = await git.attempt("merge-tree", ...options, base, fork);
    const [tree] = output.split("\0");
    if (!tree) throw new Refusal("conflict", `git could not work out the merge base: ${errors.trim()}`);
    base = await git.with(FIXED_DATES).commit(tree, [base, fork], "Merge base");
  }
  return base;
}

async function findBaseInPlace({ work: { git }, startCommit }: Comparison, head: string): Promise<Base> {
  if (startCommit === null) {
    const emptyTree = await git.run("hash-object", "-t", "tree", "--stdin");
    return { base: emptyTree, forks: [], lacksStart: false };
  }
  const forks = startCommit ? await mergeBases(git, startCommit, head) : [];
  if (forks.length === 0) return { base: head, forks: [head], lacksStart: true };
  return { base: await combine(git, forks), forks, lacksStart: false };
}

async function findBase(comparison: Comparison, head: string, targetHead: string): Promise<Base> {
  if (isInPlace(comparison)) return findBaseInPlace(comparison, head);
  const { work, target } = comparison;
  const forks = await mergeBases(work.git, targetHead, head);
  if (forks.length === 0) {
    throw new Refusal("conflict", `The session's work shares no history with what is in ${target.top}.`);
  }
  return { base: await combine(work.git, forks), forks, lacksStart: false };
}
