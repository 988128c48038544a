/** The session's work at one moment: its commits, and a tree of its folder as `git add --all` would store it. */
import { existsSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { ShownWork } from "@handback/protocol/review/changes";
import { type Base, findBase } from "./base.ts";
import { branchOf, type Checkout, needingDriver } from "./checkout.ts";
import type { Comparison } from "./comparison.ts";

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
async function copyIndex({ gitFolder }: Checkout, copy: string): Promise<void> {
  const original = join(gitFolder, "index");
  await rm(copy, { force: true });
  if (!existsSync(original)) return;
  const seconds = Math.floor((await stat(original)).mtimeMs / 1000);
  await copyFile(original, copy);
  await utimes(copy, seconds, seconds);
}

/** `git add` itself would run `git status` in each submodule, and with it the filters of that one's config. */
async function writeTree(work: Checkout, scratch: string): Promise<Pick<Snapshot, "tree" | "nested" | "unfiltered">> {
  const index = join(scratch, "index");
  await copyIndex(work, index);
  const git = work.git.with({ GIT_INDEX_FILE: index });
  const differing = (filter: string): Promise<string[]> =>
    git.rawFields(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty", `--diff-filter=${filter}`]);
  const [deleted, edited] = await Promise.all([differing("D"), differing("d")]);
  await git.rawFields(["update-index", "--force-remove", "-z", "--stdin"], deleted);
  const untracked = await git.rawFields(["ls-files", "-z", "--others", "--exclude-standard"]);
  const added = [...new Set([...edited, ...untracked.filter((path) => !path.endsWith("/"))])];
  await git.rawFields(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], added);
  return {
    tree: await git.run("write-tree"),
    nested: untracked.filter((path) => path.endsWith("/")),
    unfiltered: await needingDriver(work, "filter", added),
  };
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
