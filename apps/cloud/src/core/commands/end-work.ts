/**
 * The orders that the server writes by itself when work is over: it ends terminals, and withdraws launches.
 * They go out as the owner's with no proof, which a computer takes for stopping and denying under every setting.
 */
import { randomUUID } from "node:crypto";
import type { Command, Prisma, Session } from "@handback/db/generated/client";
import { withServerScope } from "@handback/db/workspace-scope";
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { isUnderWay } from "@handback/protocol/checks/merge-rules";
import { ACTIONS, type ActionOf, ORDER_VERSION } from "@handback/protocol/commands/actions";
import type { Order } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import type { AccountWork, Work } from "../context.ts";
import { withdrawCommands } from "./delivery.ts";
import { issueCommand } from "./issue-command.ts";
import { TASKLESS } from "./taskless-launches.ts";

type Address = Pick<Command, "userId" | "computerId">;
type NamedTask = { id: string; key: string };

async function sendAsOwner(
  tx: AccountWork,
  { userId, computerId }: Address,
  action: ActionOf<"stop" | "deny" | "withdraw_merge">,
): Promise<void> {
  const expiresAt = tx.now.getTime() + ACTIONS[action.type].lifetime.milliseconds;
  const order: Order = { version: ORDER_VERSION, id: randomUUID(), computerId, expiresAt, action };
  const actor = { kind: "operator", userId, name: tx.actor.name } as const;
  await issueCommand({ ...tx, actor }, { order, text: JSON.stringify(order) });
}

/** Has a session's computer end its process, if it has one. Nobody stops a process on a teammate's computer. */
export async function endTerminal(tx: AccountWork, { id, run, live, userId, computerId }: Session): Promise<void> {
  if (!live || !computerId || userId !== tx.actor.userId) return;
  await sendAsOwner(tx, { userId, computerId }, { type: "stop", sessionId: id, run });
}

/** Has a session's computer drop the merge that it is checking. As with a terminal, only its owner's word does that. */
export async function withdrawMerge(tx: AccountWork, { id, checkedMerge, userId, computerId }: Session): Promise<void> {
  const merge = checkedMerge as CheckedMerge | null;
  if (!merge || !isUnderWay(merge) || !computerId || userId !== tx.actor.userId) return;
  await sendAsOwner(tx, { userId, computerId }, { type: "withdraw_merge", sessionId: id, mergeId: merge.id });
}

/** For sessions that no page will show as at work again, so that their owners could not stop them there. */
export async function endWhoeversTerminals(tx: Work, which: Prisma.SessionWhereInput): Promise<void> {
  const sessions = await tx.db.session.findMany({ where: { ...which, live: true } });
  if (sessions.length === 0) return;
  await withServerScope(tx.db, async () => {
    for (const { id, run, userId, computerId } of sessions) {
      if (userId && computerId) await sendAsOwner(tx, { userId, computerId }, { type: "stop", sessionId: id, run });
    }
  });
}

/** Ends every terminal that a person has in a workspace that they are leaving, since no page of theirs will show one again. */
export function endTerminalsOf(tx: Work, userId: string): Promise<void> {
  return endWhoeversTerminals(tx, { userId });
}

/** An app holds no work, so it ends with its task whoever closes that. */
export function endApps(tx: Work, taskId: string): Promise<void> {
  return endWhoeversTerminals(tx, { appTaskId: taskId });
}

/** Has a computer drop a withdrawn launch that waits there for its owner. */
export function dropRequest(tx: AccountWork, launch: Address & { id: string }, reason: string): Promise<void> {
  return sendAsOwner(tx, launch, { type: "deny", requestId: launch.id, withdrawal: reason });
}

/** One that was allowed in its last moment can still be claimed after it has expired here. */
const CLAIMABLE = {
  state: { in: ["pending", "waiting", "expired"] },
  withdrawal: null,
} satisfies Prisma.CommandWhereInput;

/** Withdraws these launches, whoever sent them. No computer can claim one afterwards, even if it has the command already. */
export async function withdrawLaunches(
  tx: AccountWork,
  which: Prisma.CommandWhereInput,
  reason: string,
): Promise<void> {
  const ids = await withServerScope(tx.db, async () => {
    const launches = await tx.db.command.updateManyAndReturn({
      where: { ...which, ...CLAIMABLE },
      data: { withdrawal: reason },
      select: { id: true, userId: true, computerId: true, state: true },
    });
    for (const launch of launches) if (launch.state === "waiting") await dropRequest(tx, launch, reason);
    return launches.map(({ id }) => id);
  });
  if (ids.length > 0) await withdrawCommands(tx, { id: { in: ids }, state: { in: ["pending", "waiting"] } }, reason);
}

/** A computer that returns takes its orders side by side, so a stop could overtake an approval that was sent before it. */
export function withdrawApprovals(tx: AccountWork, computerId: string): Promise<void> {
  const unheard = { AND: { computerId, type: "queue", state: "pending" } } as const;
  return withdrawLaunches(tx, unheard, "The queue was stopped before this approval arrived, so it was withdrawn.");
}

/** Withdraws every launch in a project. No column names the project of one that has no task, so its order is searched. */
export async function withdrawLaunchesIn(tx: Work, projectId: string, reason: string): Promise<void> {
  const types = TASKLESS.type.in.filter((type) => type !== "queue");
  const launches = await withServerScope(
    tx.db,
    () => tx.db.query<{ id: string }>`
      SELECT id FROM commands WHERE task_id IN (SELECT id FROM tasks WHERE project_id = ${projectId}::uuid)
        AND state IN ('pending', 'waiting', 'expired')
      UNION
      SELECT id FROM commands WHERE state IN ('pending', 'waiting') AND type = ANY(${types}::text[])
        AND user_id IN (SELECT user_id FROM memberships WHERE workspace_id = ${tx.workspaceId}::uuid)
        AND (strpos(body, ${projectId}) > 0 OR request #>> '{action,project,id}' = ${projectId})`,
  );
  await withdrawLaunches(tx, { id: { in: launches.map(({ id }) => id) } }, reason);
}

/** Reopening the task brings none of its launches back. */
export function withdrawOnClosing(tx: Work, task: NamedTask, status: TaskStatus): Promise<void> {
  const reason = `${task.key} was ${status === "done" ? "marked done" : status} before this launch began, so it was withdrawn.`;
  return withdrawLaunches(tx, { taskId: task.id }, reason);
}

/** A session has taken the task up, so no launch that still waits may run it again. The caller holds the task's lock. */
export async function withdrawOvertaken(tx: Work, task: NamedTask): Promise<void> {
  const runs = await tx.db.run.findMany({ where: { taskId: task.id }, select: { commandId: true } });
  const unclaimed = { taskId: task.id, id: { notIn: runs.map(({ commandId }) => commandId) } };
  await withdrawLaunches(
    tx,
    unclaimed,
    `${task.key} was taken up elsewhere before this launch began, so it was withdrawn.`,
  );
}

/** The computer may not have heard yet that the launch was withdrawn. */
export async function checkNotWithdrawn(tx: AccountWork, commandId: string): Promise<void> {
  const command = await tx.db.command.findUnique({ where: { id: commandId }, select: { withdrawal: true } });
  if (command?.withdrawal) throw new Refusal("refused", command.withdrawal);
}
