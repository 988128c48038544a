/** What checks mean for a merge. It imports only types from the schemas, so that pages load no zod for it. */
import type { CheckedMerge } from "./checked-merge.ts";
import type { CheckRun } from "./results.ts";
import { verdictOf } from "./verdict.ts";

/** The names of the checks that failed, as a list to read. It is empty if none did. */
export function failedNames(run: CheckRun | null | undefined): string {
  return (run?.checks ?? []).flatMap(({ name, result }) => (result === "failed" ? name : [])).join(", ");
}

/** For a project that has checks: why merging that tree takes "anyway". Undefined if the run passed on exactly it. */
export function whyUnproven(run: CheckRun | null | undefined, tree: string): string | undefined {
  const verdict = verdictOf(run);
  const failed = failedNames(run);
  if (verdict === "none") return "The checks have not run on this work.";
  if (verdict === "running") return `The checks have not finished.${failed && ` These failed: ${failed}.`}`;
  if (run?.isStale || run?.tree !== tree)
    return `The checks are stale.${failed && ` These failed earlier: ${failed}.`}`;
  return verdict === "passed" ? undefined : `These checks failed: ${failed}.`;
}

export const UNDER_WAY: readonly CheckedMerge["state"][] = ["waiting", "checking"];

export function isUnderWay(merge: CheckedMerge | null | undefined): boolean {
  return UNDER_WAY.some((state) => state === merge?.state);
}

export function wasStoppedByChecks(merge: CheckedMerge | null | undefined): boolean {
  return merge?.state === "stopped" && verdictOf(merge.checks) === "failed";
}

export function describeMerge(merge: CheckedMerge): string {
  const { state, target, checks, reason = "" } = merge;
  if (state === "waiting") return `It waits for an earlier merge into ${target}, and lands by itself if it passes.`;
  if (state === "checking") return `It is being checked together with ${target}, and lands by itself if it passes.`;
  if (state === "landed") return `It passed its checks together with ${target}, and has landed.`;
  if (wasStoppedByChecks(merge))
    return `It was not merged. Together with ${target}, it fails: ${failedNames(checks)}. ${reason}`.trim();
  return `The merge into ${target} was ${state}. ${reason}`.trim();
}
