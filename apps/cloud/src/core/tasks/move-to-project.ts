/**
 * Moves tasks to another project, where each gets a new key. Their sessions and reports go with them as history, but
 * lose their computers: a worktree belongs to the old project's folder, so nothing may go on in it or be merged from it.
 */
import type { Project } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { projectReference } from "@handback/protocol/tasks/fields";
import { taskKey } from "@handback/protocol/tasks/keys";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, reshapeWorkspace, type Work } from "../context.ts";
import { checkNotArchived, findProject } from "../projects/find-project.ts";
import { logActivity } from "../workspaces/activity.ts";
import { findTask, type KeyedTask } from "./find-task.ts";
import { leaveProject } from "./leave-project.ts";
import { lockSelected, taskSelection } from "./selected-tasks.ts";
import { changeStatus } from "./task-status.ts";
import { indexWords, unindexWords } from "./word-index.ts";

export const tasksToMove = taskSelection.extend({ to: projectReference, isAgreed: z.boolean().optional() });

/** A task whose work stays behind on a computer is no longer in review, so that nothing takes that work for its own. */
async function startAfresh(tx: Work, tasks: readonly KeyedTask[]): Promise<void> {
  const stranded = await tx.db.session.findMany({
    where: {
      id: { in: tasks.flatMap(({ currentSessionId }) => currentSessionId ?? []) },
      computerId: { not: null },
      OR: [{ workState: null }, { workState: { not: "merged" } }],
    },
    select: { taskId: true },
  });
  for (const id of stranded.flatMap(({ taskId }) => taskId ?? [])) {
    const task = await findTask(tx, { id });
    if (isClosed(task.status)) continue;
    if (task.status !== "backlog") await changeStatus(tx, task, "todo");
    await tx.db.task.updateMany({ where: { id }, data: { currentSessionId: null } });
  }
}

/** They keep their order, at the end of the roadmap. Returns their new keys. */
async function renumber(tx: Work, tasks: readonly KeyedTask[], to: Project): Promise<string[]> {
  const { db, workspaceId } = tx;
  const ids = tasks.map(({ id }) => id);
  await unindexWords(tx, ids);
  await db.project.update({ where: { id: to.id }, data: { lastNumber: { increment: ids.length } } });
  await db.execute`
    UPDATE tasks SET project_id = ${to.id}::uuid, number = ${to.lastNumber}::int + place, rank = ${to.lastNumber}::int + place
    FROM unnest(${ids}::uuid[]) WITH ORDINALITY moved(id, place) WHERE tasks.id = moved.id`;
  await db.execute`
    INSERT INTO former_keys (workspace_id, key, task_id)
    SELECT ${workspaceId}::uuid, * FROM unnest(${tasks.map(({ key }) => key)}::text[], ${ids}::uuid[])
    ON CONFLICT (workspace_id, key) DO UPDATE SET task_id = excluded.task_id`;
  await indexWords(tx, ids);
  return ids.map((_, index) => taskKey(to.key, to.lastNumber + index + 1));
}

/** Returns their new keys. It asks first as deleting does. */
export function moveToProject(ctx: Context, input: z.output<typeof tasksToMove>): Promise<string[]> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    const tasks = await lockSelected(tx, input);
    const to = await findProject(tx, input.to);
    if (to.id === tasks[0]?.projectId) throw new Refusal("invalid_input", `Choose another project than ${to.key}.`);
    checkNotArchived(to);
    const taskIds = tasks.map(({ id }) => id);
    const sessionIds = await leaveProject(tx, { taskIds, how: "moved", isAgreed: input.isAgreed });
    await startAfresh(tx, tasks);
    await tx.db.session.updateMany({
      where: { id: { in: sessionIds } },
      data: { projectId: to.id, computerId: null, outdated: [] },
    });
    await tx.db.execute`
      DELETE FROM dependencies WHERE (task_id = ANY(${taskIds}::uuid[]) OR prerequisite_id = ANY(${taskIds}::uuid[]))
        AND NOT (task_id = ANY(${taskIds}::uuid[]) AND prerequisite_id = ANY(${taskIds}::uuid[]))`;
    const keys = await renumber(tx, tasks, to);
    for (const [index, { id, key }] of tasks.entries())
      await logActivity(tx, `moved ${key} to project ${to.key}, as ${keys[index]}`, id);
    return keys;
  });
}
