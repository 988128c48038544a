/** Takes an order to merge: lands it at once, refuses it, or queues it to be checked. Only this computer's records count. */
import { failedNames, whyUnproven } from "@handback/protocol/checks/merge-rules";
import type { ResultOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { findComparison, withScratch } from "../review/comparison.ts";
import { deliverMerge } from "../review/deliver-merge.ts";
import { finishMerge, landMerge, type Merged, prepareMerge } from "../review/merge.ts";
import { checkBaseRoute } from "../review/push.ts";
import { takeTurn } from "../worktrees/repository.ts";
import { type MergeJob, type MergeParts, proofOf } from "./land-checked.ts";
import type { MergeQueue } from "./merge-queue.ts";

export type GateParts = MergeParts & { mergeQueue: MergeQueue };

/** What a merge with `anyway` overrides, for the history. `tree` is the merged result, if that is known. */
function findOverridden(parts: GateParts, { action }: MergeJob, tree?: string): string | undefined {
  const { hasChecks, run } = proofOf(parts, action.sessionId);
  if (!hasChecks) return undefined;
  const unproven = whyUnproven(run, action.shown.tree);
  if (unproven || tree === action.shown.tree) return unproven;
  const tried = parts.mergeQueue.lastOf(action.sessionId)?.checks;
  const failed = tried?.tree === tree && failedNames(tried);
  return failed
    ? `Together with ${action.target}, these checks failed: ${failed}.`
    : `It was not checked together with ${action.target}.`;
}

export async function takeMerge(parts: GateParts, job: MergeJob, wasInterrupted: boolean): Promise<ResultOf<"merge">> {
  const { mergeQueue } = parts;
  const { action } = job;
  const { sessionId, target, pushTo, shown, anyway } = action;
  const queued = { checkedMergeId: job.id };
  if (mergeQueue.lastOf(sessionId)?.id === job.id) return queued;
  const comparison = await findComparison(parts, sessionId);
  if (pushTo && !wasInterrupted) await checkBaseRoute(comparison, target, pushTo);
  const line = JSON.stringify([comparison.repository.common, target]);

  async function mergeOrQueue(scratch: string): Promise<(Merged & { despite?: string | undefined }) | undefined> {
    if (wasInterrupted) {
      return { ...(await finishMerge(comparison, action)), despite: anyway ? findOverridden(parts, job) : undefined };
    }
    const prepared = await prepareMerge(comparison, action, scratch);
    const { hasChecks, run } = proofOf(parts, sessionId);
    if (hasChecks && !anyway) {
      const unproven = whyUnproven(run, shown.tree);
      const mend = "To merge it as it is, choose Merge anyway, or add --anyway.";
      if (unproven) throw new Refusal("conflict", `Nothing was changed. ${unproven} ${mend}`);
      if (prepared.tree !== shown.tree || mergeQueue.isBusy(line)) return void mergeQueue.add(job, line);
    }
    const despite = findOverridden(parts, job, prepared.tree);
    mergeQueue.withdraw(sessionId, "Another merge took its place.");
    return { ...(await landMerge(comparison, action, prepared)), despite };
  }

  const merged = await takeTurn(comparison.repository, () => withScratch(parts.paths.reviews, mergeOrQueue));
  if (!merged) return queued;
  const { despite } = merged;
  return deliverMerge(parts, comparison, action, merged, { by: job.askedBy.name, despite, wasInterrupted });
}
