/** Mentions and assignments, which wait in their person's Inbox until they are seen. */
import type { Comment } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { taskKey } from "@handback/protocol/tasks/keys";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { serialId } from "../ids.ts";
import { NOT_ARCHIVED } from "../projects/find-project.ts";
import type { AlertItem } from "./items.ts";

/** Assignments by one person with shorter pauses than this between them are one item, and one notification. */
const BURST_MILLISECONDS = 10 * 60_000;
const TASKS_NAMED = 5;
/** More than a row of the Inbox shows. */
const QUOTED_CHARACTERS = 1000;

/** Call it once the tasks' assignees have been written. Nobody is told of what they or their own agent did. */
export async function alertAssignees({ db, actor, now }: Work, taskIds: readonly string[]): Promise<void> {
  await db.taskAlert.deleteMany({ where: { taskId: { in: [...taskIds] }, commentId: null } });
  await db.execute`
    WITH assigned AS (
      SELECT workspace_id, assignee_id, array_agg(id ORDER BY number) AS ids FROM tasks
      WHERE id = ANY(${taskIds}::uuid[]) AND assignee_id <> ${actor.userId}::uuid GROUP BY 1, 2
    ), items AS MATERIALIZED (
      SELECT assigned.*, name, coalesce((
        SELECT item_key FROM task_alerts
        WHERE user_id = assignee_id AND "by" = name AND joins_until > ${now}::timestamptz ORDER BY id DESC LIMIT 1
      ), gen_random_uuid()) AS item_key
      FROM assigned, users WHERE users.id = ${actor.userId}::uuid
    )
    INSERT INTO task_alerts (workspace_id, user_id, task_id, "by", item_key, joins_until, at)
    SELECT workspace_id, assignee_id, unnest(ids), name, item_key,
      ${new Date(now.getTime() + BURST_MILLISECONDS)}::timestamptz, ${now}::timestamptz
    FROM items`;
}

export async function alertMentioned({ db, now }: Work, comment: Comment, userIds: readonly string[]): Promise<void> {
  const { workspaceId, taskId, id: commentId, by } = comment;
  const data = userIds
    .filter((userId) => userId !== comment.userId)
    .map((userId) => ({ workspaceId, userId, taskId, commentId, by, itemKey: crypto.randomUUID(), at: now }));
  await db.taskAlert.createMany({ data });
}

/** An assignment that comes after a dismissal is news again. */
export async function endBurst({ db, actor }: Work, itemKey: string): Promise<void> {
  await db.taskAlert.updateMany({ where: { userId: actor.userId, itemKey }, data: { joinsUntil: null } });
}

type Row = Pick<AlertItem, "key" | "at" | "by" | "amount" | "comment"> & {
  tasks: { project: string; number: number; title: string }[];
};

/** The latest page of them. An assignment counts while its task is open and still theirs. Archived projects are left out. */
export async function listAlertItems({ db, actor: { userId } }: Work): Promise<AlertItem[]> {
  const rows = await db.query<Row>`
    SELECT key, at, "by", cardinality(ids) AS amount,
      (SELECT json_build_object('id', id::text, 'text', left(text, ${QUOTED_CHARACTERS}::int))
       FROM comments WHERE id = comment_id) AS comment,
      (SELECT json_agg(json_build_object('number', number, 'title', title,
         'project', (SELECT key FROM projects WHERE id = project_id)) ORDER BY number)
       FROM tasks WHERE id = ANY(ids[1:${TASKS_NAMED}::int])) AS tasks
    FROM (
      SELECT item_key::text AS key, min(at) AS at, "by", comment_id, array_agg(task_id ORDER BY id) AS ids
      FROM task_alerts
      WHERE user_id = ${userId}::uuid AND (
        SELECT ${NOT_ARCHIVED}
          AND (comment_id IS NOT NULL OR assignee_id = user_id AND status = ANY(${OPEN_STATUSES}::task_status[]))
        FROM tasks WHERE id = task_id)
      GROUP BY item_key, "by", comment_id ORDER BY max(id) DESC LIMIT ${LIMITS.page}
    ) items`;
  return rows.flatMap(({ tasks, ...item }) => {
    const [task, ...others] = tasks.map((one) => ({ ...one, key: taskKey(one.project, one.number) }));
    if (!task) return [];
    const kind = item.comment ? "mention" : "assignment";
    return { ...item, kind, userId, about: task, otherKeys: others.map(({ key }) => key) };
  });
}

export interface UnseenAlert {
  id: string;
  /** Null for an assignment. */
  commentId: string | null;
}

/** The reader's alerts on a task, for its page to mark as seen. */
export function listAlertsOn(ctx: Context, taskId: string): Promise<UnseenAlert[]> {
  return readWorkspace(ctx, async ({ db, actor }) => {
    const alerts = await db.taskAlert.findMany({ where: { taskId, userId: actor.userId } });
    return alerts.map(({ id, commentId }) => ({ id: String(id), commentId: commentId?.toString() ?? null }));
  });
}

export const seenAlert = z.object({ id: serialId });

export function markSeen(ctx: Context, { id }: z.output<typeof seenAlert>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    await tx.db.taskAlert.deleteMany({ where: { userId, id: BigInt(id) } });
    tx.emit({ kind: "dismissal", userId });
  });
}
