/** A session's row as it is shown. */

import type { Prisma, Question, Session } from "@handback/db/generated/client";
import type { CheckRun } from "@handback/protocol/checks/results";
import type { OutdatedPrerequisite } from "@handback/protocol/review/changes";
import type { Environment } from "@handback/protocol/sessions/environment";
import { isLasting } from "@handback/protocol/sessions/questions";
import type { Usage } from "@handback/protocol/sessions/usage";
import {
  type Activity,
  CHECK_IN_MILLISECONDS,
  isActive,
  isModelFault,
  type PlanStep,
} from "@handback/protocol/sessions/vocabulary";
import { checksDueAt, isMending } from "../checks/waiting.ts";
import { reviewNeededAt, type StoredMerge, viewCheckedMerge } from "../reports/checked-merge.ts";
import type { Doing } from "./doings.ts";
import { quietFrom } from "./quiet.ts";
import { silentFrom } from "./silence.ts";

/** `questions` are the open ones, oldest first. */
export type SessionRow = Session & { questions: Question[] };

/** How things stand with the computer of a session that has a terminal, or awaits its checks. */
export interface Reach {
  /** Null while it is online. */
  offlineSince: Date | null;
  /** A stop has been sent, and the computer has not answered. */
  isStopWaiting: boolean;
  /** The computer has carried out a stop since the session ended. */
  wasStopped: boolean;
}

export type SessionView = Omit<SessionRow, "plan" | "environment" | "usage" | "checks" | "checkedMerge" | "outdated"> &
  Pick<Reach, "isStopWaiting"> & {
    isOffline: boolean;
    plan: PlanStep[];
    environment: Environment | null;
    usage: Usage | null;
    checks: CheckRun | null;
    outdated: OutdatedPrerequisite[];
    checksDueAt: Date | null;
    checkedMerge: StoredMerge | null;
    reviewNeededAt: Date;
    /** Someone else's than the reader's, so what it says of their computer's folders and output is left out. */
    isTeammates: boolean;
    /** From when it counts as quiet, unless it works again first. */
    quietFrom: Date | null;
    silentFrom: Date | null;
    /** It was closed or marked done, as a teammate can, and nothing has stopped its agent. */
    isLeftRunning: boolean;
    doing: Doing | null;
    /** The keys of the other tasks in review whose work conflicts with its own. */
    conflictingTasks: string[];
  };

/** What a session's own row and its computer's presence say. */
export type OwnView = Omit<SessionView, "doing" | "conflictingTasks">;

/** In place of why a teammate's launch failed, which names folders and programs on their computer. */
export const WITHHELD_REASON = "Only the owner of its computer can see why.";

export function openQuestions(now: Date): { where: Prisma.QuestionWhereInput; orderBy: { createdAt: "asc" } } {
  return { where: { answer: null, expiresAt: { gt: now } }, orderBy: { createdAt: "asc" } };
}

/** A prompt or a fault comes first, since it holds up everything; then a question that is waited for; then the rest. */
function shownActivity(session: SessionRow): Activity | null {
  const { state, activity, questions } = session;
  if (!isActive(state) && !isMending(session)) return null;
  if (activity === "waiting_permission" || activity === "waiting_trust" || isModelFault(activity)) return activity;
  return questions.some((question) => activity !== "working" || !isLasting(question)) ? "waiting_answer" : activity;
}

/** Sessions that are over although their agent is in the middle of a turn. `isBusyAfterEnd` applies this to one session. */
export const BUSY_AFTER_END: Prisma.SessionWhereInput = {
  state: { in: ["closed", "done"] },
  activity: { not: "idle" },
};

function isBusyAfterEnd({ state, live, activity }: Session): boolean {
  return live && (state === "closed" || state === "done") && activity !== null && activity !== "idle";
}

export function viewSession(session: SessionRow, readerId: string, reach?: Reach): OwnView {
  const { offlineSince = null, isStopWaiting = false, wasStopped = false } = reach ?? {};
  const isTeammates = session.userId !== readerId;
  const withheld = { folder: null, lastOutput: null, exitCode: null };
  return {
    ...session,
    ...(isTeammates && withheld),
    ...(isTeammates && session.state === "failed" && { note: WITHHELD_REASON }),
    isTeammates,
    activity: shownActivity(session),
    quietFrom: quietFrom(session),
    silentFrom: silentFrom(session),
    checksDueAt: checksDueAt(session, offlineSince),
    isOffline: offlineSince !== null,
    isStopWaiting,
    isLeftRunning: isBusyAfterEnd(session) && !isStopWaiting && !wasStopped,
    plan: session.plan as PlanStep[],
    environment: session.environment as Environment | null,
    usage: session.usage as Usage | null,
    checks: session.checks as CheckRun | null,
    outdated: session.outdated as OutdatedPrerequisite[],
    checkedMerge: viewCheckedMerge(session, isTeammates),
    reviewNeededAt: reviewNeededAt(session),
  };
}

/** Sessions whose launched agent has not checked in yet. `isOverdue` applies the same rule to one session. */
export const AWAITED: Prisma.SessionWhereInput[] = [
  { state: "starting" },
  { place: "terminal", taskId: { not: null }, stateIfFailed: { not: null } },
];

export function overdueSince(now: Date): Date {
  return new Date(now.getTime() - CHECK_IN_MILLISECONDS);
}

export function overdueAt({ changedAt }: { changedAt: Date }): Date {
  return new Date(changedAt.getTime() + CHECK_IN_MILLISECONDS);
}

export function isAwaited({
  state,
  place,
  stateIfFailed,
}: Pick<Session, "state" | "place" | "stateIfFailed">): boolean {
  return state === "starting" || (place === "terminal" && stateIfFailed !== null);
}

export function isOverdue(session: OwnView, now: Date): boolean {
  return session.taskId !== null && isAwaited(session) && overdueAt(session) <= now;
}
