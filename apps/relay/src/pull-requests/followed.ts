/** What this computer keeps of each task's pull request, and what the server is told of it. */
import { type PullRequestStatus, pullRequestStatus } from "@handback/protocol/pull-requests/status";
import { objectId } from "@handback/protocol/review/changes";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFolder } from "../store/stored-file.ts";
import type { Check, Sighting } from "./read-pull-requests.ts";

/** Text for the agent, with the ids of the checks, reviews, threads and comments that it quotes. */
const feedback = z.object({ digest: z.string(), text: z.string(), ids: z.array(z.string()) });
export type Feedback = z.output<typeof feedback>;

const followed = z.object({
  taskId: z.uuid(),
  base: z.string(),
  /** The commit that the person last pushed. */
  pushed: objectId,
  /** The head before that push, for as long as GitHub still answers with it. */
  replaced: objectId.optional(),
  /** As the server was last told. */
  status: pullRequestStatus,
  /** The latest texts that a browser was shown. */
  shown: z.array(feedback),
  /** The ids that an agent has read. */
  sent: z.array(z.string()),
  /** The digest of the last text that one has read. */
  lastSent: z.string().optional(),
  /** The end of a rate limit, by this computer's clock. */
  retryAt: z.number().optional(),
});
export type Followed = z.output<typeof followed>;

export const NOTHING_UNSENT = { failures: 0, changeRequests: 0, threads: 0 };
const STATES = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const;

export function followedFolder(paths: Paths): StoredFolder<Followed> {
  return new StoredFolder(paths.pullRequests, { version: 1, schema: followed });
}

export function unsentFailures({ sent }: Followed, { checks }: Sighting): Check[] {
  return (checks ?? []).filter(({ id, outcome }) => outcome === "failed" && !sent.includes(id));
}

export function statusOf(known: Followed, sighting: Sighting): PullRequestStatus {
  const { headRefOid: head, isDraft, checks, latestOpinionatedReviews, reviewThreads } = sighting;
  const reviews = latestOpinionatedReviews.nodes.filter(({ state }) => /^(APPROVED|CHANGES_REQUESTED)$/.test(state));
  const current = reviews.filter(({ commit }) => commit?.oid === head);
  const isUnsent = ({ id }: { id: string }): boolean => !known.sent.includes(id);
  const having = (outcome: Check["outcome"]): number => checks?.filter((each) => each.outcome === outcome).length ?? 0;
  const approvals = current.filter(({ state }) => state === "APPROVED").length;
  return {
    url: known.status.url,
    state: STATES[sighting.state],
    isDraft,
    head,
    results: checks && {
      checks: {
        passed: having("passed"),
        failed: having("failed"),
        pending: having("pending"),
        skipped: having("skipped"),
      },
      approvals,
      changeRequests: current.length - approvals,
      earlierReviews: reviews.length - current.length,
      hasConflicts: sighting.mergeable === "CONFLICTING",
    },
    unsent: {
      failures: unsentFailures(known, sighting).length,
      changeRequests: reviews.filter(({ state }) => state === "CHANGES_REQUESTED").filter(isUnsent).length,
      threads: reviewThreads.nodes.filter(({ isResolved }) => !isResolved).filter(isUnsent).length,
    },
  };
}
