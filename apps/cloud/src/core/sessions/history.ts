/** A session's history: timed events, each with who caused it. */

import type { Delivery } from "@handback/protocol/review/changes";
import type { Step } from "@handback/protocol/sessions/transitions";
import type { ProgressKind } from "@handback/protocol/sessions/vocabulary";
import type { Reply } from "@handback/protocol/tasks/brief";
import type { Work } from "../context.ts";

export const OTHER_EVENT_TYPES = [
  "asked",
  "answered",
  "launched",
  "started_outside",
  "plan",
  "revised",
  "late_report",
  "terminal_ended",
  "merge_queued",
  "merge_stopped",
  "merge_withdrawn",
  "merged_anyway",
  "pull_request_merged",
  "pull_request_closed",
] as const;

export type EventType = Step | ProgressKind | Reply["kind"] | Delivery | (typeof OTHER_EVENT_TYPES)[number];

export async function recordEvent(tx: Work, sessionId: string, type: EventType, text = ""): Promise<void> {
  const data = { workspaceId: tx.workspaceId, sessionId, type, text, by: tx.actor.name, at: tx.now };
  await tx.db.sessionEvent.create({ data, select: { id: true } });
}
