/** Changes what a task waits for. */
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { taskReference } from "@handback/protocol/tasks/fields";
import { z } from "zod";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { logActivity } from "../workspaces/activity.ts";
import { findTask, type KeyedTask, lockTaskToChange } from "./find-task.ts";
import { listPrerequisites } from "./get-task.ts";

/** The task and all that wait for it, directly or through others. */
export async function idsDownstream(tx: Work, taskId: string): Promise<Set<string>> {
  const rows = await tx.db.query<{ id: string }>`
    WITH RECURSIVE downstream(id) AS (
      SELECT ${taskId}::uuid
      UNION
      SELECT task_id FROM dependencies JOIN downstream ON prerequisite_id = downstream.id
    )
    SELECT id FROM downstream`;
  return new Set(rows.map((row) => row.id));
}

/** Replaces what a task waits for. The caller holds the project's lock, so racing calls cannot close a cycle. */
export async function setDependencies(tx: Work, task: KeyedTask, keys: readonly string[]): Promise<void> {
  const downstream = await idsDownstream(tx, task.id);
  const data = [];
  for (const key of keys) {
    const prerequisite = await findTask(tx, key);
    if (prerequisite.projectId !== task.projectId) {
      throw new Refusal(
        "invalid_input",
        `${prerequisite.key} is in another project. A task waits only for tasks of its own.`,
      );
    }
    if (prerequisite.id === task.id) throw new Refusal("invalid_input", `${task.key} cannot wait for itself.`);
    if (downstream.has(prerequisite.id)) {
      throw new Refusal("conflict", `${prerequisite.key} already waits for ${task.key}, so that would make a cycle.`);
    }
    // Its page lists what waits for it.
    tx.emit({ kind: "task", workspaceId: tx.workspaceId, projectId: task.projectId, taskId: prerequisite.id });
    data.push({ workspaceId: tx.workspaceId, taskId: task.id, prerequisiteId: prerequisite.id });
  }
  await tx.db.dependency.deleteMany({ where: { taskId: task.id } });
  await tx.db.dependency.createMany({ data, skipDuplicates: true });
}

export const taskLink = z.object({ task: taskReference, on: taskReference, waits: z.boolean() });

/** Adds or removes one dependency, and keeps those that others added meanwhile. */
export function linkTasks(ctx: Context, input: z.output<typeof taskLink>): Promise<void> {
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTaskToChange(tx, input.task);
    const { key } = await findTask(tx, input.on);
    const waitsFor = await listPrerequisites(tx, task);
    const others = waitsFor.map((prerequisite) => prerequisite.key).filter((other) => other !== key);
    if (input.waits && others.length >= LIMITS.list) {
      throw new Refusal("invalid_input", `A task waits for at most ${LIMITS.list} others. Remove one first.`);
    }
    await setDependencies(tx, task, input.waits ? [...others, key] : others);
    await logActivity(tx, `made ${task.key} ${input.waits ? "wait" : "no longer wait"} for ${key}`, task.id);
  });
}
