/** Who did what in a workspace. What happens inside a session is in that session's history. */
import type { WorkspaceEvent } from "@handback/db/generated/client";
import { taskKey } from "@handback/protocol/tasks/keys";
import { isAgent, requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { type LogPage, type LogPosition, readLogPage } from "../log-pages.ts";

export type ActivityView = Pick<WorkspaceEvent, "text" | "by" | "agent" | "at"> & {
  id: string;
  taskKey: string | null;
};

export type ActivityPage = LogPage<ActivityView>;

/** `text` follows the actor's name, as in "created DEV-1". */
export async function logActivity(
  { db, workspaceId, actor, now }: Pick<Work, "db" | "workspaceId" | "actor" | "now">,
  text: string,
  taskId: string | null = null,
): Promise<void> {
  const agent = isAgent(actor) ? actor.name : null;
  await db.execute`
    INSERT INTO workspace_events (workspace_id, task_id, text, "by", agent, at)
    SELECT ${workspaceId}::uuid, ${taskId}::uuid, ${text}, name, ${agent}, ${now}::timestamptz
    FROM users WHERE id = ${actor.userId}::uuid`;
}

export function listActivity(
  ctx: Context,
  { taskId, ...position }: LogPosition & { taskId?: string },
): Promise<ActivityPage> {
  requireActor(ctx.actor, "person");
  return readLogPage(position, async (query) => {
    const rows = await readWorkspace(ctx, ({ db, workspaceId }) =>
      db.workspaceEvent.findMany({
        ...query,
        where: { ...query.where, workspaceId, taskId },
        include: { task: { select: { number: true, project: { select: { key: true } } } } },
      }),
    );
    return rows.map(({ id, text, by, agent, at, task }) => {
      return { id: String(id), text, by, agent, at, taskKey: task && taskKey(task.project.key, task.number) };
    });
  });
}
