/** Gives a working agent the edited text of its task, and sees to it that the agent reads that before it hands back. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { revisedMessage } from "@handback/protocol/sessions/guidance";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Job } from "../policy/ledger.ts";
import { requireTask, runOf, type SessionRecord, type SessionRecords } from "../sessions/records.ts";
import type { Mailbox } from "./mailbox.ts";

export interface RevisionParts {
  records: Pick<SessionRecords, "change">;
  mailbox: Pick<Mailbox, "post" | "withdraw">;
  outboxSender: Reporter;
}

/** The mailbox refuses if the agent has the message already, and then nothing is left to do. */
function withdrawNotice({ mailbox }: RevisionParts, { sessionId, unreadRevision }: SessionRecord): void {
  if (unreadRevision) mailbox.withdraw(sessionId, unreadRevision).catch(() => undefined);
}

function checkRevisable(record: SessionRecord, { project, brief }: ActionOf<"revise_task">): void {
  if (record.project.id !== project.id || record.brief?.id !== brief.id || record.brief.key !== brief.key) {
    throw new Refusal("refused", "That session is of another task.");
  }
  if (record.where !== "terminal" || !isActive(record.state)) {
    throw new Refusal(
      "conflict",
      `Its agent is no longer at work on ${brief.key}. Request changes to its report instead.`,
    );
  }
}

export function reviseTask(
  parts: RevisionParts,
  record: SessionRecord,
  job: Job & { action: ActionOf<"revise_task"> },
): void {
  const { id, action, askedBy } = job;
  const { brief } = action;
  checkRevisable(record, action);
  // First, since the mailbox may refuse, and the agent must then keep the copy that it knows.
  parts.mailbox.post(record, { id, text: revisedMessage(brief.key), from: { kind: "person", name: askedBy.name } });
  withdrawNotice(parts, record);
  parts.records.change(record, { brief, unreadRevision: id });
  parts.outboxSender.report({ type: "revised", ...runOf(record), brief, by: askedBy.name });
}

/** Its verdicts name items by number, so they would be taken for verdicts on a list that it has not seen. */
export function checkRevisionRead(record: SessionRecord): void {
  if (!record.unreadRevision) return;
  throw new Refusal(
    "conflict",
    `The user has edited ${requireTask(record).key} since you read it, so nothing was handed back.`,
    {
      hint: "Call start_task to read the new text, do what it asks, and then call finish_task again.",
    },
  );
}

/** `revision` is the one that was unread when the agent asked for its task. A later one stays unread. */
export function noteRevisionRead(parts: RevisionParts, record: SessionRecord, revision: string | undefined): void {
  if (!revision || revision !== record.unreadRevision) return;
  withdrawNotice(parts, record);
  parts.records.change(record, { unreadRevision: undefined });
}
