/** Undoes a deletion. The tasks get their keys, places and histories back, but no agent, launch or place in a queue. */
import { withServerScope } from "@handback/db/workspace-scope";
import { LIMITS } from "@handback/protocol/limits";
import { requireActor } from "../actor.ts";
import { type Context, reshapeWorkspace, type Work } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import { idsDownstream } from "../tasks/dependencies.ts";
import { indexWords } from "../tasks/word-index.ts";
import { logActivity } from "../workspaces/activity.ts";
import { type DeletionChoice, findDeletion, viewDeletion } from "./kept-deletions.ts";
import { restoreOwnedRows } from "./owned-rows.ts";

export interface Restored {
  keys: string;
  /** How many dependencies could not come back. */
  lostLinks: number;
}

/** Removes the dependencies that have come back, but that the changes since then rule out. Returns how many. */
async function dropUnfitLinks(tx: Work, taskIds: string[]): Promise<number> {
  const { db } = tx;
  let dropped = await db.execute`
    DELETE FROM dependencies
    WHERE (task_id = ANY(${taskIds}::uuid[]) OR prerequisite_id = ANY(${taskIds}::uuid[]))
      AND (SELECT project_id FROM tasks WHERE id = task_id) <> (SELECT project_id FROM tasks WHERE id = prerequisite_id)`;
  // Any new cycle passes through a task that stayed, and that now waits for a restored one.
  const incoming = await db.query<{ taskId: string; prerequisiteId: string }>`
    SELECT task_id AS "taskId", prerequisite_id AS "prerequisiteId" FROM dependencies
    WHERE prerequisite_id = ANY(${taskIds}::uuid[]) AND task_id <> ALL(${taskIds}::uuid[])`;
  for (const link of incoming) {
    const isOneTooMany = (await db.dependency.count({ where: { taskId: link.taskId } })) > LIMITS.list;
    if (isOneTooMany || (await idsDownstream(tx, link.taskId)).has(link.prerequisiteId))
      dropped += (await db.dependency.deleteMany({ where: link })).count;
  }
  return dropped;
}

/** Does to the restored rows what `releaseMember` did to the others, for whoever has left meanwhile. */
function releaseFormerMembers({ db, workspaceId }: Work, taskIds: string[]): Promise<void> {
  return withServerScope(db, async () => {
    await db.execute`
      WITH members AS (SELECT user_id FROM memberships WHERE workspace_id = ${workspaceId}::uuid), untied AS (
        UPDATE tasks SET computer_id = NULL WHERE id = ANY(${taskIds}::uuid[])
          AND (SELECT user_id FROM computers WHERE id = computer_id) NOT IN (SELECT user_id FROM members)
      )
      UPDATE sessions SET folder = NULL, last_output = NULL
      WHERE task_id = ANY(${taskIds}::uuid[]) AND coalesce(user_id NOT IN (SELECT user_id FROM members), true)`;
  });
}

export function restoreTasks(ctx: Context, choice: DeletionChoice): Promise<Restored> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    const deletion = await findDeletion(tx, choice);
    const { id, projectId, numbers, project, fileIds } = deletion;
    const { keys } = viewDeletion(deletion, project);
    holdToQuota(tx, "tasks");
    holdToQuota(tx, "text");
    if (fileIds.length > 0) holdToQuota(tx, "images");
    const missing = await restoreOwnedRows(tx, id);
    const tasks = await tx.db.query<{ id: string }>`
      SELECT id FROM tasks WHERE project_id = ${projectId}::uuid AND number = ANY(${numbers}::int[])`;
    const taskIds = tasks.map((task) => task.id);
    const lostLinks = (missing.dependencies ?? 0) + (await dropUnfitLinks(tx, taskIds));
    await releaseFormerMembers(tx, taskIds);
    await indexWords(tx, taskIds);
    await tx.db.deletion.delete({ where: { id }, select: { id: true } });
    await logActivity(tx, `restored ${keys}`, taskIds.length === 1 ? taskIds[0] : null);
    return { keys, lostLinks };
  });
}
