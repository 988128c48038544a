/** The deletions that can still be undone, and how they end. */
import type { Deletion, Prisma, Project } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { nameKeys, parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, reshapeWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { findOrphans } from "../reports/images.ts";
import { DAY } from "../upkeep/retention.ts";
import { logActivity } from "../workspaces/activity.ts";
import { requireRight } from "../workspaces/roles.ts";

export interface DeletionView extends Pick<Deletion, "id" | "title" | "by" | "at"> {
  /** Such as "DEV-3 and DEV-4". */
  keys: string;
  amount: number;
  worktrees: { computerId: string; name: string }[];
}

export function viewDeletion(deletion: Deletion, project: Project): DeletionView {
  const { id, title, by, at, numbers } = deletion;
  const keys = nameKeys(numbers.map((number) => taskKey(project.key, number)));
  return {
    id,
    title,
    by,
    at,
    keys,
    amount: numbers.length,
    worktrees: deletion.worktrees as DeletionView["worktrees"],
  };
}

type Kept = Deletion & { project: Project };

/** Newest first. */
function findKept({ db, now }: Work, which: Prisma.DeletionWhereInput): Promise<Kept[]> {
  const where = { ...which, at: { gt: new Date(now.getTime() - LIMITS.deletedTaskDays * DAY) } };
  return db.deletion.findMany({ where, include: { project: true }, orderBy: { at: "desc" }, take: LIMITS.page });
}

export function listDeletions(ctx: Context, projectId: string): Promise<DeletionView[]> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) =>
    (await findKept(tx, { projectId })).map((one) => viewDeletion(one, one.project)),
  );
}

/** The one that took the task which has this key, or had it before it moved. */
export function findDeletionOf(
  ctx: Context,
  key: string,
): Promise<{ deletion: DeletionView; project: Project } | null> {
  requireActor(ctx.actor, "person", "computer");
  const named = parseTaskKey(key);
  return readWorkspace(ctx, async (tx) => {
    if (!named) return null;
    const { projectKey, number } = named;
    const formerKey = { tableName: "former_keys", content: { path: ["key"], equals: taskKey(projectKey, number) } };
    const [found] = await findKept(tx, {
      OR: [{ project: { key: projectKey }, numbers: { has: number } }, { rows: { some: formerKey } }],
    });
    return found ? { deletion: viewDeletion(found, found.project), project: found.project } : null;
  });
}

export const deletionChoice = z.object({ deletionId: id });
export type DeletionChoice = z.output<typeof deletionChoice>;

export async function findDeletion(tx: Work, { deletionId }: DeletionChoice): Promise<Kept> {
  const [found] = await findKept(tx, { id: deletionId });
  if (found) return found;
  throw new Refusal("not_found", "Those tasks were restored already, or have been deleted for good.");
}

/** Removes the files that nothing has any more, once the transaction commits. Pruning finds any that this misses. */
export async function removeFiles({ db, services, workspaceId, afterCommit }: Work, ids: string[]): Promise<void> {
  const orphans = await findOrphans(db, ids);
  async function remove(): Promise<void> {
    for (const id of orphans) await services.files.remove({ workspaceId, id });
  }
  afterCommit(() => void remove().catch((error) => services.log.warn({ err: error }, "left deleted files to pruning")));
}

async function drop(tx: Work, ids: string[]): Promise<void> {
  const dropped = await tx.db.query<{ fileIds: string[] }>`
    DELETE FROM deletions WHERE id = ANY(${ids}::uuid[]) RETURNING file_ids::text[] AS "fileIds"`;
  await removeFiles(
    tx,
    dropped.flatMap(({ fileIds }) => fileIds),
  );
}

/** What is kept counts against no quota, so the oldest goes once it all takes as much room as the quotas give. */
export async function dropExcess(tx: Work, spared: readonly { id: string }[]): Promise<void> {
  const { text, images } = tx.services.config.quotas;
  const excess = await tx.db.query<{ id: string }>`
    SELECT id FROM (SELECT id, sum(bytes) OVER (ORDER BY at DESC, id) AS total FROM deletions) counted
    WHERE total > ${text + images}::float8 AND id <> ALL(${spared.map((one) => one.id)}::uuid[])`;
  if (excess.length > 0)
    await drop(
      tx,
      excess.map((one) => one.id),
    );
}

/** For what must not stay on the server for another week, such as a password that was pasted by mistake. */
export function eraseDeletion(ctx: Context, choice: DeletionChoice): Promise<void> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    requireRight(tx, "erase_tasks");
    const deletion = await findDeletion(tx, choice);
    await drop(tx, [deletion.id]);
    await logActivity(tx, `deleted ${viewDeletion(deletion, deletion.project).keys} for good`);
  });
}
