/** The one word for a run of checks. It imports only types, so that pages load no zod for it. */
import type { CheckResult, CheckRun } from "./results.ts";

export type ChecksVerdict = "none" | "running" | "mending" | "stale" | "failed" | "passed";

export function verdictOf(run: CheckRun | null | undefined): ChecksVerdict {
  if (!run || run.checks.length === 0) return "none";
  if (run.checks.some(({ result }) => result === "waiting" || result === "running")) return "running";
  if (run.isMending) return "mending";
  if (run.isStale) return "stale";
  return run.checks.every(({ result }) => result === "passed") ? "passed" : "failed";
}

/** Whether nothing more will happen to it unless someone acts. */
export function hasSettled(run: CheckRun | null | undefined): boolean {
  return !["running", "mending"].includes(verdictOf(run));
}

/** Settles a run that cannot go on. A check that had not ended fails, with this cause. */
export function givenUp(run: CheckRun, cause: CheckResult["cause"]): CheckRun {
  const checks = run.checks.map((check): CheckResult => {
    return ["waiting", "running"].includes(check.result) ? { name: check.name, result: "failed", cause } : check;
  });
  return { ...run, checks, isMending: false };
}
