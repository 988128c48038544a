/** A queue's summary, which speaks for its tasks' routine items, and a queue that its offline computer holds up. */
import { isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { awaitsChecks } from "../checks/waiting.ts";
import type { Work } from "../context.ts";
import { viewQueue } from "../queue/list-queues.ts";
import { SUMMARY_MILLISECONDS } from "../queue/record-queue.ts";
import type { StoredQueue } from "../queue/stored-queues.ts";
import type { QueueItem, SessionItem } from "./items.ts";

/** Longer than a restart, or a change of network. */
const OFFLINE_MILLISECONDS = 10 * 60_000;
/** A computer may tell of a hand-back just after it has told of the queue that this ended. */
const TOLD_WITHIN_MILLISECONDS = 10_000;

/** From when the queue counts as held up by its computer: once that has been away for a while, and an entry is due. */
export function stalledFrom({ isAtRest, offlineSince, entries }: StoredQueue): number | null {
  const beginnings = entries.filter(({ state }) => isUnfinished(state)).map(({ beginsAt }) => beginsAt);
  if (isAtRest || !offlineSince || beginnings.length === 0) return null;
  return Math.max(offlineSince.getTime(), Math.min(...beginnings)) + OFFLINE_MILLISECONDS;
}

/** An item stays for a week at most, and only while one of the queue's tasks is open. */
export async function listQueueItems(tx: Work, queues: StoredQueue[]): Promise<QueueItem[]> {
  const now = tx.now.getTime();
  const items: QueueItem[] = [];
  for (const stored of queues) {
    const at = stored.isAtRest ? stored.summedUpAt?.getTime() : stalledFrom(stored);
    if (!at || at > now || at + SUMMARY_MILLISECONDS < now) continue;
    const left = stored.entries.filter(({ state }) => state !== "removed" && state !== "dropped");
    if (left.length === 0) continue;
    const queue = await viewQueue(tx, stored);
    if (queue.entries.every(({ id, status }) => isClosed(status) || left.every((entry) => entry.id !== id))) continue;
    items.push({ key: `${stored.id}:${tx.workspaceId}:${at}`, kind: "queue", at: new Date(at), queue });
  }
  return items;
}

/** What a queue deals with by itself, or counts in its summary. A question, a prompt or a stopped merge is none of that. */
function isEveryday({ kind, session }: SessionItem): boolean {
  if (kind === "review")
    return session.checkedMerge?.state !== "stopped" && (session.isOffline || !awaitsChecks(session));
  return kind === "stuck" && (["failed", "stopped"].includes(session.state) || session.activity === "waiting_limit");
}

/** Whether a summary that is still to come, or has just come, speaks for the item. */
export function isRoutine(item: SessionItem, queues: StoredQueue[]): boolean {
  const { computerId, taskId } = item.session;
  const queue = queues.find((one) => one.computerId === computerId);
  if (!queue?.entries.some((entry) => entry.taskId === taskId && !isFinal(entry.state))) return false;
  const isSummedUp = !queue.isAtRest || Number(item.at) <= Number(queue.summedUpAt) + TOLD_WITHIN_MILLISECONDS;
  return isSummedUp && isEveryday(item);
}
