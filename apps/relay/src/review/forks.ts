/** Chooses the commits that a session's work is compared with, and merges from those same commits. */
import { Refusal } from "@handback/protocol/refusal";
import type { Git } from "../worktrees/git.ts";
import { findLanding } from "../worktrees/landing.ts";
import { type Comparison, isInPlace } from "./comparison.ts";

/** With these, a commit that only serves as a base has the same id whenever it is made. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z" };

export interface Forks {
  /** Where the diff of everything that Merge would bring starts. */
  base: string;
  /** Where the diff of the session's own work starts, which leaves out its prerequisites and the upstream. */
  ownBase: string;
  /** The commits of the session's branch that its own work builds on. */
  forks: string[];
  /** Commits whose work the target has, though they are not its ancestors. */
  squashed: string[];
  /** The keys of the prerequisites whose work the target lacks. */
  prerequisites: string[];
  /** The newest commit of the target's upstream that the work has and the target lacks. */
  upstream: { name: string; commit: string } | null;
  /** It worked in place, and where it began is not known. */
  lacksStart: boolean;
}

/** Those of `commit` and a merge of all the others. */
async function mergeBases(git: Git, commit: string, ...others: string[]): Promise<string[]> {
  const { status, output, errors } = await git.attempt("merge-base", "--all", commit, ...others);
  if (status > 1) throw new Refusal("refused", `git merge-base failed: ${errors.trim()}`);
  return output.split("\n").filter(Boolean).sort();
}

/** `conflicts` has raw paths. It is null for a clean merge, and can be empty for a conflict between folders. */
export async function mergeTrees(
  git: Git,
  one: string,
  other: string,
): Promise<{ tree: string; conflicts: string[] | null }> {
  const options = ["--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z"];
  const { status, output, errors } = await git.attemptBytes(["merge-tree", ...options, one, other]);
  const [tree, ...conflicts] = output.toString("latin1").split("\0").filter(Boolean);
  if (!tree || status > 1) throw new Refusal("conflict", `git could not work out the merge: ${errors.trim()}`);
  return { tree, conflicts: status === 0 ? null : conflicts };
}

/**
 * A task that builds on two others has two merge bases once both are merged. Git then merges from a merge of those.
 * A diff from just one would show the other's work as new, and hide whatever undoes it.
 */
async function combine(git: Git, forks: string[]): Promise<string> {
  let [base = ""] = forks;
  for (const fork of forks.slice(1)) {
    base = await git.with(FIXED_DATES).commit((await mergeTrees(git, base, fork)).tree, [base, fork], "Merge base");
  }
  return base;
}

async function forksInPlace({ work: { git }, startCommit }: Comparison, head: string): Promise<Forks> {
  const from = (base: string, forks: string[], lacksStart = false): Forks => {
    return { base, ownBase: base, forks, squashed: [], prerequisites: [], upstream: null, lacksStart };
  };
  if (startCommit === null) return from(await git.run("hash-object", "-t", "tree", "--stdin"), []);
  const forks =
    startCommit && (await git.resolve(`${startCommit}^{commit}`)) ? await mergeBases(git, startCommit, head) : [];
  return forks.length === 0 ? from(head, [head], true) : from(await combine(git, forks), forks);
}

async function findUpstream(git: Git, target: string, targetHead: string, head: string): Promise<Forks["upstream"]> {
  const tracked = await git.run("for-each-ref", "--format=%(upstream)", `refs/heads/${target}`);
  const name = tracked || `refs/remotes/origin/${target}`;
  const tip = name.startsWith("refs/remotes/") ? await git.resolve(name) : undefined;
  const [commit] = tip ? await mergeBases(git, head, tip) : [];
  if (!commit || (await git.contains(targetHead, commit))) return null;
  return { name: name.slice("refs/remotes/".length), commit };
}

async function hasWorkOf(git: Git, tip: string, commit: string): Promise<boolean> {
  return (await findLanding(git, tip, commit)).at !== undefined;
}

export async function findForks(
  comparison: Comparison,
  head: string,
  { target, targetHead }: { target: string | null; targetHead: string },
): Promise<Forks> {
  if (isInPlace(comparison)) return forksInPlace(comparison, head);
  const { git } = comparison.work;
  const { start, prerequisites = [] } = comparison.origin ?? {};
  const [plain, upstream] = await Promise.all([
    mergeBases(git, head, targetHead),
    target === null ? null : findUpstream(git, target, targetHead, head),
  ]);
  if (plain.length === 0) {
    throw new Refusal("conflict", `The session's work shares no history with ${target ?? comparison.target.top}.`);
  }
  const plainBase = await combine(git, plain);
  const haveParted = plainBase !== head && plainBase !== targetHead;
  const { at, parts } = haveParted ? await findLanding(git, targetHead, head) : { at: undefined, parts: [] };
  const squashed = at ? [head] : parts;
  const lacking: typeof prerequisites = [];
  for (const prerequisite of prerequisites) {
    const { commit } = prerequisite;
    // Once the work has taken in a target that had the prerequisite, git's own merge base is the right one.
    if (!(await git.resolve(`${commit}^{commit}`)) || (await hasWorkOf(git, plainBase, commit))) continue;
    if (!(await hasWorkOf(git, targetHead, commit))) lacking.push(prerequisite);
    else if (!squashed.includes(commit)) squashed.push(commit);
  }
  const shared = squashed.length === 0 ? plain : await mergeBases(git, head, targetHead, ...squashed);
  const base = squashed.length === 0 ? plainBase : await combine(git, shared);

  const others = [...lacking.map(({ commit }) => commit), ...(upstream ? [upstream.commit] : [])];
  // The start has every prerequisite, and would bring back what the target has since made of one that has landed.
  const isStartApart = start && !shared.includes(start) && lacking.length === prerequisites.length;
  if (isStartApart && (await git.resolve(`${start}^{commit}`))) others.push(start);
  const forks = others.length === 0 ? shared : await mergeBases(git, head, ...shared, ...others);
  return {
    base,
    ownBase: others.length === 0 ? base : await combine(git, forks),
    forks,
    squashed,
    prerequisites: lacking.map(({ task }) => task),
    upstream,
    lacksStart: false,
  };
}
