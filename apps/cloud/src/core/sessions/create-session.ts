/** The one way that a task gets a session. */
import { randomUUID } from "node:crypto";
import type { Prisma, Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { type Agent, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { withdrawOvertaken } from "../commands/end-work.ts";
import type { Work } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import type { KeyedTask } from "../tasks/find-task.ts";
import { checkOpen } from "../tasks/task-status.ts";
import { findActiveSession } from "./find-session.ts";
import { recordEvent } from "./history.ts";

type Particulars = Omit<
  Prisma.SessionUncheckedCreateInput,
  "id" | "shortId" | "workspaceId" | "projectId" | "taskId" | "userId" | "createdAt" | "changedAt"
>;

/** The agent that does this task unless another is asked for. */
export function agentFor(task: KeyedTask): Agent {
  const doer = whoDoes(task, task.project);
  if (doer !== "human") return doer;
  throw new Refusal("refused", `${task.key} is for a person to do, so it gets no session.`, {
    hint: "Leave it to the user.",
  });
}

export async function checkNoOtherActive(tx: Work, task: KeyedTask, sessionId?: string): Promise<void> {
  const active = await findActiveSession(tx, task.id);
  if (active && active.id !== sessionId) {
    const mend = "Wait for its hand-back, or close it first.";
    throw new Refusal("conflict", `${task.key} already has a ${active.state} session, ${active.shortId}. ${mend}`);
  }
}

/** Refuses unless the task may have a running session now: a new one, or the one given. */
export async function checkFree(tx: Work, task: KeyedTask, sessionId?: string): Promise<void> {
  checkOpen(task);
  agentFor(task);
  await checkNoOtherActive(tx, task, sessionId);
}

async function unusedId(tx: Work): Promise<string> {
  const id = randomUUID();
  const isTaken = await tx.db.session.findFirst({ where: { shortId: shortId(id) }, select: { id: true } });
  return isTaken ? unusedId(tx) : id;
}

/** The caller holds the task's lock. */
export async function createSession(tx: Work, task: KeyedTask, particulars: Particulars): Promise<Session> {
  await checkFree(tx, task);
  holdToQuota(tx, "text");
  const id = await unusedId(tx);
  await tx.db.task.updateMany({ where: { id: task.id }, data: { currentSessionId: id } });
  return tx.db.session.create({
    data: {
      ...particulars,
      id,
      shortId: shortId(id),
      workspaceId: tx.workspaceId,
      projectId: task.projectId,
      taskId: task.id,
      userId: tx.actor.userId,
      createdAt: tx.now,
      changedAt: tx.now,
    },
  });
}

/** For an agent that took up the task by itself. */
export async function createOutsideSession(tx: Work, task: KeyedTask, agent?: Agent): Promise<Session> {
  const session = await createSession(tx, task, { state: "running", agent });
  await recordEvent(tx, session.id, "started_outside");
  await withdrawOvertaken(tx, task);
  return session;
}
