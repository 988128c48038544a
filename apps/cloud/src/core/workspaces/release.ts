/** Lets go of everything that ties a person to a workspace, just before their membership ends. */
import { withServerScope } from "@handback/db/workspace-scope";
import { nextState } from "@handback/protocol/sessions/transitions";
import { SESSION_STATES } from "@handback/protocol/sessions/vocabulary";
import { giveUpChecksOf } from "../checks/store-checks.ts";
import { endTerminalsOf } from "../commands/end-work.ts";
import { forgetCommands } from "../commands/forget-commands.ts";
import type { Work } from "../context.ts";
import { forgetQueued } from "../queue/record-queue.ts";
import { giveUpAwaited } from "../reports/awaited-images.ts";
import { findTask } from "../tasks/find-task.ts";
import { takeStep } from "../tasks/task-status.ts";
import { announce, TOPICS } from "../topics.ts";

const CLOSABLE = SESSION_STATES.filter((state) => nextState(state, "closed"));

/** Their computers are told to stop the agents, and whatever those still send is refused. */
async function closeSessions(tx: Work, userId: string, reason: string): Promise<void> {
  for (const session of await tx.db.session.findMany({ where: { userId, state: { in: CLOSABLE } } })) {
    const task = session.taskId ? await findTask(tx, { id: session.taskId }) : null;
    await takeStep(tx, { task, session }, "closed", { text: reason, session: { endReason: reason } });
  }
  await endTerminalsOf(tx, userId);
  // Nobody is left who may read the last two.
  const data = { live: false, activity: null, folder: null, lastOutput: null };
  await tx.db.session.updateMany({ where: { userId }, data });
}

/**
 * The caller is in `reshapeWorkspace`, and deletes the membership next. That takes the person's tokens, grants,
 * invitations and assignments with it. `reason` goes in the history of each session that is closed.
 */
export async function releaseMember(tx: Work, userId: string, reason: string): Promise<void> {
  const { db, services, workspaceId } = tx;
  const { tokens, computers } = await withServerScope(db, async () => ({
    tokens: await db.agentToken.findMany({ where: { userId, workspaceId }, select: { id: true } }),
    computers: await db.computer.findMany({ where: { userId }, select: { id: true } }),
  }));
  const untie = { where: { computerId: { in: computers.map(({ id }) => id) } }, data: { computerId: null } };
  await db.project.updateMany(untie);
  await db.task.updateMany(untie);
  await closeSessions(tx, userId, reason);
  await giveUpChecksOf(tx, { userId });
  await giveUpAwaited(tx, { userId }, "Its sender left the workspace before the file arrived.");
  await forgetCommands(tx, userId);
  await forgetQueued(tx, userId);
  await withServerScope(db, () => db.inboxMark.deleteMany({ where: { userId, workspaceId } }));
  tx.afterCommit(() => {
    for (const { id } of tokens) announce(services, TOPICS.agentToken(id));
    announce(services, TOPICS.membership(workspaceId, userId));
  });
  tx.emit({ kind: "account", userId });
  for (const member of await db.membership.findMany({ where: { workspaceId } }))
    tx.emit({ kind: "members", userId: member.userId });
}
