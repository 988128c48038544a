/** Several tasks of one project, as its page selects them. */
import { list } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { projectReference, taskReference } from "@handback/protocol/tasks/fields";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import type { Work } from "../context.ts";
import { findProject, lockProject } from "../projects/find-project.ts";
import { type KeyedTask, withKey } from "./find-task.ts";

export const taskSelection = z.object({ project: projectReference, tasks: list(taskReference, LIMITS.selectedTasks) });
export type TaskSelection = z.output<typeof taskSelection>;

/** In roadmap order. A page may be behind, so those that have left the project meanwhile are passed over. */
export async function lockSelected(tx: Work, selection: TaskSelection): Promise<KeyedTask[]> {
  const project = await findProject(tx, selection.project);
  const numbers = selection.tasks
    .map(parseTaskKey)
    .flatMap((key) => (key?.projectKey === project.key ? key.number : []));
  await lockProject(tx, project.id);
  await tx.db.execute`
    SELECT 1 FROM tasks WHERE project_id = ${project.id}::uuid AND number = ANY(${numbers}::int[]) FOR NO KEY UPDATE`;
  const where = { projectId: project.id, number: { in: numbers } };
  const rows = await tx.db.task.findMany({ where, orderBy: { rank: "asc" } });
  if (rows.length === 0)
    throw new Refusal("not_found", `${project.key} has no such task. It may have been deleted or moved.`);
  return rows.map((row) => withKey({ ...row, project }));
}
