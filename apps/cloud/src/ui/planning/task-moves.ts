/** The moves that keys, the menu and a drop make, and how the groups look once one is made. */
import { isLatestFirst } from "@handback/protocol/tasks/amounts";
import { TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import type { PlanGroup } from "../../core/tasks/get-plan.ts";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import type { TaskChange } from "../tasks/use-task-changes.tsx";
import { withChange } from "../tasks/use-task-changes.tsx";
import type { Drop } from "./dragging.tsx";

export type Direction = "up" | "down" | "top" | "back" | "on";

/** Null where there is nowhere to go. */
export function moveFor(groups: readonly PlanGroup[], task: TaskLine, direction: Direction): TaskChange | null {
  if (direction === "back" || direction === "on") {
    const status = TASK_STATUSES[TASK_STATUSES.indexOf(task.status) + (direction === "on" ? 1 : -1)];
    return status ? { task: task.key, status } : null;
  }
  if (isLatestFirst(task.status)) return null;
  const tasks = groups.find(({ status }) => status === task.status)?.tasks ?? [];
  const index = tasks.indexOf(task);
  const other = tasks[{ up: index - 1, down: index + 1, top: 0 }[direction]];
  if (!other || other === task) return null;
  return { task: task.key, beside: { task: other.key, side: direction === "down" ? "after" : "before" } };
}

/** The status is left out where it stays, so that reordering never undoes what an agent did meanwhile. */
export function moveTo(task: TaskLine, { status, beside }: Drop): TaskChange | null {
  if (beside ? beside.task === task.key : status === task.status) return null;
  return { task: task.key, status: status === task.status ? undefined : status, beside };
}

/** Null where the task belongs beyond the rows that are shown. */
function placeAmong(others: TaskLine[], task: TaskLine, change: TaskChange, hasMore: boolean): number | null {
  if (isLatestFirst(task.status)) return 0;
  const { beside } = change;
  const neighbour = others.findIndex(({ key }) => key === beside?.task);
  if (neighbour >= 0) return neighbour + (beside?.side === "after" ? 1 : 0);
  const next = others.findIndex(({ rank }) => rank > task.rank);
  if (next >= 0) return next;
  return hasMore ? null : others.length;
}

/** Applying a change twice changes nothing more. */
export function applyChange(groups: PlanGroup[], change: TaskChange): PlanGroup[] {
  const before = groups.flatMap(({ tasks }) => tasks).find(({ key }) => key === change.task);
  if (!before) return groups;
  const task = withChange(before, change);
  const staysPut = task.status === before.status && !change.beside;
  return groups.map((group) => {
    if (staysPut) return { ...group, tasks: group.tasks.map((other) => (other === before ? task : other)) };
    const others = group.tasks.filter((other) => other !== before);
    const isInto = group.status === task.status;
    const place = isInto ? placeAmong(others, task, change, group.hasMore) : null;
    const gained = group.isAtLeast ? 0 : Number(isInto) - Number(group.status === before.status);
    return {
      ...group,
      amount: group.amount + gained,
      tasks: place === null ? others : others.toSpliced(place, 0, task),
    };
  });
}
