/** What waits for what in a project, as much as one picture holds. */

import { LIMITS } from "@handback/protocol/limits";
import { MOST_DRAWN } from "@handback/protocol/tasks/amounts";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace } from "../context.ts";
import { findProject } from "../projects/find-project.ts";
import type { KeyedTask } from "./find-task.ts";
import { type PlanFilter, selectionFor, selectTasks } from "./select-tasks.ts";
import { type TaskLine, taskLines } from "./task-lines.ts";

export interface Waiting {
  /** The first blocked tasks of the roadmap, and what holds them up. */
  tasks: TaskLine[];
  /** By key: `task` waits for `on`, which is not met. */
  links: { task: string; on: string }[];
  hasMore: boolean;
}

export function getWaiting(ctx: Context, projectKey: string, filter: PlanFilter): Promise<Waiting> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const project = await findProject(tx, projectKey);
    const selection = await selectionFor(tx, project, { ...filter, only: "blocked" }, MOST_DRAWN + 1);
    const blocked = await taskLines(tx, project, await selectTasks(tx, project, selection));
    const links = blocked.flatMap(({ key, blockedBy }) => blockedBy.map((on) => ({ task: key, on })));
    const hasMore = links.splice(MOST_DRAWN).length > 0;
    const numbers = links.flatMap(({ task, on }) => [task, on]).flatMap((key) => parseTaskKey(key)?.number ?? []);
    const where = { projectId: project.id, number: { in: numbers } };
    const ids = (await tx.db.task.findMany({ where, select: { id: true } })).map(({ id }) => id);
    return { tasks: await taskLines(tx, project, ids), links, hasMore };
  });
}

export interface Dependents {
  tasks: TaskLine[];
  hasMore: boolean;
}

/** The tasks that wait for this one. */
export function listDependents(ctx: Context, task: KeyedTask): Promise<Dependents> {
  return readWorkspace(ctx, async (tx) => {
    const links = await tx.db.dependency.findMany({ where: { prerequisiteId: task.id }, take: LIMITS.list + 1 });
    const ids = links.slice(0, LIMITS.list).map(({ taskId }) => taskId);
    return { tasks: await taskLines(tx, task.project, ids), hasMore: links.length > ids.length };
  });
}
