/** What `handback task wait` learns of a task. Free of zod. */
import type { CheckRun } from "../checks/results.ts";
import { verdictOf } from "../checks/verdict.ts";
import type { EntryStatus } from "../queue/state.ts";
import { RESULT_STATES } from "../queue/vocabulary.ts";
import type { Outcome } from "../reports/vocabulary.ts";

/** A `pending` task may yet move on by itself. One that is `unstarted` has no session at work, and is in no queue. */
export const TASK_RESULTS = [
  "unstarted",
  "pending",
  "needs_person",
  ...RESULT_STATES,
  "done",
  "canceled",
  "deleted",
] as const;
export type TaskResult = (typeof TASK_RESULTS)[number];

/** For a hand-back whose checks have settled. */
export function resultOf(
  outcome: Outcome | undefined,
  checks: CheckRun | null | undefined,
  isMerged: boolean,
): EntryStatus {
  if (outcome !== "done") return { state: outcome ?? "partial" };
  if (verdictOf(checks) === "none") return { state: "unchecked" };
  if (checks?.checks.some(({ result }) => result === "failed")) return { state: "failed_checks" };
  return checks?.isStale && !isMerged ? { state: "needs_person", need: "stale_checks" } : { state: "passed" };
}
