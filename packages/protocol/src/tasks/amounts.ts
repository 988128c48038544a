/** How many tasks are counted, shown and drawn at once, so that a large project costs what a small one does. */
import { count } from "../wording.ts";
import { isClosed, type TaskStatus } from "./vocabulary.ts";

export const MOST_COUNTED = 999;

/** At first. Closed tasks are looked at less. */
export const TASKS_SHOWN: Record<TaskStatus, number> = {
  backlog: 50,
  todo: 50,
  in_progress: 50,
  in_review: 50,
  done: 10,
  canceled: 10,
};

/** A closed task has no place in what is to come, so these groups show the latest to arrive first. */
export function isLatestFirst(status: TaskStatus): boolean {
  return isClosed(status);
}

/** The tasks that the preview of an import shows in full. */
export const IMPORTED_SHOWN = 100;

/** Dependencies in one picture. More cannot be followed by eye. */
export const MOST_DRAWN = 100;

/** On a task's page at once. Each may hold a megabyte of text. */
export const EARLIER_REPORTS_SHOWN = 3;

export function countOpenTasks(amount: number): string {
  return amount > MOST_COUNTED ? `${MOST_COUNTED}+ open tasks` : count(amount, "open task");
}
