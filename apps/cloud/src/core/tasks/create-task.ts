import type { NewTask } from "@handback/protocol/tasks/fields";
import { newTask } from "@handback/protocol/tasks/fields";
import type { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace } from "../context.ts";
import { id } from "../ids.ts";
import { findProject, lockProject } from "../projects/find-project.ts";
import { holdToQuota } from "../quotas.ts";
import { logActivity } from "../workspaces/activity.ts";
import { setDependencies } from "./dependencies.ts";
import { findTasks, type KeyedTask, withKey } from "./find-task.ts";
import { columnsFor } from "./task-values.ts";
import { logAssignee } from "./update-task.ts";
import { indexWords } from "./word-index.ts";

/** Adds a task at the end of its project's roadmap. */
export function createTask(ctx: Context, input: NewTask, id?: string): Promise<KeyedTask> {
  return changeWorkspace(ctx, async (tx) => {
    const { id: projectId } = await findProject(tx, input.project);
    const columns = await columnsFor(tx, input);
    // This also takes the project's lock.
    const project = await tx.db.project.update({ where: { id: projectId }, data: { lastNumber: { increment: 1 } } });
    holdToQuota(tx, "tasks");
    holdToQuota(tx, "text");
    const row = await tx.db.task.create({
      data: {
        ...columns,
        id,
        title: input.title,
        status: input.status,
        workspaceId: tx.workspaceId,
        projectId,
        number: project.lastNumber,
        rank: project.lastNumber,
        editedBy: tx.actor.name,
        editedAt: tx.now,
        createdAt: tx.now,
      },
    });
    tx.emit({ kind: "task", workspaceId: tx.workspaceId, projectId, taskId: row.id });
    await indexWords(tx, row);
    const task = withKey({ ...row, project });
    if (input.waits_for?.length) await setDependencies(tx, task, input.waits_for);
    await logActivity(tx, `created ${task.key}`, task.id);
    if (task.assigneeId) await logAssignee(tx, task);
    return task;
  });
}

export const newTaskWithId = newTask.extend({ id });

/** Gives the new task's key. The page chooses the id, so it can ask again after a lost answer and still add one task. */
export function createTaskOnce(
  ctx: Context,
  { id: taskId, ...input }: z.output<typeof newTaskWithId>,
): Promise<string> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    await lockProject(tx, (await findProject(tx, input.project)).id);
    const [added] = await findTasks(tx, [{ id: taskId }]);
    return (added ?? (await createTask(tx, input, taskId))).key;
  });
}
