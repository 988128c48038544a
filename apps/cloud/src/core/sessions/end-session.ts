/** The two ways in which a session ends without a hand-back. */

import type { RequestedAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { sessionReference } from "@handback/protocol/tools/session-tools";
import { z } from "zod";
import { isAgent, requireActor } from "../actor.ts";
import { endTerminal } from "../commands/end-work.ts";
import { type Context, changeWorkspace, readWorkspace } from "../context.ts";
import { findProject, identityOf } from "../projects/find-project.ts";
import { MARKED_FINISHED, stateAfter, takeStep } from "../tasks/task-status.ts";
import { checkNoOtherActive } from "./create-session.ts";
import { lockSession } from "./find-session.ts";

export const sessionChoice = z.object({ session: sessionReference });
type SessionChoice = z.output<typeof sessionChoice>;

/** Gives up on a session and frees its task. An agent's closing only marks it; the owner's ends its terminal. */
export function closeSession(ctx: Context, input: SessionChoice): Promise<{ id: string }> {
  const actor = requireActor(ctx.actor, "person", "computer", "hosted", "local");
  return changeWorkspace(ctx, async (tx) => {
    const session = await takeStep(tx, await lockSession(tx, input.session), "closed");
    if (!isAgent(actor)) await endTerminal(tx, session);
    return { id: session.id };
  });
}

/** What a launched agent's computer asks the user to allow. What would be refused anyway asks nobody. */
export function requestClose(ctx: Context, input: SessionChoice): Promise<Extract<RequestedAction, { type: "close" }>> {
  const actor = requireActor(ctx.actor, "launched");
  return readWorkspace(ctx, async (tx) => {
    const { task, session } = await lockSession(tx, input.session);
    if (session.id === actor.sessionId)
      throw new Refusal("refused", "A session does not close itself.", { hint: "Hand back with finish_task." });
    stateAfter(session, "closed");
    const project = await findProject(tx, undefined);
    return { type: "close", project: identityOf(project), sessionId: session.id, taskKey: task?.key ?? project.key };
  });
}

/** Hands back for an agent that cannot call tools. There is no report, and what waits for the task may go ahead. */
export function markSessionFinished(ctx: Context, input: SessionChoice): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const on = await lockSession(tx, input.session);
    if (!on.task) throw new Refusal("conflict", `Session ${on.session.shortId} has no task to review.`);
    await checkNoOtherActive(tx, on.task, on.session.id);
    await takeStep(tx, on, "marked_finished", MARKED_FINISHED);
  });
}
