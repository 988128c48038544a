/** What goes back to an agent whose work passes alone, and fails together with its base. */
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { failedNames, wasStoppedByChecks } from "@handback/protocol/checks/merge-rules";
import type { FailureReply } from "../checks/failure-reply.ts";

/** Undefined unless checks stopped the merge. The computer adds the end of that run's output. */
export function mergeFailure(merge: CheckedMerge | null | undefined): FailureReply | undefined {
  if (!merge?.checks || !wasStoppedByChecks(merge)) return undefined;
  const { target, checks } = merge;
  const problem = `Your work passes alone, but ${target} has moved on. Together with it, these checks fail: ${failedNames(checks)}.`;
  const mend = `To see the failure, commit your work and merge the local branch ${target} into yours. Then mend it.`;
  return { preface: `${problem}\n${mend}`, checkRunId: checks.id };
}
