/** What came of a queue, as counts and as one sentence. It imports only types from the schemas. */
import type { EntryStatus } from "./state.ts";
import type { EntryState } from "./vocabulary.ts";
import { needsApproval } from "./wording.ts";

/** In the sentence's order, with the words for one entry and for several. */
const GROUPS = {
  passed: ["passed", "passed"],
  unchecked: ["handed back without checks", "handed back without checks"],
  failedChecks: ["failed its checks", "failed their checks"],
  failedStart: ["could not start", "could not start"],
  needYou: ["needs you", "need you"],
  running: ["is running", "are running"],
  waiting: ["is waiting", "are waiting"],
  expired: ["expired", "expired"],
  closed: ["left the queue", "left the queue"],
  removed: ["was removed", "were removed"],
} as const;

export type SummaryGroup = keyof typeof GROUPS;
export type QueueSummary = Record<SummaryGroup, number>;

const STATE_GROUPS: Record<EntryState, SummaryGroup> = {
  waiting: "waiting",
  running: "running",
  paused: "waiting",
  needs_person: "needYou",
  failed_start: "failedStart",
  passed: "passed",
  unchecked: "unchecked",
  failed_checks: "failedChecks",
  partial: "needYou",
  blocked: "needYou",
  removed: "removed",
  dropped: "closed",
  expired: "expired",
};

export function groupOf(entry: EntryStatus): SummaryGroup {
  return needsApproval(entry) ? "needYou" : STATE_GROUPS[entry.state];
}

export function summarizeQueue(entries: readonly EntryStatus[]): QueueSummary {
  const summary = Object.fromEntries(Object.keys(GROUPS).map((group) => [group, 0])) as QueueSummary;
  for (const entry of entries) summary[groupOf(entry)]++;
  return summary;
}

/** Such as "7 passed, 1 failed its checks, 2 need you". */
export function describeSummary(summary: QueueSummary): string {
  const parts = Object.entries(GROUPS).flatMap(([group, [one, several]]) => {
    const amount = summary[group as SummaryGroup];
    return amount === 0 ? [] : `${amount} ${amount === 1 ? one : several}`;
  });
  return parts.join(", ") || "Nothing is queued";
}
