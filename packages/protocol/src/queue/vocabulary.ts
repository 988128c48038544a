/** The values that a queue's fields take. Free of zod, so that pages can import it cheaply. */

export const DEFAULT_AT_ONCE = 3;
/** How long an approval is good for, from its beginning. */
export const DEFAULT_QUEUE_HOURS = 24;

/** What the computer saw of a hand-back. `unchecked` is `done` in a project that has no checks. */
export const RESULT_STATES = ["passed", "unchecked", "failed_checks", "partial", "blocked"] as const;
/** An entry never leaves these. A person `removed` it, or the server `dropped` it. */
export const FINAL_STATES = ["removed", "dropped", "expired"] as const;

export const ENTRY_STATES = [
  /** It has no process yet, or lost it with the computer. Its `reason` says what it waits for. */
  "waiting",
  /** It is starting, working, being checked or mending. Only these take a place. */
  "running",
  /** Its agent is at a usage limit, and goes on by itself. */
  "paused",
  "needs_person",
  "failed_start",
  ...RESULT_STATES,
  ...FINAL_STATES,
] as const;
export type EntryState = (typeof ENTRY_STATES)[number];

/** Why an entry needs its person. A `quiet` agent ends its turns without handing back, and a `silent` one shows no sign of life. */
export const ENTRY_NEEDS = [
  "answer",
  "permission",
  "trust",
  "sign_in",
  "error",
  "quiet",
  "silent",
  "stopped",
  "stale_checks",
] as const;
export type EntryNeed = (typeof ENTRY_NEEDS)[number];

export const DROP_CAUSES = ["done", "canceled", "gone", "moved", "archived"] as const;
export type DropCause = (typeof DROP_CAUSES)[number];

export function isFinal(state: EntryState): boolean {
  return (FINAL_STATES as readonly EntryState[]).includes(state);
}

/** Whether its agent has handed back, and the checks of that have their result. */
export function hasResult(state: EntryState): boolean {
  return (RESULT_STATES as readonly EntryState[]).includes(state);
}

/** Whether the tasks that wait for it may build on its work. */
export function hasSucceeded(state: EntryState): boolean {
  return state === "passed" || state === "unchecked";
}

/** Whether the queue still has to start it or see it through. */
export function isUnfinished(state: EntryState): boolean {
  return state === "waiting" || state === "running" || state === "paused";
}
