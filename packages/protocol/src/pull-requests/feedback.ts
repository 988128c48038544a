/** The one payload of a `view_feedback` channel, as JSON. A `send_back` order names the text by its digest. */
export type FeedbackAnswer = { text: string; digest: string } | { problem: string };

/** The reply that goes with such text. Unlike that text, it is the user's own, and the server stores it. */
export const FEEDBACK_REPLY =
  "The pull request has failing checks or review comments, which are quoted below. Mend what they rightly point out, and hand back again.";
