/** Work that was handed back needs its person only once its checks have settled, or have kept them waiting too long. */
import type { Session } from "@handback/db/generated/client";
import type { CheckRun } from "@handback/protocol/checks/results";
import { hasSettled, verdictOf } from "@handback/protocol/checks/verdict";

/** Longer than a restart, or a change of network. */
const OFFLINE_MILLISECONDS = 10 * 60_000;
/** An agent that was sent a failure has begun on it long before this. */
const IDLE_MILLISECONDS = 2 * 60_000;
/** Four times what one check may take by default. */
const NO_NEWS_MILLISECONDS = 60 * 60_000;

type Checked = Pick<Session, "state"> & { checks: unknown };

export function awaitsChecks({ state, checks }: Checked): boolean {
  return state === "finished" && !hasSettled(checks as CheckRun | null);
}

/** Its agent has a failure to mend, although the session may still stand handed back. */
export function isMending(session: Checked): boolean {
  return awaitsChecks(session) && verdictOf(session.checks as CheckRun | null) === "mending";
}

/** When its person is called although the checks have not settled. Null while its agent is busy with a failure. */
export function checksDueAt(session: Session, offlineSince: Date | null): Date | null {
  if (!awaitsChecks(session)) return null;
  const { activity, activityAt, checksAt } = session;
  if (offlineSince) return new Date(Number(offlineSince) + OFFLINE_MILLISECONDS);
  if (!isMending(session)) return new Date(Number(checksAt) + NO_NEWS_MILLISECONDS);
  if (activity !== null && activity !== "idle") return null;
  return new Date(Math.max(Number(checksAt), Number(activityAt)) + IDLE_MILLISECONDS);
}

export function isBeingChecked(session: Checked & { checksDueAt: Date | null }, now: Date): boolean {
  return awaitsChecks(session) && (session.checksDueAt === null || now < session.checksDueAt);
}
