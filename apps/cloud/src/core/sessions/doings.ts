/** What a session can be doing, in the words that badges and tools show. Pages import this cheaply. */
import { ACTIVITY_WORDS, type Activity } from "@handback/protocol/sessions/vocabulary";

const OTHER_WORDS = {
  starting: "starting",
  /** Its agent was heard from lately, or has a terminal that says no more. */
  running: "running",
  overdue: "not checked in",
  quiet: "gone quiet",
  silent: "not heard from",
  retrying: "will try again",
  offline: "computer offline",
  stopping: "stop is waiting",
  checking: "checks are running",
  mending: "mending a failed check",
  left_running: "still running",
};

export type Doing = Activity | keyof typeof OTHER_WORDS;
export const DOING_WORDS: Record<Doing, string> = { ...ACTIVITY_WORDS, ...OTHER_WORDS };

const WAITS: Doing[] = ["offline", "stopping", "idle", "checking", "retrying"];

/** An open session is at work, waits for what its words name, or else needs a person and is in an Inbox. */
export function standingOf(doing: Doing): "at_work" | "waits" | "needs_person" {
  if (doing === "starting" || doing === "running" || doing === "working" || doing === "mending") return "at_work";
  return WAITS.includes(doing) ? "waits" : "needs_person";
}

/** Null where the session's state says it all. */
export function wordsBeside({ state, doing }: { state: string; doing: Doing | null }): string | null {
  return doing && doing !== state ? DOING_WORDS[doing] : null;
}
