/** A pull request's state, and the results of its head commit. */
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";
import { checksVerdict } from "@handback/protocol/pull-requests/wording";
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";

function Results({ results }: Pick<PullRequestStatus, "results">): ReactNode {
  if (!results) return <Badge tone="neutral">No results yet</Badge>;
  const { checks, approvals, changeRequests, earlierReviews, hasConflicts } = results;
  const verdict = checksVerdict(checks);
  return (
    <>
      {verdict === "failed" && <Badge tone="bad">CI: {checks.failed} failed</Badge>}
      {verdict === "pending" && <Badge tone="warn">CI: {checks.pending} pending</Badge>}
      {verdict === "passed" && <Badge tone="good">CI: {checks.passed} passed</Badge>}
      {verdict === "none" && <Badge tone="neutral">CI: no checks ran</Badge>}
      {changeRequests > 0 && <Badge tone="bad">Changes requested</Badge>}
      {approvals > 0 && <Badge tone="good">{count(approvals, "approval")}</Badge>}
      {earlierReviews > 0 && <Badge tone="neutral">{count(earlierReviews, "review")} of earlier commits</Badge>}
      {hasConflicts && <Badge tone="warn">Conflicts on GitHub</Badge>}
    </>
  );
}

export function PullRequestBadges({ status }: { status: PullRequestStatus }): ReactNode {
  if (status.state === "merged") return <Badge tone="good">Merged on GitHub</Badge>;
  if (status.state === "closed") return <Badge tone="warn">Closed on GitHub</Badge>;
  return (
    <>
      <Badge tone={status.isDraft ? "neutral" : "accent"}>{status.isDraft ? "Draft" : "Open"} pull request</Badge>
      <Results results={status.results} />
    </>
  );
}
