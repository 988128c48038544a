/** A queue's summary, which speaks for its tasks' routine items, and a queue that its offline computer holds up. */

import { describeFeedback } from "@handback/protocol/pull-requests/wording";
import { isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { awaitsChecks } from "../checks/waiting.ts";
import type { Work } from "../context.ts";
import { viewQueue } from "../queue/list-queues.ts";
import type { StoredQueue } from "../queue/stored-queues.ts";
import { hasToldResult, SUMMARY_MILLISECONDS } from "../queue/summaries.ts";
import type { QueueItem, SessionItem } from "./items.ts";

/** Longer than a restart, or a change of network. */
const OFFLINE_MILLISECONDS = 10 * 60_000;

/** Long enough for someone who is awake to answer a prompt. */
const ANSWER_MILLISECONDS = 10 * 60_000;

/** From when the queue counts as held up by its computer: once that has been away for a while, and an entry is due. */
function stalledFrom({ isAtRest, offlineSince, entries }: StoredQueue): number | null {
  const beginnings = entries.filter(({ state }) => isUnfinished(state)).map(({ beginsAt }) => beginsAt);
  if (isAtRest || !offlineSince || beginnings.length === 0) return null;
  return Math.max(offlineSince.getTime(), Math.min(...beginnings)) + OFFLINE_MILLISECONDS;
}

/** A prompt has called its person already. If they answer it the queue goes on, and this was not its end. */
function notifyTimeOf({ isAtRest, entries, changedAt }: StoredQueue): Date | undefined {
  const isAsking = entries.some(({ need }) => need === "permission" || need === "answer" || need === "trust");
  return isAtRest && isAsking ? new Date(changedAt.getTime() + ANSWER_MILLISECONDS) : undefined;
}

/** When the queue will be held up by its computer, or its summary is due. */
export function deadlinesOf(queue: StoredQueue): number[] {
  return [stalledFrom(queue), notifyTimeOf(queue)?.getTime()].flatMap((at) => at ?? []);
}

async function hasOpenTask({ db }: Work, { entries }: StoredQueue): Promise<boolean> {
  const ids = entries.filter(({ state }) => state !== "removed").map(({ taskId }) => taskId);
  return (await db.task.count({ where: { id: { in: ids }, status: { in: [...OPEN_STATUSES] } } })) > 0;
}

/** An item stays for a week at most, and only while one of the queue's tasks is open. */
export async function listQueueItems(tx: Work, queues: StoredQueue[]): Promise<QueueItem[]> {
  const now = tx.now.getTime();
  const items: QueueItem[] = [];
  for (const stored of queues) {
    const at = stored.isAtRest ? stored.summedUpAt?.getTime() : stalledFrom(stored);
    if (!at || at > now || at + SUMMARY_MILLISECONDS < now) continue;
    if (!(await hasOpenTask(tx, stored))) continue;
    const queue = await viewQueue(tx, stored);
    const key = `${stored.id}:${tx.workspaceId}:${at}`;
    items.push({ key, kind: "queue", at: new Date(at), notifyAt: notifyTimeOf(stored), queue });
  }
  return items;
}

/** What a summary counts. A question, a prompt, a stopped merge, a pull request's feedback and checks that hang are none of that. */
function isCounted({ kind, session }: SessionItem): boolean {
  if (kind === "stuck") return session.state === "failed" || session.state === "stopped";
  if (describeFeedback(session.pullRequest)) return false;
  const hasHangingChecks = awaitsChecks(session) && !session.isOffline;
  return kind === "review" && session.checkedMerge?.state !== "stopped" && !hasHangingChecks;
}

/** Whether a summary speaks for the item: one that came after it, or one that is still to come. */
export function isRoutine(item: SessionItem, queues: StoredQueue[]): boolean {
  const { computerId, taskId } = item.session;
  const queue = queues.find((one) => one.computerId === computerId);
  const entry = queue?.entries.find((one) => one.taskId === taskId);
  if (!queue || !entry || isFinal(entry.state) || !isCounted(item)) return false;
  const wasSummedUp = queue.summedUpAt !== null && item.at <= queue.summedUpAt;
  return wasSummedUp || (!queue.isAtRest && !hasToldResult(queue, entry));
}
