/** Ends the sessions whose agents can no longer report, so that none of them goes on reading as running. */
import type { Prisma } from "@handback/db/generated/client";
import { ACTIVE_STATES, isActive } from "@handback/protocol/sessions/vocabulary";
import type { Work } from "../context.ts";
import { takeStep } from "../tasks/task-status.ts";
import { lockSession } from "./find-session.ts";

/** `reason` shows in the Inbox and in each session's history. */
export async function stopCutOff(tx: Work, which: Prisma.SessionWhereInput, reason: string): Promise<void> {
  const where = { ...which, userId: tx.actor.userId, state: { in: [...ACTIVE_STATES] } };
  for (const { id } of await tx.db.session.findMany({ where, select: { id: true }, orderBy: { taskId: "asc" } })) {
    const on = await lockSession(tx, id);
    if (isActive(on.session.state)) await takeStep(tx, on, "stopped", { text: reason, session: { endReason: reason } });
  }
}
