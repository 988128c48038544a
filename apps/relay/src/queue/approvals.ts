/** Adds an approval to the queue, and says whether its time has come. */
import { randomUUID } from "node:crypto";
import type { QueuedTask } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { DEFAULT_AT_ONCE, hasResult, isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { Refusal } from "@handback/protocol/refusal";
import type { SessionRecord } from "../sessions/records.ts";
import type { Approval, Entry, QueueContent } from "./queue-store.ts";
import type { Candidate } from "./schedule.ts";

/** Far more than can be under way when a relay is cut short. */
const TAKEN_KEPT = 50;

/** The server signs the time that `now` goes by. This computer's own clock keeps it from moving either end outwards. */
export function timeOf({ action, beginsAt, endsAt, lead }: Approval, now: number): Candidate["time"] {
  const local = Date.now() + lead;
  if (Math.max(now, local) >= endsAt) return "expired";
  return action.beginsAt !== undefined && Math.min(now, local) < beginsAt ? "early" : "valid";
}

export function waitsFor({ task }: Entry, prerequisite: Entry): boolean {
  const { project, task: brief } = prerequisite.task.start;
  return task.start.project.workspaceId === project.workspaceId && task.start.buildsOn.includes(brief.key);
}

export function isAtWork({ status: { state }, isLaunching }: Entry): boolean {
  return isLaunching === true || state === "running" || state === "paused";
}

/** An agent that waits for its person in its terminal still has its task to hand back. */
function isOpen(entry: Entry, records: readonly SessionRecord[]): boolean {
  const { status, sessionId } = entry;
  if (isAtWork(entry) || isUnfinished(status.state)) return true;
  return (
    status.state === "needs_person" && records.some((one) => one.sessionId === sessionId && one.process === "live")
  );
}

function newEntry(approval: Approval, task: QueuedTask, records: readonly SessionRecord[]): Entry {
  // The server helps to write an order, and an id of its choice could be that of an earlier run which passed.
  const id = randomUUID();
  const taskId = task.start.task.id;
  const earlierRuns = records.filter(({ brief }) => brief?.id === taskId).map(({ commandId }) => commandId);
  return { id, commandId: id, taskId, approval, task, met: task.met, status: { state: "waiting" }, earlierRuns };
}

/** The entries that are over, and that no open one waits for. */
function spareEntries(entries: Entry[], records: readonly SessionRecord[]): Entry[] {
  const open = entries.filter((entry) => isOpen(entry, records));
  return entries.filter((entry) => !open.some((other) => other === entry || waitsFor(other, entry)));
}

/** The computer is not told when passed work is marked done, so it goes by the worktree, and gives up with the approval. */
function wantsPerson({ status, sessionId, approval }: Entry, records: readonly SessionRecord[], now: number): boolean {
  if (isFinal(status.state) || timeOf(approval, now) === "expired") return false;
  const { workState, worktreeState } = records.find((record) => record.sessionId === sessionId)?.standing ?? {};
  const isUnmerged = worktreeState === "present" && (workState === "unmerged" || workState === "conflicting");
  return !hasResult(status.state) || isUnmerged;
}

/** New tasks that find nothing at work clear away what has been dealt with. Queueing a task again clears nothing. */
function keptEntries(entries: Entry[], { action, lead }: Approval, records: readonly SessionRecord[]): Entry[] {
  const isRepeat = action.entries.every(({ start }) => entries.some(({ taskId }) => taskId === start.task.id));
  if (isRepeat || entries.some(isAtWork)) return entries;
  const spare = spareEntries(entries, records);
  return entries.filter((entry) => !spare.includes(entry) || wantsPerson(entry, records, Date.now() + lead));
}

/** Leaves out the oldest spare entries. */
function withinLimit(entries: Entry[], records: readonly SessionRecord[]): Entry[] {
  const excess = entries.length - LIMITS.queueEntries;
  if (excess <= 0) return entries;
  const spare = spareEntries(entries, records);
  if (spare.length >= excess) return entries.filter((entry) => !spare.slice(0, excess).includes(entry));
  throw new Refusal("conflict", `A queue holds ${LIMITS.queueEntries} tasks at most. Remove some, or let them finish.`);
}

/** It changes nothing that it is given. `records` are the sessions that the computer has now. */
export function withApproval(
  earlier: QueueContent | undefined,
  approval: Approval,
  computerId: string,
  records: readonly SessionRecord[],
): QueueContent {
  const own = earlier?.computerId === computerId ? earlier : undefined;
  let entries = keptEntries(own?.entries ?? [], approval, records);
  const id = own && entries.length > 0 ? own.id : randomUUID();
  const queue = own?.entries.some((entry) => isOpen(entry, records))
    ? own
    : { id, computerId, atOnce: DEFAULT_AT_ONCE, isPaused: false, pausedAgents: [] };
  for (const task of approval.action.entries) {
    const added = newEntry(approval, task, records);
    const same = entries.find(({ taskId }) => taskId === added.taskId);
    if (same && isAtWork(same)) {
      throw new Refusal("conflict", `${task.start.task.key} has started already. Queue the others without it.`);
    }
    entries =
      same?.status.state === "waiting"
        ? entries.map((entry) => (entry === same ? added : entry))
        : [...entries.filter((entry) => entry !== same), added];
  }
  return {
    ...queue,
    atOnce: approval.action.atOnce ?? queue.atOnce,
    taken: [...(earlier?.taken ?? []), approval.id].slice(-TAKEN_KEPT),
    entries: withinLimit(entries, records),
  };
}
