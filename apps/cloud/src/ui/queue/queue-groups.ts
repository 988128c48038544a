/** Sorts a queue's entries by what their person does with them next. */
import { groupOf } from "@handback/protocol/queue/summary";
import { hasResult, hasSucceeded, isFinal } from "@handback/protocol/queue/vocabulary";
import { isClosed, STATUS_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { QueueLine } from "../../core/queue/list-queues.ts";

/** In the page's order. */
export const GROUP_NAMES = {
  needsYou: "Needs you",
  toReview: STATUS_NAMES.in_review,
  running: "Running",
  waiting: "Waiting",
  dealtWith: "Dealt with",
  left: "Left the queue",
} as const;
export type Group = keyof typeof GROUP_NAMES;

export function groupFor(line: QueueLine): Group {
  const { state, status } = line;
  if (isFinal(state)) return "left";
  if (isClosed(status)) return "dealtWith";
  if (hasResult(state) && status !== "in_review") return "dealtWith";
  if (hasSucceeded(state)) return "toReview";
  if (state === "running" || state === "paused") return "running";
  return groupOf(line) === "waiting" ? "waiting" : "needsYou";
}

/** `lines` are in dependency order, so each task comes after the work that it builds on. */
export function linesIn(lines: readonly QueueLine[], group: Group): QueueLine[] {
  return lines.filter((line) => groupFor(line) === group);
}

/** Leaves out what is built on a task that is open again, since merging it would bring in the work that was sent back. */
export function reviewOrder(lines: readonly QueueLine[]): QueueLine[] {
  const unsettled = new Set<string>();
  for (const line of lines) {
    if (isClosed(line.status)) continue;
    if (groupFor(line) !== "toReview" || line.buildsOn.some((key) => unsettled.has(key))) unsettled.add(line.key);
  }
  return linesIn(lines, "toReview").filter(({ key }) => !unsettled.has(key));
}
