/** What a pull request's status means, in the words that pages and notifications use. */
import { count } from "../wording.ts";
import type { PullRequestProblem, PullRequestStatus } from "./status.ts";

type Checks = NonNullable<PullRequestStatus["results"]>["checks"];

/** Checks that were all skipped have shown nothing, so they are not passing. */
export function checksVerdict({ passed, failed, pending }: Checks): "failed" | "pending" | "passed" | "none" {
  if (failed > 0) return "failed";
  if (pending > 0) return "pending";
  return passed > 0 ? "passed" : "none";
}

/** Undefined unless a failure or a request for changes waits to be sent to the agent. */
export function describeFeedback(status: PullRequestStatus | null): string | undefined {
  if (status?.state !== "open") return undefined;
  const { failures, changeRequests } = status.unsent;
  const what = [failures > 0 && "failing checks", changeRequests > 0 && "a request for changes"].filter(Boolean);
  return what.length > 0 ? `has ${what.join(" and ")}` : undefined;
}

/** A merge on the computer goes past whatever GitHub would hold against the pull request. */
export function warnBeforeMerge(status: PullRequestStatus | null): string[] {
  if (status?.state !== "open") return [];
  const { checks, changeRequests = 0 } = status.results ?? {};
  const against = [
    ...(checks?.failed ? [count(checks.failed, "failing check")] : []),
    ...(changeRequests > 0 ? ["a request for changes"] : []),
  ];
  const held = against.length > 0 ? `, with ${against.join(" and ")}` : "";
  return [`Its pull request is open${held}. This merges on the computer, and not on GitHub.`];
}

export const PROBLEM_WORDS: Record<PullRequestProblem, string> = {
  no_gh: "There is no gh on the computer, so it cannot follow the pull request. Install the GitHub CLI.",
  signed_out: "gh is not signed in on the computer, so it cannot follow the pull request. Run there:\ngh auth login",
  rate_limited: "GitHub's rate limit is used up. The computer asks again as soon as GitHub allows it.",
  not_found: "GitHub does not show this pull request to the account that gh is signed in to.",
  unreachable: "GitHub did not answer. The computer keeps trying.",
};

export const CAVEAT_WORDS: Record<NonNullable<PullRequestStatus["caveat"]>, string> = {
  later_work: "The task had work that the pull request lacked, so the merge did not mark it done.",
  other_base: "It went into another branch than the task's base, so the merge did not mark the task done.",
  not_a_person: "An app merged it, and only a person marks a task done.",
};
