/** The sessions that need a person: those that something holds up, and those that have finished. */
import type { Prisma } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { describeFeedback } from "@handback/protocol/pull-requests/wording";
import { isLasting } from "@handback/protocol/sessions/questions";
import { ACTIVE_STATES, isModelFault, MODEL_FAULTS } from "@handback/protocol/sessions/vocabulary";
import { isBeingChecked } from "../checks/waiting.ts";
import type { Work } from "../context.ts";
import { standingOf } from "../sessions/doings.ts";
import { linesOf, type SessionLine } from "../sessions/list-sessions.ts";
import { attendedUntil, isQuiet, isRetried } from "../sessions/quiet.ts";
import { currentSessionIds } from "../sessions/select-sessions.ts";
import { isSilent } from "../sessions/silence.ts";
import {
  AWAITED,
  BUSY_AFTER_END,
  isOverdue,
  openQuestions,
  overdueAt,
  overdueSince,
} from "../sessions/view-session.ts";
import type { InboxKind, SessionItem } from "./items.ts";
import { listPrompts, promptsOf } from "./prompts.ts";

const CLOSED_ON_LEAVING: Prisma.SessionWhereInput = { state: "closed", endReason: { not: null } };

interface SessionDeadline {
  at: Date;
  sessionId: string;
}

/** When each of the person's launched agents will be overdue to check in. */
async function listCheckInDeadlines(tx: Work): Promise<SessionDeadline[]> {
  const awaited = await tx.db.session.findMany({
    where: { OR: AWAITED, userId: tx.actor.userId, changedAt: { gt: overdueSince(tx.now) } },
    select: { id: true, changedAt: true },
    orderBy: { changedAt: "asc" },
    take: LIMITS.page,
  });
  return awaited.map((session) => ({ at: overdueAt(session), sessionId: session.id }));
}

/** A teammate's session needs the person only once it is finished or its owner has left: if its task is theirs, or nobody's. */
async function concerningActor({ db, actor, workspaceId }: Work): Promise<Prisma.SessionWhereInput> {
  const members = await db.membership.findMany({ where: { workspaceId }, select: { userId: true } });
  const hasLeft = [{ userId: null }, { userId: { notIn: members.map(({ userId }) => userId) } }];
  const isPassedOn: Prisma.SessionWhereInput = { OR: [{ state: "finished" }, CLOSED_ON_LEAVING] };
  return {
    OR: [
      { userId: actor.userId },
      { ...isPassedOn, task: { assigneeId: actor.userId } },
      { AND: isPassedOn, task: { assigneeId: null }, OR: hasLeft },
    ],
  };
}

type Occurrence = Omit<SessionItem, "session" | "prompts">;

/** Null for a session that needs nobody yet. */
function occurrenceOf(session: SessionLine, now: Date): Occurrence | null {
  const { id, state, activity, changedAt, questions, report } = session;
  const since = (kind: InboxKind, at: Date): Occurrence => ({ key: `${id}:${kind}:${at.getTime()}`, kind, at });
  const notifyAt = attendedUntil(session);
  const activityAt = session.activityAt ?? changedAt;
  const latestQuestion = questions.at(-1);
  // A sending back whose launch failed leaves the session finished, with the very work that was turned down.
  const isUndelivered = Boolean(report?.replyKind) && !report?.replySent && !session.isTeammates;
  if (state === "finished") {
    const feedbackAt = (describeFeedback(session.pullRequest) && session.pullRequest?.feedbackAt) || 0;
    const neededAt = new Date(Math.max(session.reviewNeededAt.getTime(), feedbackAt));
    const handedBack = since(isUndelivered ? "stuck" : "review", neededAt);
    if (!isBeingChecked(session, now)) return handedBack;
    // What holds up an agent that is mending is for its own person alone.
    const isHeldUp = !session.isTeammates && session.doing !== null && standingOf(session.doing) === "needs_person";
    if (!isHeldUp) return { ...handedBack, isBeingChecked: true };
  }
  if (session.isLeftRunning || session.endReason) return since("stuck", changedAt);
  if (state === "closed") return since("returned", changedAt);
  if (state === "failed" || state === "stopped") return since("stuck", changedAt);
  if (activity === "waiting_permission" || activity === "waiting_trust") return since("permission", activityAt);
  if (isRetried(session)) return latestQuestion ? since("question", latestQuestion.createdAt) : null;
  if (isModelFault(activity)) return { ...since("stuck", activityAt), notifyAt };
  if (isQuiet(session, now)) return { ...since("quiet", activityAt), notifyAt };
  if (latestQuestion) return since("question", latestQuestion.createdAt);
  if (activity === "waiting_answer") return since("question", activityAt);
  if (session.silentFrom && isSilent(session, now)) return since("stuck", session.silentFrom);
  return isOverdue(session, now) ? since("stuck", overdueAt(session)) : null;
}

/** When the session will be quiet or silent, when its checks are due, and when each of its questions will close. */
function deadlinesOf({ id, quietFrom, silentFrom, checksDueAt, questions }: SessionLine): SessionDeadline[] {
  const closings = questions.filter((question) => !isLasting(question)).map(({ expiresAt }) => expiresAt);
  return [quietFrom, silentFrom, checksDueAt, ...closings].flatMap((at) => (at ? { at, sessionId: id } : []));
}

/** The person's agents that work on although their sessions are over, whatever has become of their tasks. */
async function listLeftRunning(tx: Work): Promise<SessionLine[]> {
  const where = { live: true, userId: tx.actor.userId, ...BUSY_AFTER_END };
  // With an order and a limit, Postgres might walk through every session in that order instead.
  const busy = await tx.db.session.findMany({ where, select: { id: true } });
  if (busy.length === 0) return [];
  const lines = await linesOf(tx, { id: { in: busy.map(({ id }) => id) } }, LIMITS.page);
  return lines.filter(({ isLeftRunning }) => isLeftRunning);
}

/** Apart from those left running, only a task's current session counts, and only while the task is open. */
export async function listSessionItems(tx: Work): Promise<{ items: SessionItem[]; deadlines: SessionDeadline[] }> {
  const active = { in: [...ACTIVE_STATES] };
  const current = { id: { in: await currentSessionIds(tx) } };
  const heldUp: Prisma.SessionWhereInput[] = [
    { state: active, activity: { in: ["waiting_permission", "waiting_answer", "waiting_trust", ...MODEL_FAULTS] } },
    { state: active, activity: "idle", taskId: { not: null } },
    { state: active, questions: { some: openQuestions(tx.now).where } },
    { state: active, live: false },
    { state: active, supervision: "silent" },
    { state: active, OR: AWAITED, changedAt: { lte: overdueSince(tx.now) } },
  ];
  const leftUndone: Prisma.SessionWhereInput[] = [
    { deleted: false, state: { in: ["failed", "stopped"] } },
    { state: "closed", returnedBy: { not: null }, task: { replyKind: { not: null } } },
    CLOSED_ON_LEAVING,
  ];
  const own = await concerningActor(tx);
  // Separate lists, so that a pile of stopped or finished work cannot push out what holds an agent up.
  const sessions = [
    ...(await linesOf(tx, { deleted: false, AND: [current, own, { OR: heldUp }] }, LIMITS.page)),
    ...(await linesOf(tx, { AND: [current, own, { OR: leftUndone }] }, LIMITS.page)),
    ...(await linesOf(tx, { ...current, ...own, state: "finished" }, LIMITS.page)),
  ];
  for (const left of await listLeftRunning(tx)) if (sessions.every(({ id }) => id !== left.id)) sessions.push(left);
  const prompts = sessions.some(({ activity }) => activity !== null) ? await listPrompts(tx) : [];
  const items = sessions.flatMap((session) => {
    const occurrence = occurrenceOf(session, tx.now);
    return occurrence ? { ...occurrence, session, prompts: promptsOf(session, prompts) } : [];
  });
  const deadlines = [
    ...(await listCheckInDeadlines(tx)),
    ...sessions.flatMap(deadlinesOf),
    ...items.flatMap(({ notifyAt, session }) => (notifyAt ? { at: notifyAt, sessionId: session.id } : [])),
  ];
  return { items, deadlines: deadlines.filter(({ at }) => at > tx.now) };
}
