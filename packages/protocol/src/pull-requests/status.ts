/** What the cloud may store about a pull request: its address, states and counts, and none of its text. */
import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { objectId } from "../review/changes.ts";
import { PULL_REQUEST_URL } from "./address.ts";

const amount = z.int().min(0);

export const pullRequestStatus = z.object({
  url: z.string().max(LIMITS.url).regex(PULL_REQUEST_URL),
  state: z.enum(["open", "merged", "closed"]),
  isDraft: z.boolean(),
  head: objectId,
  /** Null until GitHub has spoken of `head`. `earlierReviews` are those of other commits. */
  results: z
    .object({
      checks: z.object({ passed: amount, failed: amount, pending: amount, skipped: amount }),
      approvals: amount,
      changeRequests: amount,
      earlierReviews: amount,
      hasConflicts: z.boolean(),
    })
    .nullable(),
  /** What the agent has not been given. */
  unsent: z.object({ failures: amount, changeRequests: amount, threads: amount }),
  /** Why the last look failed. The rest is then from the look before. */
  problem: z.enum(["no_gh", "signed_out", "rate_limited", "not_found", "unreachable"]).optional(),
  /** For a merged one: why that does not make its task done. */
  caveat: z.enum(["later_work", "other_base", "not_a_person"]).optional(),
});
export type PullRequestStatus = z.output<typeof pullRequestStatus>;
export type PullRequestProblem = NonNullable<PullRequestStatus["problem"]>;
