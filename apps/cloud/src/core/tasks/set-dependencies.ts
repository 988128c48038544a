import { Refusal } from "@handback/protocol/refusal";
import type { Work } from "../context.ts";
import { findTask, type KeyedTask } from "./find-task.ts";

/** The task and all that wait for it, directly or through others. */
async function idsDownstream(tx: Work, taskId: string): Promise<Set<string>> {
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
