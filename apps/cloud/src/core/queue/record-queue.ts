/** Stores what a computer says of its queue, and notes when its person is due a summary. */
import { isDeepStrictEqual } from "node:util";
import { withServerScope } from "@handback/db/workspace-scope";
import type { QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, readAccount, type Work } from "../context.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { NOTHING_TOLD, summariesAfter } from "./summaries.ts";

function emitChanges(tx: AccountWork, entries: QueueEntry[]): void {
  for (const { workspaceId, projectId } of entries) tx.emit({ kind: "queue", workspaceId, projectId });
}

/** It keeps only the entries of workspaces that the computer's owner is in. */
export function recordQueue(ctx: AccountContext, given: QueueState): Promise<void> {
  const { userId, computerId } = requireActor(ctx.actor, "computer");
  return readAccount(ctx, async (tx) => {
    const { db, now } = tx;
    const workspaceIds = (await listWorkspaces(tx)).map(({ id }) => id);
    const state = { ...given, entries: given.entries.filter(({ workspaceId }) => workspaceIds.includes(workspaceId)) };
    const stored = await db.queue.findUnique({ where: { computerId } });
    const before = stored?.state as QueueState | undefined;
    if (isDeepStrictEqual(before, state)) return;

    const earlier = stored && before?.id === state.id ? stored : NOTHING_TOLD;
    const data = { state, ...summariesAfter(earlier, state, now), changedAt: now };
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
