/** Decides what is done about a queued run that nobody watches. Each rule is a pure function of what it is given. */
import { verdictOf } from "@handback/protocol/checks/verdict";
import {
  hasHandedBack,
  isActive,
  isModelFault,
  SILENCE_MILLISECONDS,
  TYPING_MILLISECONDS,
} from "@handback/protocol/sessions/vocabulary";
import { turnObstacle } from "../messages/offer.ts";
import type { SessionRecord, Supervised } from "../sessions/records.ts";

const MINUTE = 60_000;
const MOST_CARRY_ONS = 2;
/** For the transcript to say whether an error ended the turn, and for a CLI that goes on by itself to do so. */
const AFTER_TURN_MILLISECONDS = 3000;
/** For a CLI that was not seen to end a turn and may only be slow to begin one, and for an overloaded service. */
const UNSURE_MILLISECONDS = 15_000;
/** Someone who typed or wrote this lately may be reading the answer, or thinking about their next line. */
const CLOSING_MILLISECONDS = 5 * MINUTE;
/** Longer than a CLI repeats a refused request by itself. */
const OWN_RETRIES_MILLISECONDS = 5 * MINUTE;
const LONGEST_BACK_OFF_MILLISECONDS = 30 * MINUTE;

export interface Observation {
  record: Pick<SessionRecord, "state" | "activity" | "checks" | "followUps" | "workingMilliseconds" | "usage">;
  supervised: Supervised;
  /** How long the computer has been awake since the run's last sign of life. */
  stillFor: number;
  /** How long ago a person last typed in it, interrupted it or wrote to it. */
  touchedAgo: number;
  /** It was seen to end a turn since it was last told to carry on. */
  hasEndedTurn: boolean;
  isAsking: boolean;
  /** A message or an answer is on its way to it. */
  hasMail: boolean;
  /** By the server's clock, as is the end of its approval. */
  now: number;
  endsAt: number;
}

/** `retry` is a carry-on after an outage, and is not counted. The last three leave the run to its person. */
export type Step = "wait" | "carry_on" | "retry" | "close" | "quiet" | "error" | "silent";

export function outputTokensOf({ usage }: Observation["record"]): number {
  return usage?.outputTokens ?? 0;
}

/** Whether its agent still owes a hand-back. */
export function isUnderWay({ state, checks }: Observation["record"]): boolean {
  return isActive(state) || (hasHandedBack(state) && verdictOf(checks) === "mending");
}

/** A CLI's screen keeps moving while a command hangs, so only a new state or a reply from its model counts. */
export function signOfLife(record: Observation["record"], isAsking: boolean): string {
  const { state, activity, workingMilliseconds, checks } = record;
  return [state, activity, workingMilliseconds, outputTokensOf(record), verdictOf(checks), isAsking].join();
}

function hasStopped({ stillFor, hasEndedTurn }: Observation): boolean {
  return stillFor >= (hasEndedTurn ? AFTER_TURN_MILLISECONDS : UNSURE_MILLISECONDS);
}

/** Whether the model has answered since the outage. Time decides for a CLI whose record cannot be read. */
export function isServedAgain(seen: Observation): boolean {
  const { record, supervised, stillFor } = seen;
  if (!supervised.outage || isModelFault(record.activity)) return false;
  if (outputTokensOf(record) > supervised.outage.outputTokens || !isUnderWay(record)) return true;
  return record.activity === "idle" ? hasStopped(seen) : stillFor >= OWN_RETRIES_MILLISECONDS;
}

/** A service that names a time and then refuses again is asked less and less often too. */
export function retryTime(tries: number, resetsAt: number | undefined, now: number): number {
  const after = (milliseconds: number): number => now + Math.min(milliseconds, LONGEST_BACK_OFF_MILLISECONDS);
  if (resetsAt === undefined || resetsAt < now) return after(UNSURE_MILLISECONDS * 4 ** tries);
  return Math.max(resetsAt, after(1000 * 2 ** tries));
}

function stepAfterHandBack({ record, stillFor, touchedAgo, hasMail }: Observation): Step {
  // A second opinion is launched by a follow-up.
  const isBusy = verdictOf(record.checks) === "running" || Boolean(record.followUps?.length);
  if (!hasHandedBack(record.state) || isBusy || touchedAgo < CLOSING_MILLISECONDS) return "wait";
  const patience = hasMail || turnObstacle(record) ? SILENCE_MILLISECONDS : AFTER_TURN_MILLISECONDS;
  return stillFor >= patience ? "close" : "wait";
}

function stepInOutage({ supervised: { outage }, now, endsAt, hasMail }: Observation): Step {
  if (outage?.retryAt === undefined || hasMail) return "wait";
  if (outage.cause === "limit" && outage.retryAt >= endsAt) return "error";
  return now >= outage.retryAt ? "retry" : "wait";
}

function stepAfterTurn(seen: Observation): Step {
  const { record, supervised, stillFor, touchedAgo } = seen;
  const isError = record.activity === "waiting_error";
  // Its person may have stopped it on purpose, and is there to tell it more.
  const isAttended = touchedAgo < stillFor + TYPING_MILLISECONDS;
  const isLeft = isAttended || supervised.carryOns >= MOST_CARRY_ONS;
  if (isError) return isLeft ? "error" : stillFor >= UNSURE_MILLISECONDS ? "carry_on" : "wait";
  if (!hasStopped(seen)) return "wait";
  return isLeft ? "quiet" : "carry_on";
}

export function nextStep(seen: Observation): Step {
  const { record, supervised, stillFor, isAsking, hasMail } = seen;
  const { state, activity, checks, workingMilliseconds } = record;
  if (!isUnderWay(record)) return stepAfterHandBack(seen);
  if (activity === "waiting_limit" || activity === "waiting_sign_in") return stepInOutage(seen);
  if (supervised.left || isAsking) return "wait";
  if (activity === "waiting_error" && !hasMail) return stepAfterTurn(seen);
  // The checks have their own patience with an agent that mends a failure.
  if (verdictOf(checks) === "mending") return "wait";
  // A CLI is idle too before it has read its first message.
  const hasBegun = state === "running" || workingMilliseconds !== undefined;
  if (activity === "idle" && hasBegun && !hasMail) return stepAfterTurn(seen);
  const isPrompting =
    activity === "waiting_permission" || activity === "waiting_answer" || activity === "waiting_trust";
  return !isPrompting && stillFor >= SILENCE_MILLISECONDS ? "silent" : "wait";
}
