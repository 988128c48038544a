/** What a session's work is compared with. */
import { Refusal } from "@handback/protocol/refusal";
import type { Git } from "../worktrees/git.ts";
import { type Comparison, isInPlace } from "./comparison.ts";

/** With these, a commit that only serves as a base has the same id whenever it is made. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z" };

export interface Base {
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

export async function findBase(comparison: Comparison, head: string, targetHead: string): Promise<Base> {
  if (isInPlace(comparison)) return findBaseInPlace(comparison, head);
  const { work, target } = comparison;
  const forks = await mergeBases(work.git, targetHead, head);
  if (forks.length === 0) {
    throw new Refusal("conflict", `The session's work shares no history with what is in ${target.top}.`);
  }
  return { base: await combine(work.git, forks), forks, lacksStart: false };
}
