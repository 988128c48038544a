import { Refusal } from "@handback/protocol/refusal";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { DEFAULT_TASKS_LISTED } from "@handback/protocol/tools/planning-tools";
import { type Context, readWorkspace } from "../context.ts";
import { checkNotArchived, findProject, listedProjects } from "../projects/find-project.ts";
import { findTasks } from "./find-task.ts";
import { type FullTask, getTask } from "./get-task.ts";
import { selectionFor, selectTasks } from "./select-tasks.ts";
import { type TaskLine, taskLines } from "./task-lines.ts";
import { prepareSearch } from "./word-index.ts";

export interface TaskPage {
  tasks: TaskLine[];
  /** Gives the next page, if there is one. */
  cursor: string | null;
}

/** Project by project, each in roadmap order. The cursor is the key of the last task on a page. */
export function listTasks(ctx: Context, input: ToolInput<"list_tasks">): Promise<TaskPage> {
  const limit = input.limit ?? DEFAULT_TASKS_LISTED;
  return readWorkspace(ctx, async (tx) => {
    const projects = input.project ? [await findProject(tx, input.project)] : await listedProjects(tx, input.query);
    const [last] = await findTasks(tx, input.cursor ? [input.cursor] : []);
    const first = input.cursor ? projects.findIndex((project) => project.id === last?.projectId) : 0;
    if (first < 0)
      throw new Refusal("invalid_input", "That cursor is not from this list. Call list_tasks without one.");

    const searchIn = await prepareSearch(tx, projects, input.query, limit);
    const tasks: TaskLine[] = [];
    for (const project of projects.slice(first)) {
      if (tasks.length > limit) break;
      const ids = await selectTasks(tx, project, {
        statuses: input.status && [input.status],
        label: input.label,
        search: searchIn(project),
        afterRank: project.id === last?.projectId ? last.rank : undefined,
        limit: limit + 1 - tasks.length,
      });
      tasks.push(...(await taskLines(tx, project, ids)));
    }
    const hasMore = tasks.splice(limit).length > 0;
    return { tasks, cursor: hasMore ? (tasks.at(-1)?.key ?? null) : null };
  });
}

/** The first task in the roadmap that is not begun and waits for nothing. */
export function getNextTask(ctx: Context, projectReference: string): Promise<FullTask | null> {
  return readWorkspace(ctx, async (tx) => {
    const project = await findProject(tx, projectReference);
    checkNotArchived(project);
    const [id] = await selectTasks(tx, project, await selectionFor(tx, project, { only: "ready" }, 1));
    return id ? getTask(tx, { id }) : null;
  });
}
