import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { lockTask } from "../tasks/find-task.ts";
import { withdrawLaunches } from "./end-work.ts";
import { findTaskless } from "./taskless-launches.ts";

export const launchChoice = z.object({ commandId: id });

/** A launch with no task claims no run, so it can be taken back only while its computer is offline. */
async function checkTasklessWaits(tx: Work, commandId: string): Promise<void> {
  const [found] = await findTaskless(tx, { id: commandId });
  if (!found) throw new Refusal("not_found", "There is no such launch.");
  const { state, computerId } = found.launch;
  const isOnline = (await tx.db.computer.count({ where: { id: computerId, gatewayId: null } })) === 0;
  if (state === "done" || (state === "pending" && isOnline)) {
    throw new Refusal("conflict", "Its computer has it already. Stop its session instead.");
  }
}

async function checkUnclaimed(tx: Work, commandId: string, taskId: string): Promise<void> {
  const task = await lockTask(tx, { id: taskId });
  if (await tx.db.run.findFirst({ where: { taskId, commandId } })) {
    throw new Refusal("conflict", `${task.key} has started already. Stop its session instead.`);
  }
}

/** Takes back the person's own start, resume or sending back, unless it has begun. */
export function cancelLaunch(ctx: Context, { commandId }: z.output<typeof launchChoice>): Promise<void> {
  const { name } = requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const launch = await tx.db.command.findUnique({ where: { id: commandId }, select: { taskId: true } });
    await (launch?.taskId ? checkUnclaimed(tx, commandId, launch.taskId) : checkTasklessWaits(tx, commandId));
    await withdrawLaunches(tx, { id: commandId }, `${name} canceled it before it began.`);
  });
}
