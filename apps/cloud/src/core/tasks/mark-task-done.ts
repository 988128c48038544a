import { Refusal } from "@handback/protocol/refusal";
import { nextState } from "@handback/protocol/sessions/transitions";
import { taskReference } from "@handback/protocol/tasks/fields";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { withdrawLaunches } from "../commands/delivery.ts";
import { endTerminal } from "../commands/end-terminal.ts";
import { type Context, changeWorkspace } from "../context.ts";
import { findActiveSession } from "../sessions/find-session.ts";
import { NO_REPLY, takeStep } from "../sessions/take-step.ts";
import { lockTask } from "./find-task.ts";
import { logStatus } from "./log-changes.ts";

export const taskChoice = z.object({ task: taskReference });

/** The user's review: the task is done, and so is every session that was still open on it. */
export function markTaskDone(ctx: Context, input: z.output<typeof taskChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTask(tx, input.task);
    for (const session of await tx.db.session.findMany({ where: { taskId: task.id } })) {
      if (nextState(session.state, "reviewed")) await takeStep(tx, { task, session }, "reviewed");
      await endTerminal(tx, session);
    }
    await tx.db.task.update({ where: { id: task.id }, data: { status: "done", ...NO_REPLY } });
    await logStatus(tx, task, "done");
    await withdrawLaunches(tx, task);
  });
}

/** For the button, which a page offers only while no agent is at work. That page may be behind. */
export function markIdleTaskDone(ctx: Context, input: z.output<typeof taskChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTask(tx, input.task);
    const session = await findActiveSession(tx, task.id);
    if (session) {
      throw new Refusal("conflict", `Session ${session.shortId} is now working on ${task.key}. Look at it again.`);
    }
    await markTaskDone(tx, input);
  });
}
