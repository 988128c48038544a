/** What the groups will look like once the server has made a change. Applying one twice changes nothing more. */
import { isLatestFirst } from "@handback/protocol/tasks/amounts";
import type { PlanGroup } from "../../core/tasks/get-plan.ts";
import type { TaskLine } from "../../core/tasks/task-lines.ts";
import { type TaskChange, withChange } from "../tasks/use-task-changes.tsx";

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
