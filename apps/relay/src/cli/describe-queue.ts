/** A queue in a terminal: what an approval holds, and how its entries stand. */
import type { QueueAction, QueuedTask } from "@handback/protocol/commands/order";
import type { QueueState } from "@handback/protocol/queue/state";
import { describeSummary, summarizeQueue } from "@handback/protocol/queue/summary";
import { DEFAULT_AT_ONCE } from "@handback/protocol/queue/vocabulary";
import { describeEntry, describePause, needsApproval } from "@handback/protocol/queue/wording";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { describeModel } from "@handback/protocol/tasks/models";
import { describeBase } from "@handback/protocol/tasks/starting-point";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { count, paragraphs } from "@handback/protocol/wording";
import { printableLine } from "../printable.ts";
import { commandLine, quote, table } from "./context.ts";
import { formatTime } from "./times.ts";

function describeTask({ start, met }: QueuedTask, place: number): string {
  const prerequisites = start.buildsOn.map((key) => (met.includes(key) ? `${key} (counts as met)` : key));
  const facts = [
    `${programName(start.agent)} in ${start.project.key}`,
    describeModel(start),
    describeBase(start) && `base: ${describeBase(start)}`,
    prerequisites.length > 0 && `builds on ${prerequisites.join(", ")}`,
  ];
  const heading = `  ${place + 1}. ${start.task.key}  ${facts.filter(Boolean).join("; ")}`;
  return `${printableLine(heading)}\n${quote(formatBrief(start.task))}`;
}

/** Each task's whole text, in order. */
export function describeTasks({ entries }: QueueAction): string {
  return paragraphs(...entries.map(describeTask));
}

export function scheduleRows({ entries, atOnce, beginsAt, hours }: QueueAction): string[][] {
  return [
    ["  Tasks", entries.map(({ start }) => start.task.key).join(", ")],
    ["  At once", String(atOnce ?? `${DEFAULT_AT_ONCE}, or as many as an unfinished queue has`)],
    ["  Begins", beginsAt === undefined ? "Now" : formatTime(beginsAt)],
    ["  Good for", `${count(hours, "hour")} from then`],
  ];
}

export function summarizeState({ entries, isPaused }: QueueState): string {
  return `${describeSummary(summarizeQueue(entries))}${isPaused ? " (paused)" : ""}`;
}

export function describeState(queue: QueueState): string {
  const { entries, atOnce, isPaused, pausedAgents } = queue;
  const rows = entries.map((entry) => [
    entry.key,
    entry.agent,
    entry.sessionId ? shortId(entry.sessionId) : "-",
    describeEntry(entry, formatTime),
  ]);
  // These go in a line that the user is told to paste.
  const held = entries.filter(needsApproval).flatMap(({ key }) => (parseTaskKey(key) ? key.trim() : []));
  return paragraphs(
    table([["TASK", "AGENT", "SESSION", "STATE"], ...rows]),
    ...entries.map(({ key, problem }) => problem && `${key}: ${problem}`),
    ...pausedAgents.map((pause) => `${describePause(pause, formatTime)}.`),
    held.length > 0 && `To approve again, run:\n  ${commandLine(`queue add ${held.join(" ")}`)}`,
    `${describeSummary(summarizeQueue(entries))}. Tasks run ${atOnce} at a time.`,
    isPaused && `The queue is paused. To go on, run:\n  ${commandLine("queue resume")}`,
  );
}
