import { newTask } from "@handback/protocol/tasks/fields";
import type { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace } from "../context.ts";
import { id } from "../ids.ts";
import { findProject, lockProject } from "../projects/find-project.ts";
import { createTask } from "./create-task.ts";
import { findTasks } from "./find-task.ts";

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
