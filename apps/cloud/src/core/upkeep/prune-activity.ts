/** Deletes old entries of the activity log, and old deletions. The server's scope sees neither, so this enters each workspace in turn. */
import { identifier } from "@handback/db/statement";
import { enterToChange } from "@handback/db/workspace-scope";
import { LIMITS } from "@handback/protocol/limits";
import type { Services } from "../services.ts";
import { ACTIVITY_DAYS, BATCH_ROWS, DAY } from "./retention.ts";

const NO_ID = "00000000-0000-0000-0000-000000000000";

/** A table whose rows have an `id`, and count their days from `at`. */
interface Pruned {
  table: string;
  days: number;
}

interface Membership {
  workspaceId: string;
  userId: string;
}

/** One member of each of the next workspaces that are old enough to have anything to prune. */
function findMembers({ database }: Services, after: string, cutoff: Date, amount: number): Promise<Membership[]> {
  return database.asServer(
    (db) => db.query<Membership>`
      SELECT id AS "workspaceId", user_id AS "userId"
      FROM workspaces, LATERAL (SELECT user_id FROM memberships WHERE workspace_id = workspaces.id LIMIT 1) member
      WHERE id > ${after}::uuid AND created_at < ${cutoff}::timestamptz ORDER BY id LIMIT ${amount}`,
  );
}

function pruneBatch(
  services: Services,
  table: string,
  member: Membership,
  cutoff: Date,
  amount: number,
): Promise<number> {
  const { workspaceId, userId } = member;
  return services.database.asNobody(async (db) => {
    if (!(await enterToChange(db, userId, workspaceId))) return 0;
    return db.execute`DELETE FROM ${identifier(table)} WHERE id = ANY(ARRAY(
      SELECT id FROM ${identifier(table)} WHERE workspace_id = ${workspaceId}::uuid AND at < ${cutoff}::timestamptz
      LIMIT ${amount} FOR UPDATE SKIP LOCKED))`;
  });
}

async function pruneInEach(services: Services, { table, days }: Pruned, batchRows: number): Promise<void> {
  const cutoff = new Date(services.now().getTime() - days * DAY);
  let after: string | undefined = NO_ID;
  while (after) {
    const members = await findMembers(services, after, cutoff, batchRows);
    for (const member of members) {
      let deleted = batchRows;
      while (deleted === batchRows) {
        if (services.stopping.signal.aborted) return;
        deleted = await pruneBatch(services, table, member, cutoff, batchRows);
        services.metrics.pruned.inc({ table }, deleted);
      }
    }
    after = members.at(-1)?.workspaceId;
  }
}

export function pruneActivity(services: Services, batchRows: number = BATCH_ROWS): Promise<void> {
  return pruneInEach(services, { table: "workspace_events", days: ACTIVITY_DAYS }, batchRows);
}

/** Their files are then orphans, which `pruneUploads` removes. One deletion can hold many rows, so a batch is small. */
export function pruneDeletions(services: Services): Promise<void> {
  return pruneInEach(services, { table: "deletions", days: LIMITS.deletedTaskDays }, 20);
}
