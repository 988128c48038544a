/**
 * A task, a reply and an answer each keep their list of attachments in a JSON column, so reading them takes no join.
 * Each file is a row of `images` that has a name, and so shares the images' quota, store, export and backup.
 */
import type { Prisma } from "@handback/db/generated/client";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import type { Reply } from "@handback/protocol/tasks/brief";

/** Postgres sorts an object's keys its own way, and pages compare these lists as text. */
export function attachmentsIn(column: Prisma.JsonValue | undefined): Attachment[] {
  return ((column ?? []) as Attachment[]).map(({ id, name, type, size, sha256 }) => ({ id, name, type, size, sha256 }));
}

/** For a brief or a reply, which leaves an empty list out. */
export function ifAttached(column: Prisma.JsonValue | undefined): { attachments?: Attachment[] } {
  const attachments = attachmentsIn(column);
  return attachments.length > 0 ? { attachments } : {};
}

interface ReplyColumns {
  replyKind: Reply["kind"] | null;
  replyText: string | null;
  replyAttachments: Prisma.JsonValue;
}

/** Of a task or a report. */
export function replyIn({ replyKind, replyText, replyAttachments }: ReplyColumns): Reply | null {
  return replyKind && replyText !== null ? { kind: replyKind, text: replyText, ...ifAttached(replyAttachments) } : null;
}
