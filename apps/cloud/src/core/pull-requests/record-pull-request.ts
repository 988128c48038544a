/** Stores what a computer says of a task's pull request, and marks the task done once a person has merged that. */
import type { FactOf } from "@handback/protocol/link/facts";
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";
import { describeFeedback } from "@handback/protocol/pull-requests/wording";
import { type AccountContext, changeWorkspace } from "../context.ts";
import { lockSession } from "../sessions/find-session.ts";
import { recordEvent } from "../sessions/history.ts";
import { findOwnSession } from "../sessions/runs.ts";
import { changeStatus } from "../tasks/task-status.ts";
import { pullRequestOf, type StoredPullRequest } from "./stored-pull-request.ts";

/** One more failure of the same commit calls nobody a second time. */
function hasNewFeedback(status: PullRequestStatus, earlier: PullRequestStatus | null): boolean {
  if (!describeFeedback(status)) return false;
  if (!earlier || !describeFeedback(earlier) || earlier.head !== status.head) return true;
  return status.unsent.changeRequests > earlier.unsent.changeRequests;
}

export function recordPullRequest(ctx: AccountContext, fact: FactOf<"pull_request">): Promise<void> {
  const { workspaceId, status } = fact;
  return changeWorkspace({ ...ctx, actor: { ...ctx.actor, name: "GitHub" }, workspaceId }, async (tx) => {
    const { session, task } = await lockSession(tx, (await findOwnSession(tx, fact.sessionId)).id);
    if (!task) return;
    const stored = pullRequestOf(task);
    const earlier = stored?.url === status.url ? stored : null;
    const isCurrent = task.currentSessionId === session.id;
    // A later session, on another computer, has opened its own.
    if (stored && !earlier && !isCurrent) return;
    const feedbackAt = hasNewFeedback(status, earlier) ? tx.now.getTime() : earlier?.feedbackAt;
    const pullRequest: StoredPullRequest = { ...status, feedbackAt };
    await tx.db.task.updateMany({ where: { id: task.id }, data: { pullRequest } });
    if (status.state === "open" || status.state === earlier?.state) return;
    await recordEvent(tx, session.id, `pull_request_${status.state}`);
    // A task that was canceled, sent back or taken up again meanwhile stays as it is.
    const isInReview = isCurrent && task.status === "in_review" && session.state === "finished";
    if (status.state === "merged" && !status.caveat && isInReview && !task.project.archived) {
      await changeStatus(tx, task, "done", { hasMerged: true, leavesUnmerged: true, endsSession: true });
    }
  });
}
