/** What a relay says about its runs, and who a launched agent is. */

import type { Session } from "@handback/db/generated/client";
import type { FactOf, LaunchedCaller, RunIdentity } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { type Environment, sortServers } from "@handback/protocol/sessions/environment";
import type { SessionState } from "@handback/protocol/sessions/vocabulary";
import { isClosed, programName } from "@handback/protocol/tasks/vocabulary";
import { type Actor, type LaunchedAgent, requireActor } from "../actor.ts";
import {
  type AccountContext,
  type Context,
  changeSession,
  changeWorkspace,
  readWorkspace,
  type Work,
} from "../context.ts";
import { checkOpen } from "../tasks/task-status.ts";
import {
  findActiveSession,
  type LockedSession,
  lockReportedOn,
  lockSession,
  refuseTeammates,
  type SessionOnTask,
  sessionChange,
} from "./find-session.ts";
import { isRetried } from "./quiet.ts";
import { noteCall } from "./silence.ts";
import { isAwaited } from "./view-session.ts";

/** A computer speaks only for the sessions that it launched. */
export async function findOwnSession(tx: Work, sessionId: string): Promise<Session> {
  const { computerId } = requireActor(tx.actor, "computer");
  const session = await tx.db.session.findFirst({ where: { id: sessionId, computerId } });
  if (!session) throw new Refusal("not_found", "This computer has no such session.");
  return session;
}

/** The context in which a relay's launched agent calls a tool. */
export function launchedContext(ctx: AccountContext, caller: LaunchedCaller, late: boolean): Promise<Context> {
  const { userId, computerId } = requireActor(ctx.actor, "computer");
  const { workspaceId, sessionId, run, brief } = caller;
  return readWorkspace({ ...ctx, workspaceId }, async (tx) => {
    const { projectId, taskId, agent, shortId } = await findOwnSession(tx, sessionId);
    const name = `${agent ? programName(agent) : "Agent"} ${shortId}`;
    const actor: LaunchedAgent = {
      kind: "launched",
      userId,
      name,
      computerId,
      projectId,
      taskId,
      sessionId,
      run,
      brief,
      late,
    };
    return { ...ctx, workspaceId, actor };
  });
}

/** Whether this is a launched agent whose process has been replaced by a later run of its session. */
export function isReplaced(actor: Actor, session: Session): boolean {
  return actor.kind === "launched" && actor.run !== session.run;
}

/** The session that the agent names, else the task's running one. It must have checked in. */
export async function lockRunningSession(
  tx: Work,
  named: { task: string; session?: string | undefined },
): Promise<Session> {
  const { task, session: own } = await lockReportedOn(tx, named);
  const session = own ?? refuseTeammates(tx, await findActiveSession(tx, task.id));
  if (session?.state === "running" && !isReplaced(tx.actor, session)) {
    await noteCall(tx, session);
    return session;
  }
  checkOpen(task);
  const problem = session ? `Session ${session.shortId} is ${session.state}.` : `${task.key} has no running session.`;
  throw new Refusal("conflict", problem, { hint: "Call start_task first." });
}

/** Whether the task has moved on: it is done or canceled, or a launched agent's session was closed or taken over. */
export function isSuperseded(actor: Actor, { task, session }: SessionOnTask): boolean {
  const isOver = task.currentSessionId !== session.id || session.state === "closed" || session.state === "done";
  return isClosed(task.status) || isReplaced(actor, session) || (actor.kind === "launched" && isOver);
}

/** Does nothing if the run has been replaced, or the session deleted. */
export function changeRun(
  ctx: AccountContext,
  identity: RunIdentity,
  work: (tx: Work, on: LockedSession) => Promise<unknown>,
  change = changeWorkspace,
): Promise<void> {
  return change({ ...ctx, workspaceId: identity.workspaceId }, async (tx) => {
    const session = await findOwnSession(tx, identity.sessionId);
    if (session.deleted) return tx.emit(sessionChange(session));
    const on = await lockSession(tx, session.id);
    if (on.session.run === identity.run) await work(tx, on);
  });
}

export function recordActivity(ctx: AccountContext, fact: FactOf<"activity">): Promise<void> {
  return changeRun(
    ctx,
    fact,
    (tx, { session }) => {
      const { activity } = fact;
      const data = { activity, activityAt: tx.now, hasWorked: session.hasWorked || activity === "working" };
      // An agent that met a limit at its first request has had no chance to check in, so its time for that begins anew.
      const changedAt = isRetried(session) && isAwaited(session) ? tx.now : undefined;
      return tx.db.session.update({ where: { id: session.id }, data: { ...data, changedAt } });
    },
    changeSession,
  );
}

/** Each silence gets its own time, by which the Inbox tells it from an earlier one that was dismissed. */
export function recordSupervision(ctx: AccountContext, fact: FactOf<"supervision">): Promise<void> {
  const { supervision } = fact;
  return changeRun(
    ctx,
    fact,
    (tx, { session }) => {
      const activityAt = supervision === "silent" ? tx.now : undefined;
      return tx.db.session.update({ where: { id: session.id }, data: { supervision, activityAt } });
    },
    changeSession,
  );
}

/** No page shows it, so it announces no change. */
export function recordTyping(ctx: AccountContext, { workspaceId, sessionId }: FactOf<"typing">): Promise<void> {
  return readWorkspace({ ...ctx, workspaceId }, async (tx) => {
    const { id } = await findOwnSession(tx, sessionId);
    await tx.db.session.updateMany({ where: { id }, data: { typedAt: tx.now } });
  });
}

export function recordEnvironment(ctx: AccountContext, fact: FactOf<"environment">): Promise<void> {
  return changeRun(
    ctx,
    fact,
    (tx, { session }) => {
      const model = fact.model ?? (session.environment as Environment | null)?.model ?? null;
      const environment: Environment = { source: "transcript", model, servers: sortServers(fact.servers) };
      return tx.db.session.update({ where: { id: session.id }, data: { environment } });
    },
    changeSession,
  );
}

export function sessionStates(ctx: Context, sessionIds: string[]): Promise<Record<string, SessionState>> {
  const { computerId } = requireActor(ctx.actor, "computer");
  return readWorkspace(ctx, async ({ db }) => {
    const where = { id: { in: sessionIds }, computerId };
    const sessions = await db.session.findMany({ where, select: { id: true, state: true } });
    return Object.fromEntries(sessions.map(({ id, state }) => [id, state]));
  });
}
