/** Finds sessions, among those that the actor reaches. */
import type { Prisma, Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { NO_TASK_YET } from "@handback/protocol/sessions/guidance";
import { ACTIVE_STATES, isActive, namesSession, shortId } from "@handback/protocol/sessions/vocabulary";
import type { Change } from "../changes.ts";
import type { Work } from "../context.ts";
import { isId } from "../ids.ts";
import { reachableProjectId } from "../projects/find-project.ts";
import { type KeyedTask, lockTask } from "../tasks/find-task.ts";

export interface SessionOnTask {
  task: KeyedTask;
  session: Session;
}

export interface LockedSession {
  task: KeyedTask | null;
  session: Session;
}

const NEWEST_FIRST = { createdAt: "desc" } as const;

function whereIs(reference: string): Prisma.SessionWhereInput {
  const typed = reference.trim().toLowerCase().replaceAll("\0", "?");
  return isId(typed) ? { id: typed } : { shortId: typed };
}

/** Leaves out the apps that teammates run. */
export function withoutOthersApps({ actor }: Work): Prisma.SessionWhereInput {
  return { OR: [{ appTaskId: null }, { userId: actor.userId }] };
}

export function findActiveSession(tx: Work, taskId: string): Promise<Session | null> {
  return tx.db.session.findFirst({ where: { taskId, state: { in: [...ACTIVE_STATES] } } });
}

/** An agent works and reports only in sessions of its own person. */
export function refuseTeammates<Found extends Session | null>(tx: Work, session: Found): Found {
  if (!session || session.userId === tx.actor.userId) return session;
  const hint = isActive(session.state)
    ? "Leave the task to them, or ask the user."
    : "Call start_task with no `session` for one of your own.";
  throw new Refusal("refused", `Session ${session.shortId} is a teammate's.`, { hint });
}

/** The one that last took the task up, which is not the newest if an earlier one was revived. */
export function findLatestSession(tx: Work, task: KeyedTask): Promise<Session | null> {
  const where = { taskId: task.id, id: task.currentSessionId ?? undefined, deleted: false };
  return tx.db.session.findFirst({ where, orderBy: NEWEST_FIRST });
}

export async function findSession(tx: Work, reference: string, among?: Prisma.SessionWhereInput): Promise<Session> {
  const where = {
    ...whereIs(reference),
    ...among,
    projectId: reachableProjectId(tx.actor),
    deleted: false,
  };
  const found = await tx.db.session.findFirst({ where, orderBy: NEWEST_FIRST });
  if (found) return found;
  throw new Refusal("not_found", `There is no session ${JSON.stringify(reference)}.`, {
    hint: "Look its id up with list_sessions.",
  });
}

export function sessionChange(
  { id, workspaceId, projectId, taskId }: Pick<Session, "id" | "workspaceId" | "projectId" | "taskId">,
  kind: "session" | "usage" = "session",
): Change {
  return { kind, workspaceId, projectId, taskId, sessionId: id };
}

/** The session with its task, under the task's lock. One with no task is locked itself. */
export async function lockSession(tx: Work, reference: string): Promise<LockedSession> {
  const { id, taskId } = await findSession(tx, reference);
  const task = taskId ? await lockTask(tx, { id: taskId }) : null;
  if (!task) await tx.db.execute`SELECT 1 FROM sessions WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
  const session = await tx.db.session.findUniqueOrThrow({ where: { id } });
  if (!task) tx.emit(sessionChange(session));
  // It took a task while this waited for its lock.
  return session.taskId === taskId ? { task, session } : lockSession(tx, id);
}

/**
 * Locks the task that an agent reports on, with the session that it names, if any.
 * A launched agent always means its own, and may name no other.
 */
export async function lockReportedOn(
  tx: Work,
  named: { task: string; session?: string | undefined },
): Promise<{ task: KeyedTask; session: Session | null }> {
  const { actor } = tx;
  const task = await lockTask(tx, named.task);
  if (actor.kind === "launched") {
    if (!actor.taskId) throw new Refusal("conflict", NO_TASK_YET);
    const isOwn = task.id === actor.taskId && (!named.session || namesSession(named.session, actor.sessionId));
    if (!isOwn) {
      const own = `task ${actor.brief?.key ?? ""} as session ${shortId(actor.sessionId)}`;
      throw new Refusal("refused", `You report only on your own ${own}. Call it again with those.`);
    }
  }
  const reference = actor.kind === "launched" ? actor.sessionId : named.session;
  if (!reference) return { task, session: null };
  const session = await tx.db.session.findFirst({ where: { ...whereIs(reference), taskId: task.id, deleted: false } });
  if (!session) {
    const hint = "Leave `session` out, or look its id up with list_sessions.";
    throw new Refusal("not_found", `${task.key} has no session ${JSON.stringify(reference)}.`, { hint });
  }
  return { task, session: refuseTeammates(tx, session) };
}
