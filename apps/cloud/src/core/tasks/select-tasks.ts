/** The one query behind every list of a project's tasks. It reads an index in roadmap order until its page is full. */
import type { Project } from "@handback/db/generated/client";
import { OUTCOMES } from "@handback/protocol/reports/vocabulary";
import { MOST_COUNTED } from "@handback/protocol/tasks/amounts";
import { isMet } from "@handback/protocol/tasks/dependencies";
import {
  type Doer,
  OPEN_STATUSES,
  type Priority,
  TASK_STATUSES,
  type TaskStatus,
  UNBEGUN_STATUSES,
  whoDoes,
} from "@handback/protocol/tasks/vocabulary";
import type { Work } from "../context.ts";
import type { TextSearch } from "./word-index.ts";
import { holdsAll, prepareSearch } from "./word-index.ts";

export interface Selection {
  statuses?: readonly TaskStatus[] | undefined;
  priority?: Priority | undefined;
  /** Also matches the tasks that leave it to their project. */
  doer?: Doer | undefined;
  assigneeId?: string | undefined;
  label?: string | undefined;
  /** Whether it has a dependency that is not met. */
  isBlocked?: boolean | undefined;
  search?: TextSearch | undefined;
  afterRank?: number | undefined;
  /** In place of the roadmap's order: the last to take its status comes first, from below this arrival on. */
  latestFirst?: { before: number | undefined } | undefined;
  limit: number;
}

/** `isMet` turned into a list, by asking it about every case. */
const UNMET = TASK_STATUSES.flatMap((status) =>
  [...OUTCOMES, null].flatMap((outcome) =>
    [false, true].flatMap((heldByChecks) =>
      isMet({ status, outcome, heldByChecks }) ? [] : `${status} ${outcome ?? "none"} ${heldByChecks}`,
    ),
  ),
);

/** The ids, in order. */
export async function selectTasks(tx: Work, project: Project, selection: Selection): Promise<string[]> {
  const { statuses = null, search, afterRank = -1, limit } = selection;
  const { priority = null, doer = null, assigneeId = null, label = null, isBlocked = null } = selection;
  const { patterns = null, number = null, candidates = null } = search ?? {};
  const isLatestFirst = selection.latestFirst !== undefined;
  const before = selection.latestFirst?.before ?? null;
  if (candidates?.length === 0 || statuses?.length === 0) return [];
  // Prisma's own queries pass an enum in a way that matches no partial index.
  // Inside `coalesce`, the planner cannot take the filters for so rare that it would rather read and sort everything.
  const rows = await tx.db.query<{ id: string }>`
    SELECT id FROM tasks
    WHERE project_id = ${project.id}::uuid AND (${isLatestFirst}::boolean OR rank > ${afterRank}::float8)
      AND (${before}::float8 IS NULL OR arrival < ${before}::float8)
      AND (${statuses}::task_status[] IS NULL OR status = ANY(${statuses}::task_status[]))
      AND (${candidates}::int[] IS NULL OR number = ANY(${candidates}::int[]))
      AND coalesce(
        (${priority}::priority IS NULL OR priority = ${priority}::priority)
        AND (${doer}::doer IS NULL OR coalesce(done_by, ${whoDoes({ doneBy: null }, project)}::doer) = ${doer}::doer)
        AND (${assigneeId}::uuid IS NULL OR assignee_id = ${assigneeId}::uuid)
        AND (${label}::text IS NULL OR ${label}::text = ANY(labels))
        AND (${patterns}::text[] IS NULL OR number = ${number}::int OR ${holdsAll(tx, patterns)})
        AND (${isBlocked}::boolean IS NULL OR ${isBlocked}::boolean = (
          SELECT count(*) > 0 FROM dependencies
          WHERE task_id = tasks.id AND (
            SELECT status::text || ' ' || coalesce(outcome::text, 'none') || ' ' || held_by_checks::text
            FROM tasks other WHERE other.id = prerequisite_id
          ) = ANY(${UNMET}::text[]))),
        false)
    ORDER BY CASE WHEN ${isLatestFirst}::boolean THEN arrival END DESC,
      CASE WHEN NOT ${isLatestFirst}::boolean THEN rank END
    LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

/** For each project, how many of its tasks have one of the statuses. It stops at one more than `MOST_COUNTED`. */
export async function countTasks(
  tx: Work,
  projectIds: readonly string[],
  statuses: readonly TaskStatus[],
): Promise<number[]> {
  const rows = await tx.db.query<{ amount: number }>`
    SELECT (
      SELECT count(*)::int FROM (
        SELECT FROM tasks WHERE project_id = project.id AND status = ANY(${statuses}::task_status[])
        ORDER BY rank LIMIT ${MOST_COUNTED + 1}
      ) counted
    ) AS amount
    FROM unnest(${projectIds}::uuid[]) WITH ORDINALITY project(id, place) ORDER BY place`;
  return rows.map(({ amount }) => amount);
}

/** What a person narrows a project's tasks by. */
export interface PlanFilter {
  query?: string | undefined;
  status?: TaskStatus | undefined;
  priority?: Priority | undefined;
  agent?: Doer | undefined;
  assignee?: string | undefined;
  label?: string | undefined;
  /** `ready` is what `get_next_task` chooses from. */
  only?: "ready" | "blocked" | undefined;
}

const STATUSES = { ready: UNBEGUN_STATUSES, blocked: OPEN_STATUSES, all: TASK_STATUSES };

export async function selectionFor(
  tx: Work,
  project: Project,
  filter: PlanFilter,
  limit: number,
): Promise<Selection & { statuses: TaskStatus[] }> {
  const searchIn = await prepareSearch(tx, [project], filter.query, limit);
  return {
    statuses: STATUSES[filter.only ?? "all"].filter((status) => !filter.status || status === filter.status),
    priority: filter.priority,
    doer: filter.agent,
    assigneeId: filter.assignee,
    label: filter.label,
    isBlocked: filter.only && filter.only === "blocked",
    search: searchIn(project),
    limit,
  };
}
