/** What the cloud says of a computer's entries. It can keep one from starting, and can start none. */
import type { CallInput, CallOutput } from "@handback/protocol/link/calls";
import type { Hold, HoldQuery } from "@handback/protocol/queue/holds";
import { describeReason } from "@handback/protocol/queue/wording";
import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type CommandView, VIEWED_COLUMNS } from "../commands/view-command.ts";
import { type AccountContext, type AccountWork, readAccount, readWorkspace, type Work } from "../context.ts";
import { tiedComputerId } from "../tasks/get-task.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import {
  changesSince,
  isBegun,
  keysElsewhere,
  type RevisionPart,
  readTasksToQueue,
  type TaskToQueue,
} from "./queued-tasks.ts";

const GONE: Hold = { type: "drop", cause: "gone" };

/** The pauses, removals and stops that are on their way to a computer. It may connect and claim before it has them. */
export function findHaltingOrders({ db, actor, now }: AccountWork, computerId: string): Promise<CommandView[]> {
  const type = { in: ["pause_queue", "remove_queued", "stop_queue"] };
  const where = { userId: actor.userId, computerId, type, state: "pending", expiresAt: { gt: now } } as const;
  return db.command.findMany({ where, select: VIEWED_COLUMNS, orderBy: { createdAt: "asc" } });
}

interface Circumstances {
  computerId: string;
  isOrdered: boolean;
  /** The task's current session is the one that this entry launched. */
  isOwnSession: boolean;
}

function holdForChanges(changed: Set<RevisionPart>, task: TaskToQueue, computerId: string): Hold | undefined {
  const isRewired = changed.has("buildsOn") && changed.has("waitsFor");
  if (isRewired || changed.has("text") || changed.has("model") || changed.has("base")) return { type: "edited" };
  if (!changed.has("buildsOn") && !changed.has("elsewhere")) return undefined;
  const canceled = task.waitsFor.filter(({ status }) => changed.has("buildsOn") && status === "canceled");
  return {
    type: "prerequisites_changed",
    canceled: canceled.map(({ key }) => key),
    elsewhere: changed.has("elsewhere") ? keysElsewhere(task, computerId) : [],
  };
}

function holdOf(task: TaskToQueue, revision: string, { computerId, isOrdered, isOwnSession }: Circumstances): Hold {
  if (task.status === "done" || task.status === "canceled") return { type: "drop", cause: task.status };
  const changed = changesSince(revision, task, computerId);
  if (changed.has("key")) return { type: "drop", cause: "moved" };
  if (task.project.archived) return { type: "drop", cause: "archived" };
  if (isOrdered) return { type: "ordered" };
  const isTiedElsewhere = (tiedComputerId(task) ?? computerId) !== computerId;
  // A task that was taken up and then went back to To do is free again.
  const isTakenUp = !isOwnSession && (task.hasActiveSession || (isBegun(task) && changed.has("takeUp")));
  if (isTiedElsewhere || isTakenUp) return { type: "taken" };
  const held = holdForChanges(changed, task, computerId);
  if (held) return held;
  const keys = task.waitsFor.filter(({ met }) => !met).map(({ key }) => key);
  return keys.length > 0 ? { type: "prerequisites", keys } : { type: "free" };
}

async function holdsIn(tx: Work, queries: HoldQuery[]): Promise<Record<string, Hold>> {
  const { computerId } = requireActor(tx.actor, "computer");
  const isOrdered = (await findHaltingOrders(tx, computerId)).length > 0;
  const tasks = await readTasksToQueue(tx, { id: { in: queries.map(({ taskId }) => taskId) } });
  const runs = await tx.db.run.findMany({
    where: { workspaceId: tx.workspaceId, commandId: { in: queries.map(({ id }) => id) } },
  });
  return Object.fromEntries(
    queries.map(({ id, taskId, revision }) => {
      const task = tasks.find((one) => one.id === taskId);
      const isOwnSession = runs.some((run) => run.commandId === id && run.sessionId === task?.currentSessionId);
      return [id, task ? holdOf(task, revision, { computerId, isOrdered, isOwnSession }) : GONE];
    }),
  );
}

/** A task in a workspace that the owner is not in gets the same answer as one that does not exist. */
export function listHolds(
  ctx: AccountContext,
  { entries }: CallInput<"queue_holds">,
): Promise<CallOutput<"queue_holds">> {
  requireActor(ctx.actor, "computer");
  return readAccount(ctx, async (tx) => {
    const holds: Record<string, Hold> = Object.fromEntries(entries.map(({ id }) => [id, GONE]));
    for (const { id: workspaceId } of await listWorkspaces(tx)) {
      const queries = entries.filter((entry) => entry.workspaceId === workspaceId);
      if (queries.length === 0) continue;
      Object.assign(holds, await readWorkspace({ ...tx, workspaceId }, (inside) => holdsIn(inside, queries)));
    }
    return holds;
  });
}

function describeHold(hold: Exclude<Hold, { type: "free" }>): string {
  if (hold.type === "drop") return `It is ${hold.cause}`;
  return hold.type === "ordered" ? "An order for the queue is on its way" : describeReason(hold, String);
}

/** For the claim itself, since the computer's last answer may be old. The caller holds the task's lock. */
export async function checkNotHeld(tx: Work, key: string, query: HoldQuery): Promise<void> {
  const hold = (await holdsIn(tx, [query]))[query.id] ?? GONE;
  if (hold.type !== "free") throw new Refusal("conflict", `The queue cannot start ${key} now. ${describeHold(hold)}.`);
}
