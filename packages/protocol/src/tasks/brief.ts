/** A task's text as someone saw and approved it. A launch carries it, and the launched agent reads no other. */

import { z } from "zod";
import { type Attachment, attachments } from "../attachments/attachment.ts";
import { formatAttachments } from "../attachments/wording.ts";
import { list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { numbered, paragraphs } from "../wording.ts";
import { formatDiscussion } from "./discussion.ts";
import { taskSource } from "./import.ts";
import { describeSource } from "./source.ts";

/** What the user wrote back to a report. */
export const reply = z.object({
  kind: z.enum(["changes", "answers"]),
  text: text(LIMITS.document).regex(/\S/, "must not be blank"),
  attachments: attachments.optional(),
});
export type Reply = z.output<typeof reply>;

const discussion = z.object({
  comments: list(z.object({ by: text(LIMITS.item), text: text(LIMITS.comment) }), LIMITS.briefComments),
  hasEarlier: z.boolean(),
});

export const brief = z.object({
  id: z.uuid(),
  key: text(LIMITS.name),
  title: text(LIMITS.title),
  description: text(LIMITS.document),
  doneWhen: list(text(LIMITS.item), LIMITS.list),
  /** Left out if there are none. */
  attachments: attachments.optional(),
  /** Left out if there are no comments. It is no part of the wording, so a later comment outdates nothing. */
  discussion: discussion.optional(),
  /** Left out unless it was imported. */
  importedFrom: taskSource.optional(),
  /** Stands until the next hand-back. */
  reply: reply.nullable(),
});
export type Brief = z.output<typeof brief>;

/** The reply's, and then the task's own. */
export function attachmentsOf(task: Brief): Attachment[] {
  return [...(task.reply?.attachments ?? []), ...(task.attachments ?? [])];
}

export type Wording = Pick<Brief, "title" | "description" | "doneWhen" | "attachments">;

/** The same for two tasks exactly if they ask for the same. */
export function wordingText({ title, description, doneWhen, attachments: files = [] }: Wording): string {
  return JSON.stringify([title, description, doneWhen, ...files.map(({ name, sha256 }) => [name, sha256])]);
}

export function sameWording(one: Wording, other: Wording): boolean {
  return wordingText(one) === wordingText(other);
}

const REPLY_HEADINGS: Record<Reply["kind"], string> = {
  changes: "The user reviewed the last report and asks for these changes. Make them first:",
  answers: "The user answered the last report's questions. Go on with these answers:",
};

/** The task for an agent to read. `facts` are lines about it, shown under the title. */
export function formatBrief(task: Brief, facts: readonly string[] = []): string {
  return paragraphs(
    task.reply && `${REPLY_HEADINGS[task.reply.kind]}\n${task.reply.text}`,
    formatAttachments(task.reply?.attachments),
    [`${task.key}: ${task.title}`, ...facts, ...(task.importedFrom ? [describeSource(task.importedFrom)] : [])].join(
      "\n",
    ),
    task.description && `Description:\n${task.description}`,
    task.doneWhen.length > 0 && `Done when:\n${numbered(task.doneWhen)}`,
    formatAttachments(task.attachments),
    task.discussion && formatDiscussion(task.discussion),
  );
}
