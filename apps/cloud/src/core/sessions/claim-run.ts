import type { Session } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import type { CallInput } from "@handback/protocol/link/calls";
import type { RunIdentity } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { type Relay, requireActor } from "../actor.ts";
import { giveUpChecks } from "../checks/store-checks.ts";
import { checkNotWithdrawn, endTerminal, withdrawOvertaken } from "../commands/end-work.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { checkNotArchived } from "../projects/find-project.ts";
import { checkNotHeld } from "../queue/holds.ts";
import { findReturnable, recordReply } from "../reports/send-back.ts";
import { type KeyedTask, lockTask } from "../tasks/find-task.ts";
import { checkPresentKey } from "../tasks/former-keys.ts";
import { takeStep } from "../tasks/task-status.ts";
import { createSession } from "./create-session.ts";
import { recordEvent } from "./history.ts";
import { checkTie, describeLaunch, findResumable, freshRun } from "./launch.ts";

type Claim = CallInput<"claim_run">;

interface Launch {
  computer: Relay;
  task: KeyedTask;
  claim: Claim;
  run: number;
  /** For the history: with what proof, and whether the computer asked first. */
  how: string;
}

async function openSession(tx: Work, { computer, task, claim, run, how }: Launch): Promise<Session> {
  checkTie(task, computer.computerId);
  const session = await createSession(tx, task, {
    state: "starting",
    live: claim.where !== "desktop",
    run,
    agent: claim.agent,
    model: claim.model,
    effort: claim.effort,
    place: claim.where,
    folder: claim.folder,
    worktree: claim.worktree,
    base: claim.base,
    computerId: computer.computerId,
    computerName: computer.name,
  });
  await recordEvent(tx, session.id, "launched", [how, ...(claim.remarks ?? [])].join(" ").slice(0, LIMITS.summary));
  if (claim.where === "terminal") return session;
  return takeStep(tx, { task, session }, "opened", {
    session: { stateIfFailed: "failed", statusIfFailed: task.status },
  });
}

async function reopenSession(tx: Work, launch: Launch, sendBack: NonNullable<Claim["sendBack"]>): Promise<Session> {
  const { computer, task, claim, run, how } = launch;
  const on = await findReturnable(tx, task, sendBack.reportId);
  if (on.session.id !== sendBack.sessionId || on.session.computerId !== computer.computerId) {
    throw new Refusal("refused", `The latest session of ${task.key} did not run on this computer.`);
  }
  await giveUpChecks(tx, on);
  const session = { ...freshRun(run, claim), stateIfFailed: on.session.state, statusIfFailed: task.status };
  return recordReply(tx, on, sendBack.reply, "sent_back", { text: how, session });
}

async function sessionFor(tx: Work, launch: Launch): Promise<Session> {
  const { computer, task, claim, run, how } = launch;
  if (claim.sendBack) return reopenSession(tx, launch, claim.sendBack);
  if (!claim.resume) return openSession(tx, launch);
  const session = await findResumable(tx, task, claim.resume, computer.computerId);
  await giveUpChecks(tx, { task, session });
  return takeStep(tx, { task, session }, "resumed", { text: how, session: { ...freshRun(run, claim), note: null } });
}

/** Gives a computer the task's next run. The same command gets the same run again. */
export function claimRun(ctx: Context, claim: Claim): Promise<RunIdentity> {
  requireActor(ctx.actor, "computer");
  const { workspaceId } = ctx;
  const { commandId } = claim;
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTask(tx, { id: claim.taskId });
    await checkNotWithdrawn(tx, commandId);
    checkPresentKey(claim.taskKey ?? task.key, task);
    checkNotArchived(task.project);
    const claimed = await tx.db.run.findUnique({ where: { workspaceId_commandId: { workspaceId, commandId } } });
    if (claimed) return { workspaceId, sessionId: claimed.sessionId, run: claimed.number };
    if (claim.queued)
      await checkNotHeld(tx, task.key, { id: commandId, workspaceId, taskId: task.id, ...claim.queued });

    const { computer, asAsker, how } = await describeLaunch(tx, claim);
    tx.emit({ kind: "terminal", userId: computer.userId });
    const run = task.lastRun + 1;
    const session = await sessionFor(asAsker, { computer, task, claim, run, how });
    await tx.db.task.updateMany({ where: { id: task.id }, data: { lastRun: run } });
    await tx.db.run.create({
      data: { workspaceId, commandId, taskId: task.id, sessionId: session.id, number: run },
    });
    await withdrawOvertaken(asAsker, task);

    // This computer ends its own earlier process of the task; the others have to be told.
    const elsewhere = { taskId: task.id, live: true, computerId: { not: computer.computerId } };
    for (const earlier of await tx.db.session.findMany({ where: elsewhere })) await endTerminal(asAsker, earlier);
    return { workspaceId, sessionId: session.id, run };
  });
}
