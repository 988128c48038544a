/** A task's pull request, as its computer last told of it. */
import type { Task } from "@handback/db/generated/client";
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";

/** `feedbackAt` is when it last gained something for the Inbox, in the cloud's milliseconds. */
export type StoredPullRequest = PullRequestStatus & { feedbackAt?: number | undefined };

export function pullRequestOf(task: Pick<Task, "pullRequest"> | null): StoredPullRequest | null {
  return (task?.pullRequest ?? null) as StoredPullRequest | null;
}
