/** The values that a session's fields take. Free of zod, so that pages can import it cheaply. */
import { STATUS_NAMES } from "../tasks/vocabulary.ts";

export const SESSION_STATES = ["starting", "running", "stopped", "finished", "done", "closed", "failed"] as const;
export type SessionState = (typeof SESSION_STATES)[number];

/** What people read. Tools and JSON give the state itself. */
export const SESSION_STATE_NAMES: Record<SessionState, string> = {
  starting: "Starting",
  running: "Running",
  stopped: "Stopped",
  finished: STATUS_NAMES.in_review,
  done: STATUS_NAMES.done,
  closed: "Closed",
  failed: "Failed",
};

/** For the middle of a sentence. */
export function stateInWords(state: SessionState): string {
  return SESSION_STATE_NAMES[state].toLowerCase();
}

/** A task has at most one session in these states. */
export const ACTIVE_STATES = ["starting", "running"] as const;

export function isActive(state: SessionState): boolean {
  return state === "starting" || state === "running";
}

export function hasHandedBack(state: SessionState): boolean {
  return state === "finished" || state === "done";
}

/** A turn that the model's service ended: at a usage limit, with another error, or for want of a sign-in. */
export const MODEL_FAULTS = ["waiting_limit", "waiting_error", "waiting_sign_in"] as const;
export type ModelFault = (typeof MODEL_FAULTS)[number];

export const ACTIVITIES = [
  "working",
  "idle",
  "waiting_permission",
  "waiting_answer",
  "waiting_trust",
  ...MODEL_FAULTS,
] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const ACTIVITY_WORDS: Record<Activity, string> = {
  working: "working",
  idle: "idle",
  waiting_permission: "waiting for a permission",
  waiting_answer: "waiting for an answer",
  waiting_trust: "waiting for folder trust",
  waiting_limit: "at a usage limit",
  waiting_error: "at an API error",
  waiting_sign_in: "waiting for a sign-in",
};

export function isModelFault(activity: Activity | null | undefined): activity is ModelFault {
  return MODEL_FAULTS.includes(activity as ModelFault);
}

/**
 * What a computer says of a queued run. While it is `automatic`, the computer carries the agent on after a quiet turn, a
 * usage limit or an API error. One that is `silent` has shown no sign of life for `SILENCE_MILLISECONDS`.
 */
export const SUPERVISIONS = ["automatic", "silent"] as const;
export type Supervision = (typeof SUPERVISIONS)[number];

export const PROGRESS_KINDS = ["progress", "issue", "question"] as const;
export type ProgressKind = (typeof PROGRESS_KINDS)[number];

export type PlanStep = { step: string; done: boolean };

/** A session still `starting` after this long needs a look from the user. */
export const CHECK_IN_MILLISECONDS = 90_000;

/** An agent that is idle for less than this may be between two steps. After it, its task waits for the user. */
export const QUIET_MILLISECONDS = 10_000;

/** While someone types in a terminal, the server is told so this often. */
export const TYPING_REPORT_MILLISECONDS = 15_000;
/** After such a report, the person is taken to be at the terminal for this long, and needs no notification. */
export const TYPING_MILLISECONDS = 60_000;

/** An agent needs a look from the user after this long without a call, if it has no terminal here, or without a step, if it was queued. */
export const SILENCE_MILLISECONDS = 30 * 60_000;

export const QUESTION_OPEN_MILLISECONDS = 30 * 60_000;

/** How a session's id is shown and typed. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** Whether what someone typed, short or whole, in any letter case, names the session with this id. */
export function namesSession(typed: string, id: string): boolean {
  return [id, shortId(id)].includes(typed.trim().toLowerCase());
}
