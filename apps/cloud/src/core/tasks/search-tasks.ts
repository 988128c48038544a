import type { Project } from "@handback/db/generated/client";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { projectReference } from "@handback/protocol/tasks/fields";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { findProject, listedProjects } from "../projects/find-project.ts";
import { holdsAll, prepareSearch, type TextSearch } from "./word-index.ts";

export const taskSearch = z.object({
  query: text(LIMITS.title).trim().default(""),
  project: projectReference.optional(),
  /** For a picker. Without it, canceled tasks are found too, but only once something has been typed. */
  without: z.literal("canceled").optional(),
});

export interface FoundTask {
  key: string;
  title: string;
  status: TaskStatus;
}

/** More than fit on a screen. Past that, another word finds it sooner than scrolling. */
const MOST_FOUND = 20;

type Match = FoundTask & { isNamed: boolean; inTitle: boolean; createdAt: Date };

/** The newest matches, and the task with that number. */
async function matchesIn(
  tx: Work,
  project: Project,
  search: Partial<TextSearch>,
  hidesCanceled: boolean,
): Promise<Match[]> {
  const { patterns = [], number = null, candidates = null } = search;
  if (candidates?.length === 0 && number === null) return [];
  // No index is in the order of `number + 0`, so candidates are looked up, and not sought among all tasks.
  // With `||` in place of the union, Postgres 18 reads every task to find the few in the array.
  const rows = await tx.db.query<Omit<Match, "key" | "isNamed"> & { number: number }>`
    SELECT number, title, status::text, created_at AS "createdAt", title ILIKE ALL(${patterns}::text[]) AS "inTitle"
    FROM tasks WHERE project_id = ${project.id}::uuid AND number = ANY(ARRAY(SELECT ${number}::int UNION ALL (
      SELECT number FROM tasks
      WHERE project_id = ${project.id}::uuid
        AND (${candidates}::int[] IS NULL OR number = ANY(${candidates}::int[]))
        AND coalesce(NOT (${hidesCanceled}::boolean AND status = 'canceled') AND ${holdsAll(tx, patterns)}, false)
      ORDER BY CASE WHEN ${candidates}::int[] IS NULL THEN number ELSE number + 0 END DESC LIMIT ${MOST_FOUND})))`;
  return rows.map((row) => ({ ...row, key: taskKey(project.key, row.number), isNamed: row.number === number }));
}

function bestFirst(one: Match, other: Match): number {
  return (
    Number(other.isNamed) - Number(one.isNamed) ||
    Number(other.inTitle) - Number(one.inTitle) ||
    other.createdAt.getTime() - one.createdAt.getTime()
  );
}

/** Of each project's newest matches: the task with that key or number, then matches in the title, then the rest. */
export function searchTasks(ctx: Context, input: z.output<typeof taskSearch>): Promise<FoundTask[]> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const projects = input.project ? [await findProject(tx, input.project)] : await listedProjects(tx, input.query);
    const searchIn = await prepareSearch(tx, projects, input.query, MOST_FOUND);
    const matches: Match[] = [];
    const hidesCanceled = input.without === "canceled" || !input.query;
    for (const project of projects)
      matches.push(...(await matchesIn(tx, project, searchIn(project) ?? {}, hidesCanceled)));
    return matches
      .filter(({ status }) => status !== input.without)
      .sort(bestFirst)
      .slice(0, MOST_FOUND)
      .map(({ key, title, status }) => ({ key, title, status }));
  });
}
