/** Deletes the tasks that an import made, except those that someone has put work into since. */
import { Refusal } from "@handback/protocol/refusal";
import type { UndoResult } from "@handback/protocol/tasks/import";
import { taskKey } from "@handback/protocol/tasks/keys";
import { requireActor } from "../actor.ts";
import { type Context, reshapeWorkspace } from "../context.ts";
import { deleteTasksById } from "../deletions/delete-tasks.ts";

export function undoImport(ctx: Context, { importId }: { importId: string }): Promise<UndoResult> {
  requireActor(ctx.actor, "person", "computer");
  return reshapeWorkspace(ctx, async (tx) => {
    const tasks = await tx.db.query<{ id: string; projectKey: string; number: number; isKept: boolean }>`
      SELECT id, number, (SELECT key FROM projects WHERE id = project_id) AS "projectKey",
        edited_at > created_at OR current_session_id IS NOT NULL
          OR EXISTS (SELECT FROM sessions WHERE task_id = tasks.id)
          OR EXISTS (SELECT FROM comments WHERE task_id = tasks.id)
          OR EXISTS (SELECT FROM former_keys WHERE task_id = tasks.id)
          OR EXISTS (SELECT FROM dependencies WHERE prerequisite_id = tasks.id) AS "isKept"
      FROM tasks WHERE import_id = ${importId}::uuid ORDER BY number`;
    if (tasks.length === 0) throw new Refusal("not_found", "This workspace has no tasks from that import.");
    const untouched = tasks.flatMap(({ id, isKept }) => (isKept ? [] : id));
    await deleteTasksById(tx, untouched, true);
    const kept = tasks.flatMap(({ projectKey, number, isKept }) => (isKept ? taskKey(projectKey, number) : []));
    return { deleted: untouched.length, kept };
  });
}
