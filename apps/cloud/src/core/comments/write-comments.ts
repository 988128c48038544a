/** People write, edit and delete their comments on a task. None of that changes the task's wording. */
import type { Comment } from "@handback/db/generated/client";
import { filled } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { taskReference } from "@handback/protocol/tasks/fields";
import { findMentions } from "@handback/protocol/tasks/mentions";
import { count } from "@handback/protocol/wording";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { serialId } from "../ids.ts";
import { alertMentioned } from "../inbox/alerts.ts";
import { holdToQuota } from "../quotas.ts";
import { repeatable } from "../repeatable.ts";
import { type KeyedTask, lockTaskToChange } from "../tasks/find-task.ts";
import { replaceWords } from "../tasks/word-index.ts";
import { listMembers } from "../workspaces/list-members.ts";
import { may } from "../workspaces/roles.ts";

const comment = filled(LIMITS.comment).overwrite((value) => value.replace(/\r\n?/g, "\n"));

export const newComment = z.object({ task: taskReference, comment });
export const commentChoice = z.object({ task: taskReference, id: serialId });
/** `was` is the text as its writer last saw it, which another tab of theirs may have changed. */
export const commentEdit = commentChoice.extend({ comment, was: comment });

/** Tells those whom the text newly mentions, and takes the alert back from those whom it no longer does. */
async function updateMentions(tx: Work, saved: Comment, before: string): Promise<void> {
  const members = await listMembers(tx);
  const idsIn = (text: string): string[] => findMentions(text, members).map(({ userId }) => userId);
  const [earlier, present] = [idsIn(before), idsIn(saved.text)];
  await tx.db.taskAlert.deleteMany({ where: { commentId: saved.id, userId: { notIn: present } } });
  await alertMentioned(
    tx,
    saved,
    present.filter((userId) => !earlier.includes(userId)),
  );
}

function storeComment(ctx: Context, input: z.output<typeof newComment>): Promise<string> {
  const { userId, name: by } = requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTaskToChange(tx, input.task);
    const { id: taskId, workspaceId } = task;
    if ((await tx.db.comment.count({ where: { taskId } })) >= LIMITS.commentsPerTask) {
      throw new Refusal(
        "refused",
        `${task.key} has its ${count(LIMITS.commentsPerTask, "comment")}. Go on in a new task.`,
      );
    }
    holdToQuota(tx, "text");
    const saved = await tx.db.comment.create({
      data: { workspaceId, taskId, userId, by, text: input.comment, at: tx.now },
    });
    await replaceWords(tx, task, [], [saved.text]);
    // Whoever writes on a task has dealt with what called them to it.
    await tx.db.taskAlert.deleteMany({ where: { taskId, userId } });
    await updateMentions(tx, saved, "");
    return String(saved.id);
  });
}

/** Gives the comment's id. */
export const addComment = repeatable({
  name: "comment",
  create: storeComment,
  remember: (id) => id,
  find: (ctx, id) =>
    readWorkspace(ctx, async ({ db }) => ((await db.comment.count({ where: { id: BigInt(id) } })) ? id : null)),
});

async function lockComment(tx: Work, { task: key, id }: z.output<typeof commentChoice>): Promise<[KeyedTask, Comment]> {
  requireActor(tx.actor, "person");
  const task = await lockTaskToChange(tx, key);
  const found = await tx.db.comment.findFirst({ where: { id: BigInt(id), taskId: task.id } });
  if (!found) throw new Refusal("not_found", "That comment has been deleted.");
  return [task, found];
}

export function editComment(ctx: Context, input: z.output<typeof commentEdit>): Promise<void> {
  return changeWorkspace(ctx, async (tx) => {
    const [task, { id, userId, text }] = await lockComment(tx, input);
    if (userId !== tx.actor.userId) throw new Refusal("refused", "Only its author may edit a comment.");
    if (text === input.comment) return;
    if (text !== input.was) throw new Refusal("conflict", "The comment changed meanwhile. What you typed is kept.");
    if (Buffer.byteLength(input.comment) > Buffer.byteLength(text)) holdToQuota(tx, "text");
    const saved = await tx.db.comment.update({ where: { id }, data: { text: input.comment, editedAt: tx.now } });
    await replaceWords(tx, task, [text], [saved.text]);
    await updateMentions(tx, saved, text);
  });
}

/** A comment that was imported, or whose author's account is gone, would otherwise stay for ever. */
export function mayDelete({ actor, role }: Work, { userId }: Comment): boolean {
  return userId === null ? may(role, "delete_comments") : userId === actor.userId;
}

export function deleteComment(ctx: Context, input: z.output<typeof commentChoice>): Promise<void> {
  return changeWorkspace(ctx, async (tx) => {
    const [task, found] = await lockComment(tx, input);
    if (!mayDelete(tx, found)) throw new Refusal("refused", "Only its author may delete a comment.");
    await tx.db.comment.delete({ where: { id: found.id } });
    await replaceWords(tx, task, [found.text], []);
  });
}
