/** What a person changes about their computers in the cloud. A computer's own settings change only there. */
import type { Computer } from "@handback/db/generated/client";
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { giveUpChecksOf } from "../checks/store-checks.ts";
import { type AccountContext, type AccountWork, changeAccount, changeWorkspace } from "../context.ts";
import { id } from "../ids.ts";
import { giveUpAwaited } from "../reports/awaited-images.ts";
import { stopCutOff } from "../sessions/cut-off.ts";
import { announce, TOPICS } from "../topics.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { lockComputers } from "./list-computers.ts";

export const computerChoice = z.object({ computerId: id });
export const computerName = computerChoice.extend({ name: line(LIMITS.name) });
type ComputerChoice = z.output<typeof computerChoice>;

/** What `TOPICS.link` carries when a computer is removed. */
export const REMOVED = "removed";

async function lockComputer(tx: AccountWork, computerId: string): Promise<{ computer: Computer; others: Computer[] }> {
  const computers = await lockComputers(tx.db, tx.actor.userId);
  const computer = computers.find((candidate) => candidate.id === computerId);
  if (!computer) throw new Refusal("not_found", "There is no such computer.");
  return { computer, others: computers.filter((other) => other !== computer) };
}

export function renameComputer(
  ctx: AccountContext,
  { computerId, name }: z.output<typeof computerName>,
): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    const { others } = await lockComputer(tx, computerId);
    if (others.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
      throw new Refusal("conflict", `You already have a computer named ${name}.`);
    }
    await tx.db.computer.update({ where: { id: computerId }, data: { name } });
  });
}

export function makeDefaultComputer(ctx: AccountContext, { computerId }: ComputerChoice): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    await lockComputer(tx, computerId);
    await tx.db.computer.updateMany({ data: { isDefault: false } });
    await tx.db.computer.update({ where: { id: computerId }, data: { isDefault: true } });
  });
}

/** Cuts its link at once. Its agents go on, unconnected, and their sessions here are stopped. */
export function removeComputer(ctx: AccountContext, { computerId }: ComputerChoice): Promise<void> {
  const actor = requireActor(ctx.actor, "person", "computer");
  if (actor.kind === "computer" && actor.computerId !== computerId)
    throw new Refusal("refused", "A computer removes only itself.");
  return changeAccount(ctx, async (tx) => {
    const { computer, others } = await lockComputer(tx, computerId);
    const reason = `${computer.name} was removed, so its agent can no longer report. It may still be running there.`;
    // Its outbox entries and others' edits lock in this order too: computer, project, task, session.
    await tx.db.execute`SELECT 1 FROM computers WHERE id = ${computerId}::uuid FOR NO KEY UPDATE`;
    for (const workspace of await listWorkspaces(tx)) {
      await changeWorkspace({ ...tx, workspaceId: workspace.id }, async (inside) => {
        const { db } = inside;
        await db.project.updateMany({ where: { computerId }, data: { computerId: null } });
        await db.task.updateMany({ where: { computerId }, data: { computerId: null } });
        await stopCutOff(inside, { OR: [{ computerId, place: "terminal" }, { heardThrough: computerId }] }, reason);
        await giveUpChecksOf(inside, { computerId });
        const ownSessions = { userId: actor.userId, OR: [{ computerId }, { heardThrough: computerId }] };
        await giveUpAwaited(inside, ownSessions, "Its computer was removed before it sent the file.");
        await db.session.updateMany({ where: { computerId }, data: { live: false, activity: null } });
      });
    }
    await tx.db.computer.delete({ where: { id: computerId } });
    if (computer.isDefault && others[0])
      await tx.db.computer.update({ where: { id: others[0].id }, data: { isDefault: true } });
    await logSecurity(tx, "computer", `Removed ${computer.name}.`);
    tx.afterCommit(() => announce(tx.services, TOPICS.link(computerId), REMOVED));
  });
}
