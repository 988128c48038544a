/** Adds a text's items to a project as tasks, all or none, less those that are there already. */
import { randomUUID } from "node:crypto";
import type { Project, Task } from "@handback/db/generated/client";
import { IMPORTED_SHOWN } from "@handback/protocol/tasks/amounts";
import type { ImportRequest, ImportResult } from "@handback/protocol/tasks/import";
import { taskKey } from "@handback/protocol/tasks/keys";
import { count } from "@handback/protocol/wording";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { checkNotArchived, findProject, lockProject } from "../projects/find-project.ts";
import { checkQuota, holdToQuota } from "../quotas.ts";
import { indexWords } from "../tasks/word-index.ts";
import { type ReadTask, readImport } from "./read-import.ts";

type Present = Pick<Task, "number" | "title" | "status" | "priority" | "sourceKey" | "importId"> & {
  projectKey: string;
  /** What its tracker calls it. */
  item: string | null;
};

/** It names the project, so that a task which has moved since is still found, and another project can have its own. */
const sourceKeyOf = (project: Project, { digest }: ReadTask): string => `${project.key} ${digest}`;

/** For each task, the one that an earlier import made of it, or else an open one with its title. */
async function findPresent(tx: Work, project: Project, tasks: readonly ReadTask[]): Promise<(Present | undefined)[]> {
  const keys = tasks.map((task) => sourceKeyOf(project, task));
  const rows = await tx.db.query<Present>`
    SELECT number, title, status::text, priority::text, source_key AS "sourceKey", import_id::text AS "importId",
      source ->> 'item' AS item, (SELECT key FROM projects WHERE id = project_id) AS "projectKey"
    FROM (
      SELECT * FROM tasks WHERE source_key = ANY(${keys}::text[])
      UNION ALL
      SELECT * FROM tasks
      WHERE project_id = ${project.id}::uuid AND status IN ('backlog', 'todo', 'in_progress', 'in_review')
        AND title = ANY(${tasks.map(({ title }) => title)}::text[])
        AND coalesce(source_key <> ALL(${keys}::text[]), true)
    ) found ORDER BY number`;
  const wanted = new Set<string | null>(keys);
  const byKey = new Map(rows.map((row) => [row.sourceKey, row]));
  const byTitle = new Map(rows.filter(({ sourceKey }) => !wanted.has(sourceKey)).map((row) => [row.title, row]));
  return tasks.map((task) => {
    const imported = byKey.get(sourceKeyOf(project, task));
    const namesake = byTitle.get(task.title);
    // Two of a tracker's issues can have one title.
    const isAnother = namesake?.item && task.source.item && namesake.item !== task.source.item;
    if (imported || isAnother) return imported;
    byTitle.delete(task.title);
    return namesake;
  });
}

/** Gives the number before the first that it used. */
async function store(tx: Work, project: Project, tasks: readonly ReadTask[], importId: string): Promise<number> {
  const { db, workspaceId, actor, now } = tx;
  const data = { lastNumber: { increment: tasks.length } };
  const before = (await db.project.update({ where: { id: project.id }, data })).lastNumber - tasks.length;
  holdToQuota(tx, "tasks");
  holdToQuota(tx, "text");
  const rows = tasks.map((task, index) => ({
    ...task,
    id: randomUUID(),
    number: before + index + 1,
    done_when: task.doneWhen,
    doneWhen: undefined,
    source_key: sourceKeyOf(project, task),
    event: `created ${taskKey(project.key, before + index + 1)} in an import of ${count(tasks.length, "task")}`,
  }));
  await db.execute`
    WITH given AS (
      SELECT * FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given(id uuid, number int, title text,
        description text, done_when text[], labels text[], status task_status, priority priority, source jsonb,
        source_key text, event text)
    ), added AS (
      INSERT INTO tasks (id, workspace_id, project_id, number, rank, title, description, done_when, labels, status,
        priority, source, source_key, import_id, edited_by, edited_at, created_at)
      SELECT id, ${workspaceId}::uuid, ${project.id}::uuid, number, number, title, description, done_when, labels, status,
        priority, source, source_key, ${importId}::uuid, ${actor.name}, ${now}::timestamptz, ${now}::timestamptz
      FROM given
    )
    INSERT INTO workspace_events (workspace_id, task_id, text, "by", at)
    SELECT ${workspaceId}::uuid, id, event, (SELECT name FROM users WHERE id = ${actor.userId}::uuid), ${now}::timestamptz
    FROM given`;
  await indexWords(
    tx,
    rows.map(({ id }) => id),
  );
  return before;
}

export async function importTasks(ctx: Context, request: ImportRequest): Promise<ImportResult> {
  requireActor(ctx.actor, "person", "computer");
  const { dryRun, importId = randomUUID() } = request;
  const { tasks, ...leftOut } = readImport(request);
  return (dryRun ? readWorkspace : changeWorkspace)(ctx, async (tx) => {
    const project = await findProject(tx, request.project);
    checkNotArchived(project);
    if (!dryRun) await lockProject(tx, project.id);
    const present = await findPresent(tx, project, tasks);
    const missing = tasks.filter((_, index) => !present[index]);
    if (missing.length > 0) await checkQuota(tx, "tasks", missing.length);
    let lastNumber = dryRun || missing.length === 0 ? 0 : await store(tx, project, missing, importId);
    const detailed = new Set(dryRun ? missing.slice(0, IMPORTED_SHOWN) : []);
    const lines = tasks.map((task, index) => {
      const found = present[index];
      const { title, status, priority } = found ?? task;
      if (found) {
        return {
          key: taskKey(found.projectKey, found.number),
          isNew: found.importId === importId,
          title,
          status,
          priority,
        };
      }
      const { description, doneWhen, labels } = task;
      const key = dryRun ? null : taskKey(project.key, ++lastNumber);
      return {
        key,
        isNew: true,
        title,
        status,
        priority,
        ...(detailed.has(task) && { description, doneWhen, labels }),
      };
    });
    const isMade = !dryRun && lines.some(({ isNew }) => isNew);
    return { project: project.key, importId: isMade ? importId : null, tasks: lines, ...leftOut };
  });
}
