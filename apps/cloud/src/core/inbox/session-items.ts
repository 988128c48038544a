/** The sessions that need a person: those that something holds up, and those that have finished. */
import type { Prisma } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { ACTIVE_STATES } from "@handback/protocol/sessions/vocabulary";
import type { Work } from "../context.ts";
import { linesOf, type SessionLine } from "../sessions/list-sessions.ts";
import { currentSessionIds } from "../sessions/select-sessions.ts";
import { AWAITED, openQuestions, overdueAt, overdueSince } from "../sessions/view-session.ts";
import type { InboxKind, SessionItem } from "./items.ts";
import { listPrompts, promptsOf } from "./prompts.ts";

/** When each of the person's launched agents will be overdue to check in. */
export async function listCheckInDeadlines(tx: Work): Promise<{ at: Date; sessionId: string }[]> {
  const awaited = await tx.db.session.findMany({
    where: { OR: AWAITED, userId: tx.actor.userId, changedAt: { gt: overdueSince(tx.now) } },
    select: { id: true, changedAt: true },
    orderBy: { changedAt: "asc" },
    take: LIMITS.page,
  });
  return awaited.map((session) => ({ at: overdueAt(session), sessionId: session.id }));
}

/** A teammate's session needs the person only for review: if its task is theirs, or is nobody's since its owner left. */
async function concerningActor({ db, actor, workspaceId }: Work): Promise<Prisma.SessionWhereInput> {
  const members = await db.membership.findMany({ where: { workspaceId }, select: { userId: true } });
  const hasLeft = [{ userId: null }, { userId: { notIn: members.map(({ userId }) => userId) } }];
  return {
    OR: [
      { userId: actor.userId },
      { state: "finished", task: { assigneeId: actor.userId } },
      { state: "finished", task: { assigneeId: null }, OR: hasLeft },
    ],
  };
}

function occurrenceOf(session: SessionLine): Pick<SessionItem, "key" | "kind" | "at"> {
  const { id, state, activity, changedAt, questions, report } = session;
  const since = (kind: InboxKind, at: Date): ReturnType<typeof occurrenceOf> => ({
    key: `${id}:${kind}:${at.getTime()}`,
    kind,
    at,
  });
  const activityAt = session.activityAt ?? changedAt;
  const latestQuestion = questions.at(-1);
  // A sending back whose launch failed leaves the session finished, with the very work that was turned down.
  const isUndelivered = Boolean(report?.replyKind) && !report?.replySent && !session.isTeammates;
  if (state === "finished") return since(isUndelivered ? "stuck" : "review", changedAt);
  if (state === "failed" || state === "stopped") return since("stuck", changedAt);
  if (activity === "waiting_permission" || activity === "waiting_trust") return since("permission", activityAt);
  if (latestQuestion) return since("question", latestQuestion.createdAt);
  if (session.question !== null) return { key: `${id}:update:${session.updates}`, kind: "question", at: activityAt };
  if (activity === "waiting_answer") return since("question", activityAt);
  return since("stuck", overdueAt(session));
}

/** Of a task's sessions only the current one counts, and only while the task is open. */
export async function listSessionItems(tx: Work): Promise<SessionItem[]> {
  const active = { in: [...ACTIVE_STATES] };
  const current = { id: { in: await currentSessionIds(tx) } };
  const heldUp: Prisma.SessionWhereInput[] = [
    { state: active, activity: { in: ["waiting_permission", "waiting_answer", "waiting_trust"] } },
    { state: active, question: { not: null } },
    { state: active, questions: { some: openQuestions(tx.now).where } },
    { state: active, OR: AWAITED, changedAt: { lte: overdueSince(tx.now) } },
  ];
  const own = await concerningActor(tx);
  // Separate lists, so that a pile of stopped or finished work cannot push out what holds an agent up.
  const sessions = [
    ...(await linesOf(tx, { deleted: false, AND: [current, own, { OR: heldUp }] }, LIMITS.page)),
    ...(await linesOf(tx, { ...current, ...own, deleted: false, state: { in: ["failed", "stopped"] } }, LIMITS.page)),
    ...(await linesOf(tx, { ...current, ...own, state: "finished" }, LIMITS.page)),
  ];
  const prompts = sessions.some(({ activity }) => activity !== null) ? await listPrompts(tx) : [];
  return sessions.map((session) => ({
    ...occurrenceOf(session),
    session,
    prompts: promptsOf(session, prompts),
  }));
}
