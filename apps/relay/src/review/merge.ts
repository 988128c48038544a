/** Merges a session's work into its base. The result is worked out in full before anything moves. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { MergeObstacle } from "@handback/protocol/review/channel";
import { withParts } from "../worktrees/landing.ts";
import { squashedInto, squashRef } from "../worktrees/squashes.ts";
import { pathsBetween } from "./changed-files.ts";
import { type Checkout, needingDriver } from "./checkout.ts";
import { commitAsUser, whyNotCommit, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { mergeTrees } from "./forks.ts";
import { findHolder, type Move, moveBranch, settleLeftMove, whyNotMove } from "./move-branch.ts";
import { readablePath, someOf } from "./names.ts";
import { checkAsShown, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

type MergeRequest = Pick<ActionOf<"merge">, "shown" | "target" | "squash" | "message">;

export interface Merged {
  /** The commit that brought the work to the base. */
  commit: string;
  remark: string;
}

/** `tree` is what the base would have. */
type PreparedMerge = { snapshot: Snapshot; tree: string };

function obstacle(reason: string): MergeObstacle {
  return { reason, conflicts: [] };
}

export function refusalFor({ reason }: MergeObstacle): Refusal {
  return new Refusal("conflict", `Nothing was changed. ${reason}`);
}

/** Without the repository's own drivers, these files would be merged or checked out wrongly. */
async function whyDriversAreNeeded(
  { work, target }: Comparison,
  { base, tree, targetHead }: Snapshot,
  holder: Checkout | undefined,
): Promise<string | undefined> {
  const checkouts = [work, target, holder ?? target];
  if (checkouts.every(({ withheld }) => withheld.filter.size + withheld.merge.size === 0)) return undefined;
  const changed = await pathsBetween(work.git, base, tree);
  const changedThere = await pathsBetween(work.git, base, targetHead);
  const isChangedThere = new Set(changedThere);
  const changedByBoth = changed.filter((path) => isChangedThere.has(path));
  const paths = await Promise.all([
    needingDriver(work, "filter", changed),
    holder ? needingDriver(holder, "filter", holder === work ? changedThere : changed) : [],
    needingDriver(target, "merge", changedByBoth),
  ]);
  if (paths.flat().length === 0) return undefined;
  return `Merging ${someOf([...new Set(paths.flat())])} takes a filter or merge driver in the repository's config, which Handback does not run. Merge this with git yourself.`;
}

/** The files of the work and its base together. `holder` is where they would be checked out. */
export async function mergeWithBase(
  comparison: Comparison,
  snapshot: Snapshot,
  holder: Checkout | undefined,
): Promise<{ tree: string } | MergeObstacle> {
  const { base, head, tree, hasUncommitted, targetHead, target, squashed } = snapshot;
  const reason = whyNotCommit(comparison, snapshot) ?? (await whyDriversAreNeeded(comparison, snapshot, holder));
  if (reason) return obstacle(reason);
  if (base === targetHead) return { tree };
  const { git } = comparison.target;
  const work = hasUncommitted ? await git.commit(tree, [head], "Uncommitted work") : head;
  const { conflicts, ...merged } = await mergeTrees(git, await withParts(git, targetHead, squashed), work);
  if (!conflicts) return merged;
  return {
    reason: `The work conflicts with ${target}${conflicts.length > 0 ? ` in ${someOf(conflicts)}` : ""}.`,
    conflicts: conflicts.length > 0 ? conflicts.slice(0, LIMITS.list).map(readablePath) : ["a renamed folder"],
  };
}

/** Tries the merge out, and gives the files that the base would have. It signs nothing and moves nothing. */
export async function planMerge(comparison: Comparison, snapshot: Snapshot): Promise<{ tree: string } | MergeObstacle> {
  const { repository } = comparison;
  const { base, head, hasUncommitted, targetHead, target } = snapshot;
  if (isInPlace(comparison)) return obstacle("The session worked in that folder itself, so there is nothing to merge.");
  if (base === head && !hasUncommitted) return obstacle("There is nothing to merge.");
  if (!target) return obstacle(`${comparison.target.top} has a detached HEAD. Check out the branch to merge into.`);
  const unfit = await whyWorkIsUnfit(comparison, snapshot, "merge");
  if (unfit) return obstacle(unfit);
  // Through this git, the holder also sees the objects that a diff keeps out of the repository.
  const holder = await findHolder({ ...repository, git: comparison.target.git }, target);
  const merged = await mergeWithBase(comparison, snapshot, holder);
  if ("reason" in merged) return merged;
  const reason = await whyNotMove(repository, holder, { branch: target, from: targetHead, to: merged.tree });
  return reason ? obstacle(reason) : merged;
}

/** The upstream's commits are not the task's, so the base takes them in as they are and the squash goes on top. */
async function squashParent(comparison: Comparison, { targetHead, target, upstream }: Snapshot): Promise<string> {
  const { git } = comparison.target;
  if (!upstream) return targetHead;
  if (await git.contains(upstream.commit, targetHead)) return upstream.commit;
  const { tree, conflicts } = await mergeTrees(git, targetHead, upstream.commit);
  if (conflicts) throw refusalFor(obstacle(`${target} conflicts with ${upstream.name}. Pull first, or do not squash.`));
  return commitAsUser(comparison, tree, [targetHead, upstream.commit], `Merge ${upstream.name}`);
}

/** Writes the commit that the base is to become, which no branch has yet. */
async function writeResult(
  comparison: Comparison,
  snapshot: Snapshot,
  tree: string,
  { target, squash, message }: MergeRequest,
): Promise<Move & Required<Pick<Move, "follower">>> {
  const { base, head, targetHead, branch } = snapshot;
  const { subject, work } = comparison;
  const commit = await writeCommit(comparison, snapshot);
  const move = { branch: target, from: targetHead, follower: { top: work.top, head, commit, subject } };
  if (squash) {
    const parent = await squashParent(comparison, snapshot);
    if (tree === (await work.git.run("rev-parse", `${parent}^{tree}`))) {
      throw refusalFor(obstacle(`${target} has all of the work already.`));
    }
    return { ...move, squashed: commit, to: await commitAsUser(comparison, tree, [parent], message ?? subject) };
  }
  if (base === targetHead && message === undefined) return { ...move, to: commit };
  const text = message ?? `Merge ${branch ?? head}\n\n${subject}`;
  return { ...move, to: await commitAsUser(comparison, tree, [targetHead, commit], text) };
}

/**
 * It needs the repository's turn, until `landMerge` has ended. If the order `hasWaited`, the base may have taken in
 * what the work builds on meanwhile, which leaves less to merge than was shown and nothing else.
 */
export async function prepareMerge(
  comparison: Comparison,
  { shown, target }: MergeRequest,
  scratch: string,
  { hasWaited }: { hasWaited?: boolean } = {},
): Promise<PreparedMerge> {
  await settleLeftMove(comparison.repository);
  const snapshot = await takeSnapshot(comparison, scratch);
  const hasCaughtUp = hasWaited && (await comparison.target.git.contains(snapshot.base, shown.base));
  checkAsShown(snapshot, hasCaughtUp ? { ...shown, base: snapshot.base } : shown, target);
  const plan = await planMerge(comparison, snapshot);
  if ("reason" in plan) throw refusalFor(plan);
  return { snapshot, tree: plan.tree };
}

export async function landMerge(
  comparison: Comparison,
  request: MergeRequest,
  { snapshot, tree }: PreparedMerge,
): Promise<Merged> {
  const { repository } = comparison;
  const move = await writeResult(comparison, snapshot, tree, request);
  const remark = await moveBranch(repository, move);
  return { commit: move.squashed ? move.to : move.follower.commit, remark };
}

/** After a crash: completes a merge that had reached the base, and undoes one that had not. */
export async function finishMerge({ repository, target: { git } }: Comparison, request: MergeRequest): Promise<Merged> {
  await settleLeftMove(repository);
  const { head, tree } = request.shown;
  const branch = `refs/heads/${request.target}`;
  const squashed = await squashedInto(git, branch, head);
  const options = ["--no-commit-header", "--format=%H %T %P"];
  const later = await git.run("rev-list", ...options, branch, ...squashed, "--not", `${head}^@`, "--");
  const [commit] =
    later
      .split("\n")
      .map((line) => line.split(" "))
      .find(([id, files, parent]) => files === tree && (id === head || parent === head)) ?? [];
  if (!commit) throw new Refusal("unavailable", "The relay restarted before it had merged anything. Merge again.");
  return { commit: (squashed.includes(commit) && (await git.resolve(squashRef(commit)))) || commit, remark: "" };
}
