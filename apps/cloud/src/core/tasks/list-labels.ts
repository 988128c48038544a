import { type Context, readWorkspace } from "../context.ts";

/** Reading every task would slow each page of a large project. */
const TASKS_READ = 1000;

/** The labels of a project's latest labelled tasks, in alphabetical order. */
export function listLabels(ctx: Context, projectId: string): Promise<string[]> {
  return readWorkspace(ctx, async ({ db }) => {
    const rows = await db.query<{ label: string }>`
      SELECT DISTINCT unnest(labels) AS label FROM (
        SELECT labels FROM tasks WHERE project_id = ${projectId}::uuid AND labels <> '{}'
        ORDER BY number DESC LIMIT ${TASKS_READ}
      ) latest ORDER BY label`;
    return rows.map(({ label }) => label);
  });
}
