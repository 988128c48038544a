/** A task's comments and its changes as one list, a page at a time. Each page costs the same, however long the list. */
import type { Comment } from "@handback/db/generated/client";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { serialId } from "../ids.ts";
import type { ActivityView } from "../workspaces/activity.ts";
import { mayDelete } from "./write-comments.ts";

const PAGE_SIZE = 30;

const lenientId = serialId.optional().catch(undefined);

/** From a page's address, where a part that makes no sense is left out. */
export const timelinePosition = z.object({
  /** The page has only the changes and comments below these ids. */
  changesBefore: lenientId,
  commentsBefore: lenientId,
  /** The page has this comment, wherever it is. */
  comment: lenientId,
});
export type TimelinePosition = z.output<typeof timelinePosition>;

export type CommentView = Pick<Comment, "by" | "text" | "at" | "editedAt"> & {
  kind: "comment";
  id: string;
  isOwn: boolean;
  mayDelete: boolean;
};
type ChangeView = Omit<ActivityView, "taskKey"> & { kind: "change" };
type Entry = CommentView | ChangeView;

export interface Timeline {
  /** Oldest first. */
  entries: Entry[];
  /** Gives the page before this one, if there is one. */
  earlier: TimelinePosition | null;
  isLatest: boolean;
}

/** Keeps the order of each list, so that a page ends at one id in each. Both are newest first. */
function interleave(comments: Entry[], changes: Entry[]): Entry[] {
  const merged: Entry[] = [];
  while (comments[0] && changes[0]) merged.push(...(comments[0].at >= changes[0].at ? comments : changes).splice(0, 1));
  return [...merged, ...comments, ...changes];
}

/** `until` leaves out the changes after a time. */
async function readPage(tx: Work, taskId: string, position: TimelinePosition, until?: Date): Promise<Timeline> {
  const { commentsBefore, changesBefore } = position;
  const latest = { orderBy: { id: "desc" }, take: PAGE_SIZE + 1 } as const;
  const below = (id: string | undefined): { lt: bigint } | undefined => (id ? { lt: BigInt(id) } : undefined);
  const comments = await tx.db.comment.findMany({ ...latest, where: { taskId, id: below(commentsBefore) } });
  const changes = await tx.db.workspaceEvent.findMany({
    ...latest,
    where: { taskId, id: below(changesBefore), at: until && { lte: until } },
  });
  const entries = interleave(
    comments.map((comment) => {
      const { id, by, text, at, editedAt } = comment;
      const rights = { isOwn: comment.userId === tx.actor.userId, mayDelete: mayDelete(tx, comment) };
      return { kind: "comment", id: String(id), by, text, at, editedAt, ...rights };
    }),
    changes.map(({ id, by, agent, text, at }) => ({ kind: "change", id: String(id), by, agent, text, at })),
  );
  const rest = entries.splice(PAGE_SIZE);
  const nextOf = (kind: Entry["kind"]): string => String(BigInt(rest.find((one) => one.kind === kind)?.id ?? -1) + 1n);
  return {
    entries: entries.reverse(),
    earlier: rest.length > 0 ? { commentsBefore: nextOf("comment"), changesBefore: nextOf("change") } : null,
    isLatest: !commentsBefore && !changesBefore,
  };
}

export function getTimeline(ctx: Context, taskId: string, position: TimelinePosition = {}): Promise<Timeline> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const page = await readPage(tx, taskId, position);
    const { comment: wanted } = position;
    if (!wanted || page.entries.some(({ kind, id }) => kind === "comment" && id === wanted)) return page;
    const comment = await tx.db.comment.findFirst({ where: { id: BigInt(wanted), taskId } });
    return comment ? readPage(tx, taskId, { commentsBefore: String(comment.id + 1n) }, comment.at) : page;
  });
}
