/** Where each task stands in a queue, for lists and for the task's page. */
import { withServerScope } from "@handback/db/workspace-scope";
import type { EntryStatus } from "@handback/protocol/queue/state";
import { hasResult, isFinal } from "@handback/protocol/queue/vocabulary";
import type { Work } from "../context.ts";
import { findQueues } from "./stored-queues.ts";

export interface QueueMark extends EntryStatus {
  entryId: string;
  computerId: string;
  computerName: string;
  /** Among the waiting entries, from 1. */
  place: number | null;
  /** It is in a teammate's queue. The mark then says only that it waits there, since reasons tell of their computer. */
  isTeammates: boolean;
}

/** By task's id, for the entries that have no result yet. The reader's own come before a teammate's. */
export async function findQueueMarks(tx: Work): Promise<Map<string, QueueMark>> {
  const { db, workspaceId, actor } = tx;
  const ofMembers = { computer: { user: { memberships: { some: { workspaceId } } } } };
  const marks = new Map<string, QueueMark>();
  for (const { userId, computerId, computerName, entries } of await withServerScope(db, () =>
    findQueues(tx, ofMembers),
  )) {
    const isTeammates = userId !== actor.userId;
    for (const { id: entryId, taskId, state, reason, need, problem, place } of entries) {
      if (isFinal(state) || hasResult(state)) continue;
      const mark = { entryId, computerId, computerName, state, isTeammates };
      const known = marks.get(taskId);
      if (isTeammates && state === "waiting" && !known) marks.set(taskId, { ...mark, place: null });
      if (!isTeammates && (!known || known.isTeammates || state === "waiting")) {
        marks.set(taskId, { ...mark, reason, need, problem, place });
      }
    }
  }
  return marks;
}
