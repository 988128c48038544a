/** What a push means for a task's pull request. */
import type { ReviewOffer } from "../review/review-offer.ts";

/** One that nothing follows, such as one from release 0.1.0, is known only from the history. */
export function hasOpenPullRequest({ pullRequest, delivered }: ReviewOffer): boolean {
  return pullRequest ? pullRequest.state === "open" : Boolean(delivered.pull_request);
}

export function pushLabel(offer: ReviewOffer): string {
  return hasOpenPullRequest(offer) ? "Update the pull request" : "Push and open a pull request";
}

/** The local base may lack that work until it is pulled, but must not get it a second time. */
export function isMergedOnGithub({ pullRequest, workState }: ReviewOffer): boolean {
  return pullRequest?.state === "merged" && workState === "merged";
}

/** Where the browser keeps why a push opened no pull request. */
export function problemsTopic({ sessionId }: ReviewOffer): string {
  return `pull-request:${sessionId}`;
}
