/** Stores what a computer says of its queue, and notes when its person is due a summary. */
import { isDeepStrictEqual } from "node:util";
import { withServerScope } from "@handback/db/workspace-scope";
import type { QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { type EntryNeed, hasResult } from "@handback/protocol/queue/vocabulary";
import { needsApproval } from "@handback/protocol/queue/wording";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, readAccount, type Work } from "../context.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";

/** A summary leaves the Inbox after this long. */
export const SUMMARY_MILLISECONDS = 7 * 24 * 60 * 60_000;

/** The session's own Inbox item notifies of every other need at once. */
const UNTOLD_NEEDS: (EntryNeed | undefined)[] = ["stopped", "silent", "stale_checks"];

/** What a summary would have to tell of the entry, or null if there is nothing yet. */
function newsOf(entry: QueueEntry): string | null {
  const { id, state, need } = entry;
  const isOver = hasResult(state) || state === "failed_start" || state === "expired";
  return isOver || needsApproval(entry) || UNTOLD_NEEDS.includes(need) ? `${id} ${state}` : null;
}

/** A computer tells of its queue at each connection, also of one so old that the copy was pruned. That is no news. */
function bringsNews(before: QueueEntry[], after: QueueEntry[], now: Date): boolean {
  const known = new Set([null, ...before.map(newsOf)]);
  return after.some((entry) => !known.has(newsOf(entry)) && entry.endsAt + SUMMARY_MILLISECONDS > now.getTime());
}

function emitChanges(tx: AccountWork, entries: QueueEntry[]): void {
  for (const { workspaceId, projectId } of entries) tx.emit({ kind: "queue", workspaceId, projectId });
}

/** It keeps only the entries of workspaces that the computer's owner is in. */
export function recordQueue(ctx: AccountContext, told: QueueState): Promise<void> {
  const { userId, computerId } = requireActor(ctx.actor, "computer");
  return readAccount(ctx, async (tx) => {
    const { db, now } = tx;
    const workspaceIds = (await listWorkspaces(tx)).map(({ id }) => id);
    const state = { ...told, entries: told.entries.filter(({ workspaceId }) => workspaceIds.includes(workspaceId)) };
    const stored = await db.queue.findUnique({ where: { computerId } });
    const before = stored?.state as QueueState | undefined;
    if (isDeepStrictEqual(before, state)) return;

    const earlier = before?.id === state.id ? stored : null;
    const hasNews = earlier?.hasNews || bringsNews(before?.entries ?? [], state.entries, now);
    const isSummedUp = hasNews && state.isAtRest;
    const summedUpAt = isSummedUp ? now : (earlier?.summedUpAt ?? null);
    const data = { state, hasNews: hasNews && !isSummedUp, summedUpAt, changedAt: now };
    await db.queue.upsert({ where: { computerId }, create: { userId, computerId, ...data }, update: data });
    emitChanges(tx, [...(before?.entries ?? []), ...state.entries]);
  });
}

/** For a person who is leaving the workspace. Their computers drop those entries when they next ask for holds. */
export async function forgetQueued({ db, workspaceId }: Work, userId: string): Promise<void> {
  await withServerScope(
    db,
    () => db.execute`
      UPDATE queues SET state = jsonb_set(state, '{entries}', jsonb_path_query_array(
        state, '$.entries[*] ? (@.workspaceId != $id)', jsonb_build_object('id', ${workspaceId}::text)))
      WHERE user_id = ${userId}::uuid`,
  );
}
