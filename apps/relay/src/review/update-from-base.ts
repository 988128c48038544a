/** Merges a task's base into its branch. A conflict is found before anything changes. */

import type { ActionOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { followPointers } from "../worktrees/submodules.ts";
import { adoptCommit, commitAsUser, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { type Merged, mergeWithBase, refusalFor } from "./merge.ts";
import { moveBranch, settleLeftMove } from "./move-branch.ts";
import { checkAsShown, takeSnapshot } from "./snapshot.ts";
import { whyFilesAreInTheWay } from "./touched-files.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

/** It needs the repository's turn. Uncommitted work is committed first, as Merge does. */
export async function updateFromBase(
  comparison: Comparison,
  { shown, target }: Pick<ActionOf<"update_from_base">, "shown" | "target">,
  scratch: string,
): Promise<Merged> {
  const { repository, work } = comparison;
  const refuse = (reason: string): Refusal => refusalFor({ reason, conflicts: [] });
  await settleLeftMove(repository);
  const snapshot = await takeSnapshot(comparison, scratch);
  checkAsShown(snapshot, shown, target);
  const { branch, head, targetHead } = snapshot;
  if (isInPlace(comparison) || !branch) throw refuse("The session has no branch of its own to update.");
  if (await work.git.contains(head, targetHead)) throw refuse(`${branch} has all of ${target} already.`);
  const unfit = await whyWorkIsUnfit(comparison, snapshot, "commit");
  if (unfit) throw refuse(unfit);
  const merged = await mergeWithBase(comparison, snapshot, work);
  if ("reason" in merged) throw refusalFor(merged);
  const inTheWay = await whyFilesAreInTheWay(work, snapshot.tree, merged.tree);
  if (inTheWay) throw refuse(inTheWay);

  const from = await writeCommit(comparison, snapshot);
  const to = (await work.git.contains(targetHead, from))
    ? targetHead
    : await commitAsUser(comparison, merged.tree, [from, targetHead], `Merge ${target} into ${branch}`);
  const remark = await adoptCommit(comparison, shown, from);
  if (remark) throw new Refusal("conflict", remark);
  const moved = await moveBranch(repository, { branch, from, to });
  const stayed = await followPointers(repository.git, repository.git.inWorktree(work.top), from).then(
    () => "",
    () => "The worktree's submodules did not follow. Run git submodule update there.",
  );
  return { commit: to, remark: moved || stayed };
}
