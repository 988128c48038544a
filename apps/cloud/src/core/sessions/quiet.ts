/** A task's agent is quiet when it has ended its turn without handing back. Nothing more happens until it is told to go on. */
import type { Question, Session } from "@handback/db/generated/client";
import { isActive, QUIET_MILLISECONDS, TYPING_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";

/** An agent that stops this soon after asking has stopped for the answer, and its person has just been told so. */
const JUST_ASKED_MILLISECONDS = 2 * 60_000;

/** A computer that carries an agent on has done so, or given up, long before this, unless its relay is down. */
const CARRY_ON_MILLISECONDS = 5 * 60_000;

/** `questions` are the open ones. Null unless the agent is idle, with nothing else to say why. */
export function quietFrom(session: Session & { questions: Question[] }): Date | null {
  const { state, activity, activityAt, changedAt, questions } = session;
  if (!isActive(state) || activity !== "idle" || session.taskId === null || session.place !== "terminal") return null;
  // A CLI is idle too while it starts, before it has read its first message.
  const hasCheckedIn = state === "running" && session.stateIfFailed === null;
  if (!hasCheckedIn && !session.hasWorked) return null;
  const idleSince = Math.max(Number(activityAt), Number(changedAt));
  const hasJustAsked = questions.some(({ createdAt }) => idleSince - Number(createdAt) < JUST_ASKED_MILLISECONDS);
  const patience = session.supervision === "automatic" ? CARRY_ON_MILLISECONDS : QUIET_MILLISECONDS;
  return hasJustAsked ? null : new Date(idleSince + patience);
}

/** A usage limit or an API error has stopped its agent, and its computer will try again without its person. */
export function isRetried({ activity, supervision }: Pick<Session, "activity" | "supervision">): boolean {
  return supervision === "automatic" && (activity === "waiting_limit" || activity === "waiting_error");
}

export function isQuiet(session: { quietFrom: Date | null }, now: Date): boolean {
  return session.quietFrom ? session.quietFrom <= now : false;
}

/** Until when its person is taken to be at its terminal, where they can see for themselves that it has stopped. */
export function attendedUntil({ typedAt }: Pick<Session, "typedAt">): Date | undefined {
  return typedAt ? new Date(typedAt.getTime() + TYPING_MILLISECONDS) : undefined;
}
