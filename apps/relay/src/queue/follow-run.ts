/** Reads an entry's state from its task's latest session record, so that a missed event or a restart loses nothing. */
import { verdictOf } from "@handback/protocol/checks/verdict";
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import type { EntryStatus } from "@handback/protocol/queue/state";
import { type EntryNeed, hasResult, hasSucceeded, isFinal } from "@handback/protocol/queue/vocabulary";
import { type Activity, hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import { resultOf } from "@handback/protocol/tasks/results";
import type { SessionRecord } from "../sessions/records.ts";
import type { Entry } from "./queue-store.ts";

/** An agent that takes its keeper or its computer down with it is not started again and again. */
const MOST_RESUMES = 2;

/** The exit codes for SIGHUP, SIGKILL and SIGTERM. A shutdown may end an agent before the keeper has heard of it. */
const KILLED = [129, 137, 143];

/** An API error is tried again first, so the supervisor marks that need. */
const ACTIVITY_NEEDS: Partial<Record<Activity, EntryNeed>> = {
  waiting_permission: "permission",
  waiting_answer: "answer",
  waiting_trust: "trust",
  waiting_sign_in: "sign_in",
};

export interface Run {
  record: SessionRecord;
  /** Its agent waits for the answer to a question. */
  isAsking: boolean;
  /** The entry's approval has expired. */
  isExpired: boolean;
}

/** Whoever launched it: work that its person sends back or starts by hand is still that entry's. `records` are newest first. */
export function latestRecord(entry: Entry, records: readonly SessionRecord[]): SessionRecord | undefined {
  return records.find(({ brief, commandId, sessionId, state }) => {
    if (brief?.id !== entry.taskId || entry.earlierRuns.includes(commandId)) return false;
    // A start by hand that failed leaves the entry as it was.
    return state !== "failed" || commandId === entry.commandId || sessionId === entry.sessionId;
  });
}

export function failedStart(problem: string | undefined): EntryStatus {
  return { state: "failed_start", problem: problem && storableTail(problem, LIMITS.item) };
}

function isMerged({ standing }: SessionRecord): boolean {
  return standing?.workState === "merged";
}

/** Its agent has handed back, and only its checks are still at work. */
export function isBeingChecked({ state, checks }: SessionRecord): boolean {
  return hasHandedBack(state) && verdictOf(checks) === "running";
}

function whyNotResumed(entry: Entry, { record, isExpired }: Run): string | undefined {
  const { commandId } = record;
  if (commandId !== entry.commandId) return "The queue had not launched it.";
  if (commandId === entry.unresumed?.commandId) return entry.unresumed.problem;
  if (commandId === entry.marked?.commandId) return "It was waiting for you.";
  if (isExpired) return "Its approval has expired.";
  return (entry.resumes ?? 0) < MOST_RESUMES ? undefined : `It has been resumed ${MOST_RESUMES} times already.`;
}

function endedStatus(entry: Entry, run: Run): EntryStatus {
  const stopped = { state: "needs_person", need: "stopped" } as const;
  const { wasLost, exitCode = 0 } = run.record;
  if (!wasLost && !KILLED.includes(exitCode)) return stopped;
  const why = whyNotResumed(entry, run);
  if (!why) return { state: "waiting" };
  return { ...stopped, problem: storableTail(`Its process was lost, and was not resumed. ${why}`, LIMITS.item) };
}

function statusOf(entry: Entry, run: Run): EntryStatus {
  const { process, state, checks, activity, commandId, reason } = run.record;
  if (state === "failed") return failedStart(reason);
  const verdict = verdictOf(checks);
  if (hasHandedBack(state) && verdict !== "mending") {
    return verdict === "running" ? { state: "running" } : resultOf(run.record.outcome, checks, isMerged(run.record));
  }
  if (process === "ended") return hasHandedBack(state) ? { state: "running" } : endedStatus(entry, run);
  const marked = entry.marked?.commandId === commandId ? entry.marked.need : undefined;
  const need = (activity && ACTIVITY_NEEDS[activity]) ?? (run.isAsking ? "answer" : marked);
  if (need) return { state: "needs_person", need };
  return { state: activity === "waiting_limit" ? "paused" : "running" };
}

/** Brings the entry up to date. With no run, its session has been deleted or it has had none. */
export function followRun(entry: Entry, run: Run | undefined): void {
  const { state } = entry.status;
  if (!run) {
    const hasStarted = entry.sessionId !== undefined || state === "running";
    if (hasStarted && !hasResult(state) && !isFinal(state)) entry.status = { state: "removed" };
    return;
  }
  const status = statusOf(entry, run);
  entry.isProven = hasSucceeded(status.state) || isMerged(run.record);
  if (isFinal(state)) return;
  entry.status = status;
  entry.sessionId = run.record.sessionId;
}
