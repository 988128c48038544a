/** Reads the cloud's copies of the computers' queues. One queue can hold tasks of several workspaces. */
import type { Prisma, Queue } from "@handback/db/generated/client";
import type { QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { requireActor } from "../actor.ts";
import { type AccountContext, readAccount, type Work } from "../context.ts";

/** `place` counts the waiting entries from 1, in the order in which the computer gives them places. */
export type PlacedEntry = QueueEntry & { place: number | null };

export type StoredQueue = Omit<QueueState, "entries"> &
  Omit<Queue, "state"> & {
    computerName: string;
    /** Null while the computer is online. */
    offlineSince: Date | null;
    /** Only this workspace's. */
    entries: PlacedEntry[];
    /** The entries of its person's other workspaces. */
    elsewhere: QueueEntry[];
  };

/** An offline computer cannot say that an approval has ended, or what it would do next. */
function asOfNow(entry: QueueEntry, isOnline: boolean, now: Date): QueueEntry {
  if (isOnline || entry.state !== "waiting") return entry;
  if (entry.endsAt <= now.getTime()) return { ...entry, state: "expired", reason: undefined };
  return entry.reason?.type === "next" ? { ...entry, reason: { type: "server" } } : entry;
}

/** Those that have an entry in the workspace, by their computers' age. */
export async function findQueues(
  { db, workspaceId, now }: Work,
  where: Prisma.QueueWhereInput,
): Promise<StoredQueue[]> {
  const rows = await db.queue.findMany({
    where,
    include: { computer: { select: { name: true, gatewayId: true, lastSeenAt: true } } },
    orderBy: { computer: { createdAt: "asc" } },
  });
  return rows.flatMap(({ state, computer, ...row }) => {
    const queue = state as QueueState;
    const isOnline = computer.gatewayId !== null;
    let places = 0;
    const all = queue.entries
      .map((entry) => asOfNow(entry, isOnline, now))
      .map((entry) => ({ ...entry, place: entry.state === "waiting" ? ++places : null }));
    const entries = all.filter((entry) => entry.workspaceId === workspaceId);
    if (entries.length === 0) return [];
    return {
      ...queue,
      ...row,
      computerName: computer.name,
      offlineSince: isOnline ? null : (computer.lastSeenAt ?? row.changedAt),
      entries,
      elsewhere: all.filter((entry) => entry.workspaceId !== workspaceId),
    };
  });
}

export function findOwnQueues(tx: Work): Promise<StoredQueue[]> {
  return findQueues(tx, { userId: tx.actor.userId });
}

/** A computer's own, in whichever workspace. */
export async function listOwnEntries(ctx: AccountContext): Promise<QueueEntry[]> {
  const { computerId } = requireActor(ctx.actor, "computer");
  const row = await readAccount(ctx, ({ db }) => db.queue.findUnique({ where: { computerId } }));
  return (row?.state as QueueState | undefined)?.entries ?? [];
}
