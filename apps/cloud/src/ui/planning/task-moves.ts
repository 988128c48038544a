/** The moves that keys, the menu and a drop make, worked out from what is shown. Null where there is nowhere to go. */
import { isLatestFirst } from "@handback/protocol/tasks/amounts";
import { TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import type { PlanGroup } from "../../core/tasks/get-plan.ts";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import type { TaskChange } from "../tasks/use-task-changes.tsx";
import type { Drop } from "./dragging.tsx";

export type Direction = "up" | "down" | "top" | "back" | "on";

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
