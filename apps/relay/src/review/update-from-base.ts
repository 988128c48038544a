/** Merges a task's base, or a prerequisite's new work, into its branch. A conflict is found before anything changes. */

import type { ActionOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { bringsOtherBase } from "../worktrees/bases.ts";
import { followPointers } from "../worktrees/submodules.ts";
import { adoptCommit, commitAsUser, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { type Merged, mergeWithBase, refusalFor } from "./merge.ts";
import { moveBranch, settleLeftMove } from "./move-branch.ts";
import { checkAsShown, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { whyFilesAreInTheWay } from "./touched-files.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

/** What is merged in: its name and commit, and what it is merged from, as `mergeWithBase` takes those of a base. */
type Source = Pick<Snapshot, "targetHead" | "base" | "squashed"> & { target: string };

function refuse(reason: string): Refusal {
  return refusalFor({ reason, conflicts: [] });
}

/** Uncommitted work is committed first, as Merge does. */
async function mergeIntoBranch(comparison: Comparison, snapshot: Snapshot, source: Source): Promise<Merged> {
  const { repository, work } = comparison;
  const { branch, head } = snapshot;
  const { target, targetHead } = source;
  if (isInPlace(comparison) || !branch) throw refuse("The session has no branch of its own to update.");
  if (await work.git.contains(head, targetHead)) throw refuse(`${branch} has all of ${target} already.`);
  const unfit = await whyWorkIsUnfit(comparison, snapshot, "commit");
  if (unfit) throw refuse(unfit);
  const merged = await mergeWithBase(comparison, { ...snapshot, ...source }, work);
  if ("reason" in merged) throw refusalFor(merged);
  const inTheWay = await whyFilesAreInTheWay(work, snapshot.tree, merged.tree);
  if (inTheWay) throw refuse(inTheWay);

  const from = await writeCommit(comparison, snapshot);
  const to = (await work.git.contains(targetHead, from))
    ? targetHead
    : await commitAsUser(comparison, merged.tree, [from, targetHead], `Merge ${target} into ${branch}`);
  const remark = await adoptCommit(comparison, snapshot, from);
  if (remark) throw new Refusal("conflict", remark);
  const moved = await moveBranch(repository, { branch, from, to });
  const stayed = await followPointers(repository.git, repository.git.inWorktree(work.top), from).then(
    () => "",
    () => "The worktree's submodules did not follow. Run git submodule update there.",
  );
  return { commit: to, remark: moved || stayed };
}

/** It needs the repository's turn. */
export async function updateFromBase(
  comparison: Comparison,
  { shown, target }: Pick<ActionOf<"update_from_base">, "shown" | "target">,
  scratch: string,
): Promise<Merged> {
  await settleLeftMove(comparison.repository);
  const snapshot = await takeSnapshot(comparison, scratch);
  checkAsShown(snapshot, shown, target);
  return mergeIntoBranch(comparison, snapshot, { ...snapshot, target });
}

export interface NewWork {
  /** Its branch, or else its task's key. */
  name: string;
  commit: string;
  /** The commit of it that the session was built on. */
  earlier: string;
  /** The branch that it is for. */
  base: string | undefined;
}

/** It needs the repository's turn. What changed since the `earlier` commit is merged, even if that was amended or rebased away. */
export async function updateFromPrerequisite(
  comparison: Comparison,
  { name, commit, earlier, base }: NewWork,
  scratch: string,
): Promise<Merged> {
  const { git } = comparison.work;
  await settleLeftMove(comparison.repository);
  const snapshot = await takeSnapshot(comparison, scratch);
  const oldBase = base && base !== snapshot.target && (await git.resolve(`refs/heads/${base}`));
  if (oldBase && (await bringsOtherBase(git, { commit, oldBase, start: earlier }, snapshot.targetHead))) {
    throw refuse(`${name} would bring other commits of ${base} with it.`);
  }
  const squashed = (await git.contains(commit, earlier)) ? [] : [earlier];
  return mergeIntoBranch(comparison, snapshot, { target: name, targetHead: commit, base: earlier, squashed });
}
