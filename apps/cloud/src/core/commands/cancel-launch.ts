import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace } from "../context.ts";
import { id } from "../ids.ts";
import { lockTask } from "../tasks/find-task.ts";
import { withdrawLaunches } from "./end-work.ts";

export const launchChoice = z.object({ commandId: id });

/** Takes back the person's own start, resume or sending back of a task, unless its computer has claimed the run. */
export function cancelLaunch(ctx: Context, { commandId }: z.output<typeof launchChoice>): Promise<void> {
  const { name } = requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const launch = await tx.db.command.findUnique({ where: { id: commandId }, select: { taskId: true } });
    if (!launch?.taskId) throw new Refusal("not_found", "There is no such launch.");
    const task = await lockTask(tx, { id: launch.taskId });
    if (await tx.db.run.findFirst({ where: { taskId: task.id, commandId } })) {
      throw new Refusal("conflict", `${task.key} has started already. Stop its session instead.`);
    }
    await withdrawLaunches(tx, { id: commandId }, `${name} canceled it before it began.`);
  });
}
