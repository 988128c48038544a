import { newTask, PEOPLES_FIELDS } from "@handback/protocol/tasks/fields";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { z } from "zod";
import { isAgent } from "../actor.ts";
import { replaceAttachments } from "../attachments/claim-attachments.ts";
import { type Context, changeWorkspace, readWorkspace } from "../context.ts";
import { checkNotArchived, findProject } from "../projects/find-project.ts";
import { holdToQuota } from "../quotas.ts";
import { repeatable } from "../repeatable.ts";
import { logActivity } from "../workspaces/activity.ts";
import { setDependencies } from "./dependencies.ts";
import { findTasks, type KeyedTask, withKey } from "./find-task.ts";
import { columnsFor } from "./task-values.ts";
import { announceAssignee } from "./update-task.ts";
import { indexWords } from "./word-index.ts";

/** What a page may send beyond what the tool takes. */
export const writtenTask = newTask.extend(PEOPLES_FIELDS);

function addTask(ctx: Context, input: z.output<typeof writtenTask>): Promise<KeyedTask> {
  return changeWorkspace(ctx, async (tx) => {
    const { id: projectId } = await findProject(tx, input.project);
    const columns = await columnsFor(tx, input);
    // This also takes the project's lock.
    const project = await tx.db.project.update({ where: { id: projectId }, data: { lastNumber: { increment: 1 } } });
    checkNotArchived(project);
    holdToQuota(tx, "tasks");
    holdToQuota(tx, "text");
    const row = await tx.db.task.create({
      data: {
        ...columns,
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
    await indexWords(tx, [row.id]);
    await replaceAttachments(tx, row.id, [], input.attachments ?? []);
    const task = withKey({ ...row, project });
    if (input.waits_for?.length) await setDependencies(tx, task, input.waits_for);
    await logActivity(tx, `created ${task.key}`, task.id);
    if (task.assigneeId) await announceAssignee(tx, task);
    return task;
  });
}

/** Adds a task at the end of its project's roadmap. */
export const createTask = repeatable({
  name: "task",
  create: addTask,
  remember: (task) => task.id,
  async find(ctx, id) {
    const [task] = await readWorkspace(ctx, (tx) => findTasks(tx, [{ id }]));
    // An agent that runs each week may well choose the same request id each time.
    return task && isAgent(ctx.actor) && isClosed(task.status) ? null : task;
  },
});
