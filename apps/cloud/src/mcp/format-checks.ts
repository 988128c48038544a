/** A run of checks as a few words for a model. */
import type { CheckRun } from "@handback/protocol/checks/results";

export function formatChecks(run: CheckRun): string {
  if (run.checks.length === 0) return "no checks";
  const results = run.checks.map(({ name, result, failsOnBase }) =>
    run.isStale && result === "passed"
      ? `${name} stale`
      : `${name} ${result}${failsOnBase ? " (on the base too)" : ""}`,
  );
  return `checks${run.isStale ? " of earlier work" : ""}: ${results.join(", ")}`;
}
