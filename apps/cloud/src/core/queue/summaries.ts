/** When a queue's person is due a summary: each time that it comes to rest with something new to tell. */
import type { Queue } from "@handback/db/generated/client";
import type { QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { hasResult } from "@handback/protocol/queue/vocabulary";
import { needsApproval } from "@handback/protocol/queue/wording";

/** A summary leaves the Inbox after this long. */
export const SUMMARY_MILLISECONDS = 7 * 24 * 60 * 60_000;

type Summaries = Pick<Queue, "told" | "summedUpAt">;

export const NOTHING_TOLD: Summaries = { told: [], summedUpAt: null };

function resultOf({ id }: QueueEntry): string {
  return `${id} result`;
}

/** Once a summary has told of an entry's result, its later hand-backs notify as any task's do. */
export function hasToldResult({ told }: Summaries, entry: QueueEntry): boolean {
  return told.includes(resultOf(entry));
}

/** Null if a summary has nothing to tell of it. A session's own Inbox item notifies of a question or a prompt at once. */
function newsOf(entry: QueueEntry): string | null {
  const { id, state, need } = entry;
  if (hasResult(state) || need === "stale_checks") return resultOf(entry);
  const isHalted = state === "failed_start" || state === "expired" || need === "stopped" || needsApproval(entry);
  return isHalted ? `${id} ${state}` : null;
}

export function summariesAfter(earlier: Summaries, { entries, isAtRest }: QueueState, now: Date): Summaries {
  const { told, summedUpAt } = earlier;
  if (!isAtRest) return { told, summedUpAt };
  // A computer tells of its queue at each connection, also of one so old that the copy was pruned.
  const recent = entries.filter(({ endsAt }) => endsAt + SUMMARY_MILLISECONDS > now.getTime());
  const news = recent.flatMap((entry) => newsOf(entry) ?? []);
  const results = entries.map(resultOf).filter((result) => told.includes(result));
  const hasNews = news.some((one) => !told.includes(one));
  return { told: [...new Set([...results, ...news])], summedUpAt: hasNews ? now : summedUpAt };
}
