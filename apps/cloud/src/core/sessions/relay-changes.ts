/** What happens to sessions on a computer, with the cloud reachable or not, as its relay tells of it afterwards. */

import type { FactOf } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import type { Step } from "@handback/protocol/sessions/transitions";
import { nextState } from "@handback/protocol/sessions/transitions";
import { isActive, shortId } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { requireActor } from "../actor.ts";
import { giveUpChecks } from "../checks/store-checks.ts";
import { holdTask } from "../commands/check-order.ts";
import { endApps } from "../commands/end-work.ts";
import { type AccountContext, changeWorkspace } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import { takeStep, undoLaunch } from "../tasks/task-status.ts";
import type { LockedSession } from "./find-session.ts";
import { sessionChange } from "./find-session.ts";
import { recordEvent } from "./history.ts";
import { describeLaunch, freshRun } from "./launch.ts";
import { announceReviewer, checkAuthor } from "./opinions.ts";
import { changeRun, findOwnSession } from "./runs.ts";

/** A session with no task is running from its launch. It was resumed if it is known already, whatever its state here. */
export function recordOpened(ctx: AccountContext, fact: FactOf<"opened">): Promise<void> {
  const { workspaceId, sessionId: id, projectId, agent, label, appTaskId, reviewedSessionId } = fact;
  return changeWorkspace({ ...ctx, workspaceId }, async (tx) => {
    const { computer, asAsker, how } = await describeLaunch(tx, fact);
    if (!(await tx.db.project.findUnique({ where: { id: projectId } })))
      throw new Refusal("not_found", "There is no such project.");
    if (appTaskId) await holdTask(tx, appTaskId);
    if (reviewedSessionId) await checkAuthor(tx, reviewedSessionId, projectId);
    await announceReviewer(tx, reviewedSessionId);
    const running = {
      ...freshRun(fact.run, fact),
      state: "running",
      stateIfFailed: "failed",
      note: null,
      changedAt: tx.now,
    } as const;
    const where = { computerId: computer.computerId, computerName: computer.name, place: "terminal" } as const;
    const identity = {
      id,
      shortId: shortId(id),
      workspaceId,
      projectId,
      userId: computer.userId,
      agent,
      label,
      appTaskId,
      reviewedSessionId,
      createdAt: tx.now,
    };
    tx.emit(sessionChange({ ...identity, taskId: appTaskId ?? null }));
    holdToQuota(tx, "text", { isWorkDone: true });
    const { count } = await tx.db.session.createMany({
      data: { ...identity, ...where, ...running },
      skipDuplicates: true,
    });
    if (count === 0) {
      const known = await findOwnSession(tx, id);
      // A relay that crashed in the middle of a launch tells of it again.
      if (known.run >= fact.run) return;
      if (known.taskId) throw new Refusal("conflict", "That session has a task, so its runs are claimed.");
      await tx.db.session.update({ where: { id }, data: running });
    }
    await recordEvent(asAsker, id, count === 0 ? "resumed" : "launched", how);
    if (!appTaskId) return;
    // The task may have been closed while the launch waited for its computer or its owner.
    const task = await tx.db.task.findUnique({ where: { id: appTaskId }, select: { status: true } });
    if (!task || isClosed(task.status)) await endApps(tx, appTaskId);
  });
}

/** Frees its task if it had not handed back. Its reports stay. */
export function recordDeleted(ctx: AccountContext, fact: FactOf<"deleted">): Promise<void> {
  const actor = { ...ctx.actor, name: fact.by ?? ctx.actor.name };
  return changeRun({ ...ctx, actor }, fact, async (tx, on) => {
    const { id } = on.session;
    await giveUpChecks(tx, on);
    await announceReviewer(tx, on.session.reviewedSessionId);
    if (nextState(on.session.state, "closed")) await takeStep(tx, on, "closed");
    await tx.db.session.update({
      where: { id },
      data: { deleted: true, workState: null, worktreeState: null, outdated: [], live: false },
    });
    // A report that waits for review stays in the Inbox.
    const where = { id: on.task?.id, currentSessionId: id, status: { not: "in_review" } } as const;
    if (on.task) await tx.db.task.updateMany({ where, data: { currentSessionId: null } });
  });
}

export function recordWorktreeRenamed(ctx: AccountContext, fact: FactOf<"worktree_renamed">): Promise<void> {
  const { computerId } = requireActor(ctx.actor, "computer");
  return changeWorkspace({ ...ctx, workspaceId: fact.workspaceId }, async ({ db, emit, workspaceId }) => {
    emit({ kind: "project", workspaceId, projectId: fact.projectId });
    await db.session.updateMany({
      where: { computerId, projectId: fact.projectId, worktree: fact.from },
      data: { worktree: fact.to },
    });
  });
}

type End = FactOf<"ended">;

function describeEnd({ how, exitCode }: End): string {
  if (how === "stopped") return "Its process was stopped.";
  if (how === "lost") return "Its process went down with the keeper or the computer.";
  if (how === "unstarted") return "Its process could not be started.";
  return exitCode === undefined ? "Its process ended." : `Its process ended with exit code ${exitCode}.`;
}

/** A command that hands a task to an app or a vendor's cloud ends when it has done so, and the work goes on there. */
function stepAtEnd({ task, session }: LockedSession, { how, exitCode, reason }: End): Step | null {
  if (!isActive(session.state)) return null;
  if (session.opinion) return "reviewed";
  if (!task) return reason === undefined ? "stopped" : "failed";
  const isInTerminal = session.place === "terminal";
  const hasCheckedIn = session.state === "running" && session.stateIfFailed === null;
  const hasBroken = how === "unstarted" || (how === "exited" && (isInTerminal || exitCode !== 0));
  if (hasBroken && !hasCheckedIn) return "failed";
  return isInTerminal ? "stopped" : null;
}

export function recordEnd(ctx: AccountContext, end: End): Promise<void> {
  return changeRun(ctx, end, async (tx, on) => {
    await announceReviewer(tx, on.session.reviewedSessionId);
    const step = stepAtEnd(on, end);
    const hasFailed = step === "failed";
    const data = {
      live: false,
      activity: null,
      supervision: null,
      exitCode: end.exitCode,
      lastOutput: hasFailed ? end.lastOutput : undefined,
    };
    await tx.db.session.update({ where: { id: on.session.id }, data });
    const text = step === "reviewed" ? "It has given its opinion." : (hasFailed && end.reason) || describeEnd(end);
    if (!step) await recordEvent(tx, on.session.id, "terminal_ended", text);
    else if (hasFailed && on.session.stateIfFailed) await undoLaunch(tx, on, text);
    else await takeStep(tx, on, step, { text, session: hasFailed ? { note: text } : {} });
  });
}
