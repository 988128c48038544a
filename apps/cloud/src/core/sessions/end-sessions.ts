import type { Prisma } from "@handback/db/generated/client";
import { UNDER_WAY } from "@handback/protocol/checks/merge-rules";
import { ACTIVE_STATES, isActive } from "@handback/protocol/sessions/vocabulary";
import { giveUpChecksOf } from "../checks/store-checks.ts";
import { endWhoeversTerminals, withdrawMerge } from "../commands/end-work.ts";
import type { Work } from "../context.ts";
import { findTask } from "../tasks/find-task.ts";
import { takeStep } from "../tasks/task-status.ts";

/**
 * Closes those of the sessions that are at work, with `reason` in their histories, and ends their terminals, checks and
 * merges. The caller is in `reshapeWorkspace`, and has checked that the actor may end teammates' terminals.
 */
export async function endSessions(tx: Work, which: Prisma.SessionWhereInput, reason: string): Promise<void> {
  const isMerging = UNDER_WAY.map((state) => ({ checkedMerge: { path: ["state"], equals: state } }));
  const isBusy = { OR: [{ state: { in: [...ACTIVE_STATES] } }, ...isMerging] };
  for (const session of await tx.db.session.findMany({ where: { AND: [which, isBusy] } })) {
    await withdrawMerge(tx, session);
    if (!isActive(session.state)) continue;
    const task = session.taskId ? await findTask(tx, { id: session.taskId }) : null;
    await takeStep(tx, { task, session }, "closed", { text: reason });
  }
  await endWhoeversTerminals(tx, which);
  await giveUpChecksOf(tx, which);
}
