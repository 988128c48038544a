/** Deletes tasks. Their rows really go, which frees their quotas, and a copy of those is kept for undoing it. */
import { nameKeys, taskKey } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, reshapeWorkspace, type Work } from "../context.ts";
import { HAS_FILE } from "../reports/images.ts";
import { leaveProject } from "../tasks/leave-project.ts";
import { lockSelected, taskSelection } from "../tasks/selected-tasks.ts";
import { unindexWords } from "../tasks/word-index.ts";
import { logActivity } from "../workspaces/activity.ts";
import { type DeletionView, dropExcess, viewDeletion } from "./kept-deletions.ts";
import { copyOwnedRows } from "./owned-rows.ts";

type Doomed = { id: string; number: number; title: string };

async function deleteIn(tx: Work, projectId: string, tasks: Doomed[], isAgreed?: boolean): Promise<DeletionView> {
  const { db, workspaceId, actor, now } = tx;
  const taskIds = tasks.map(({ id }) => id);
  const sessionIds = await leaveProject(tx, { taskIds, how: "deleted", isAgreed });
  const sessions = await db.session.findMany({
    where: { taskId: { in: taskIds }, worktree: { not: null }, computerId: { not: null } },
    select: { computerId: true, worktree: true },
    distinct: ["computerId", "worktree"],
  });
  const files = await db.image.findMany({
    where: { OR: [{ taskId: { in: taskIds } }, { sessionId: { in: sessionIds } }], ...HAS_FILE },
    select: { id: true, bytes: true },
  });
  const { id, project } = await db.deletion.create({
    data: {
      workspaceId,
      projectId,
      numbers: tasks.map(({ number }) => number),
      title: tasks[0]?.title ?? "",
      worktrees: sessions.map(({ computerId, worktree }) => ({ computerId, name: worktree })),
      fileIds: files.map((file) => file.id),
      bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
      by: actor.name,
      at: now,
    },
    select: { id: true, project: true },
  });
  const copiedBytes = await copyOwnedRows(tx, id, { tasks: taskIds, sessions: sessionIds });
  const deletion = await db.deletion.update({ where: { id }, data: { bytes: { increment: copiedBytes } } });
  await unindexWords(tx, taskIds);
  await db.execute`DELETE FROM sessions WHERE id = ANY(${sessionIds}::uuid[])`;
  await db.execute`DELETE FROM tasks WHERE id = ANY(${taskIds}::uuid[])`;
  await logActivity(tx, `deleted ${nameKeys(tasks.map(({ number }) => taskKey(project.key, number)))}`);
  return viewDeletion(deletion, project);
}

/**
 * Deletes any number of tasks, whole or not at all, as one deletion for each of their projects. Unless `isAgreed`, it
 * refuses with `needs_confirmation` if that would stop an agent, leave unmerged work or free a task that waits.
 * A transaction that is given must not be in `changeWorkspace`: two of those would wait for each other.
 */
export function deleteTasksById(ctx: Context, ids: readonly string[], isAgreed?: boolean): Promise<DeletionView[]> {
  requireActor(ctx.actor, "person", "computer");
  return reshapeWorkspace(ctx, async (tx) => {
    const tasks = await tx.db.query<Doomed & { projectId: string }>`
      SELECT id, number, title, project_id AS "projectId" FROM tasks WHERE id = ANY(${ids}::uuid[]) ORDER BY number`;
    const deletions = [];
    for (const projectId of new Set(tasks.map((task) => task.projectId))) {
      const own = tasks.filter((task) => task.projectId === projectId);
      deletions.push(await deleteIn(tx, projectId, own, isAgreed));
    }
    await dropExcess(tx, deletions);
    return deletions;
  });
}

export const tasksToDelete = taskSelection.extend({ isAgreed: z.boolean().optional() });

export function deleteTasks(ctx: Context, input: z.output<typeof tasksToDelete>): Promise<DeletionView[]> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    const ids = (await lockSelected(tx, input)).map(({ id }) => id);
    return deleteTasksById(tx, ids, input.isAgreed);
  });
}
