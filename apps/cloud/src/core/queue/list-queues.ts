/** A person's queues in one workspace, as the queue's page shows them. */
import { order } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { type QueueSummary, summarizeQueue } from "@handback/protocol/queue/summary";
import { hasResult, isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { sumUsage, type Usage } from "@handback/protocol/sessions/usage";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { requireActor } from "../actor.ts";
import type { CommandView } from "../commands/view-command.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { linesOf, type SessionLine } from "../sessions/list-sessions.ts";
import { inDependencyOrder } from "./dependency-order.ts";
import { findHaltingOrders } from "./holds.ts";
import { findOwnQueues, type PlacedEntry, type StoredQueue } from "./stored-queues.ts";

export type QueueLine = PlacedEntry & {
  title: string;
  /** The task's. */
  status: TaskStatus;
  /** With its report, checks, usage and what has become of its work. */
  session: SessionLine | null;
  /** Its removal is on its way to the computer. */
  isLeaving: boolean;
};

export type QueueView = Omit<StoredQueue, "entries" | "elsewhere" | "userId" | "told"> & {
  /** In dependency order, which is also the order in which to review them. */
  entries: QueueLine[];
  summary: QueueSummary;
  /** Of all the entries' sessions together. */
  usage: Usage;
  /** When the first of those sessions began. */
  startedAt: Date | null;
  /** How many unfinished entries are in the person's other workspaces. Pausing and stopping apply to those too. */
  elsewhere: number;
  /** A pause, a removal or a stop that the computer has not answered yet. */
  orders: CommandView[];
};

/** The ids of the entries that these orders will remove. */
async function findLeaving(tx: Work, { entries }: StoredQueue, orders: CommandView[]): Promise<string[]> {
  if (orders.some(({ type }) => type === "stop_queue")) {
    return entries.filter(({ state }) => !hasResult(state) && !isFinal(state)).map(({ id }) => id);
  }
  const ids = orders.filter(({ type }) => type === "remove_queued").map(({ id }) => id);
  if (ids.length === 0) return [];
  const rows = await tx.db.command.findMany({ where: { id: { in: ids }, body: { not: "" } }, select: { body: true } });
  return rows.flatMap(({ body }) => {
    const { action } = order.parse(JSON.parse(JSON.parse(body).order));
    return action.type === "remove_queued" ? action.entryIds : [];
  });
}

async function linesFor(tx: Work, { entries, computerId }: StoredQueue, leaving: string[]): Promise<QueueLine[]> {
  const tasks = await tx.db.task.findMany({
    where: { id: { in: entries.map(({ taskId }) => taskId) } },
    select: { id: true, title: true, status: true },
  });
  const sessionIds = entries.flatMap(({ sessionId }) => sessionId ?? []);
  const sessions = await linesOf(tx, { id: { in: sessionIds }, computerId }, LIMITS.queueEntries);
  const lines = entries.flatMap((entry) => {
    const task = tasks.find(({ id }) => id === entry.taskId);
    const session = sessions.find(({ id }) => id === entry.sessionId) ?? null;
    return task
      ? { ...entry, title: task.title, status: task.status, session, isLeaving: leaving.includes(entry.id) }
      : [];
  });
  return inDependencyOrder(lines, ({ buildsOn }) => buildsOn);
}

export async function viewQueue(tx: Work, stored: StoredQueue): Promise<QueueView> {
  const { userId: _userId, told: _told, elsewhere, ...queue } = stored;
  const orders = await findHaltingOrders(tx, queue.computerId);
  const entries = await linesFor(tx, stored, await findLeaving(tx, stored, orders));
  const sessions = entries.flatMap(({ session }) => session ?? []);
  return {
    ...queue,
    entries,
    summary: summarizeQueue(entries),
    usage: sumUsage(sessions.flatMap(({ usage }) => usage ?? [])),
    startedAt: sessions.length > 0 ? new Date(Math.min(...sessions.map(({ createdAt }) => Number(createdAt)))) : null,
    elsewhere: elsewhere.filter(({ state }) => isUnfinished(state)).length,
    orders,
  };
}

/** One for each of the person's computers that has queued a task of the workspace. Nobody sees anyone else's. */
export function listQueues(ctx: Context): Promise<QueueView[]> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const views = [];
    for (const queue of await findOwnQueues(tx)) views.push(await viewQueue(tx, queue));
    return views;
  });
}
