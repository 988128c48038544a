/** A project's tasks by status, for its list and its board. */
import { LIMITS } from "@handback/protocol/limits";
import { isLatestFirst, MOST_COUNTED, TASKS_SHOWN } from "@handback/protocol/tasks/amounts";
import { TASK_STATUSES, type TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace } from "../context.ts";
import { findProject } from "../projects/find-project.ts";
import { findTasks } from "./find-task.ts";
import { countTasks, type PlanFilter, selectionFor, selectTasks } from "./select-tasks.ts";
import { type TaskLine, taskLines } from "./task-lines.ts";

export interface PlanRequest {
  filter: PlanFilter;
  /** How many tasks of a status to give, where that is more than usual. */
  sizes?: Partial<Record<TaskStatus, number>>;
  /** The `end` of the page before. */
  after?: number | undefined;
  /** The keys of tasks that were just added under this filter. They are given whether they match it or not. */
  added?: string[] | undefined;
}

export interface PlanGroup {
  status: TaskStatus;
  /** In roadmap order, unless the status `isLatestFirst`. */
  tasks: TaskLine[];
  /** Where its last task stands in that order. */
  end: number | undefined;
  hasMore: boolean;
  /** How many match, unless `isAtLeast` says that counting stopped there. */
  amount: number;
  isAtLeast: boolean;
}

function arrange(lines: TaskLine[], status: TaskStatus): Pick<PlanGroup, "tasks" | "end"> {
  const tasks = lines.filter((line) => line.status === status);
  if (!isLatestFirst(status)) return { tasks, end: tasks.at(-1)?.rank };
  tasks.sort((one, other) => other.arrival - one.arrival);
  return { tasks, end: tasks.at(-1)?.arrival };
}

/** They move no group's `end`, so the next page skips nothing. */
function withAdded(groups: PlanGroup[], added: TaskLine[]): PlanGroup[] {
  return TASK_STATUSES.flatMap((status) => {
    const group = groups.find((one) => one.status === status);
    const more = added.filter((line) => line.status === status);
    if (more.length === 0) return group ?? [];
    const { tasks, amount, ...rest } = group ?? {
      tasks: [],
      amount: 0,
      end: undefined,
      hasMore: false,
      isAtLeast: false,
    };
    const all = arrange(
      [...tasks, ...more].sort((one, other) => one.rank - other.rank),
      status,
    ).tasks;
    return { ...rest, status, tasks: all, amount: Math.max(amount, all.length) };
  });
}

export function getPlan(ctx: Context, projectKey: string, request: PlanRequest): Promise<PlanGroup[]> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const project = await findProject(tx, projectKey);
    const selection = await selectionFor(tx, project, request.filter, TASKS_SHOWN.todo);
    const isNarrowed = Object.values({ ...request.filter, status: undefined }).some(Boolean);
    const pages = [];
    for (const status of selection.statuses) {
      const size = Math.min(request.sizes?.[status] ?? TASKS_SHOWN[status], LIMITS.page);
      const order = isLatestFirst(status) ? { latestFirst: { before: request.after } } : { afterRank: request.after };
      const page = { statuses: [status], ...order, limit: size + 1 };
      const ids = await selectTasks(tx, project, { ...selection, ...page });
      const hasMore = ids.splice(size).length > 0;
      const isPart = hasMore || request.after !== undefined;
      const [counted = ids.length] = isPart && !isNarrowed ? await countTasks(tx, [project.id], [status]) : [];
      const isAtLeast = isNarrowed ? isPart : counted > MOST_COUNTED;
      pages.push({ status, ids, hasMore, amount: Math.min(counted, MOST_COUNTED), isAtLeast });
    }
    const shownIds = pages.flatMap(({ ids }) => ids);
    const lines = await taskLines(tx, project, shownIds);
    // A task that moved between the reads is shown once, with the status that it has now.
    const groups = pages.map(({ ids: _ids, ...page }) => ({ ...page, ...arrange(lines, page.status) }));
    if (!request.added) return groups;
    const hidden = (await findTasks(tx, request.added)).filter(
      ({ id, projectId }) => projectId === project.id && !shownIds.includes(id),
    );
    return withAdded(
      groups,
      await taskLines(
        tx,
        project,
        hidden.map(({ id }) => id),
      ),
    );
  });
}
