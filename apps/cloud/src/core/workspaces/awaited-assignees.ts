/** An imported task keeps its assignee's address, and becomes theirs when someone joins with it. */
import { type Statement, sql } from "@handback/db/statement";
import { type Context, readWorkspace, type Work } from "../context.ts";

/** An archive can name any number of addresses. */
const LISTED = 200;

export interface AwaitedAssignee {
  email: string;
  tasks: number;
}

/** For a row of `tasks`: its assignee's address, whether they are a member or awaited. Every member can read both. */
export const ASSIGNEE_EMAIL: Statement = sql`coalesce(
  (SELECT jsonb_object_agg(user_id, email) FROM workspace_members()) ->> assignee_id::text, assignee_email)`;

/** For a member who has just joined. It looks at no other account, so it tells nobody which addresses have one. */
export async function takeAwaitingTasks(
  { db, workspaceId }: Pick<Work, "db" | "workspaceId">,
  { userId, email }: { userId: string; email: string },
): Promise<void> {
  await db.task.updateMany({
    where: { workspaceId, assigneeEmail: email },
    data: { assigneeId: userId, assigneeEmail: null },
  });
}

/** Those with the most tasks first. */
export function listAwaitedAssignees(ctx: Context): Promise<AwaitedAssignee[]> {
  return readWorkspace(
    ctx,
    ({ db }) => db.query<AwaitedAssignee>`
      SELECT assignee_email AS email, count(*)::int AS tasks FROM tasks WHERE assignee_email IS NOT NULL
      GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${LISTED}`,
  );
}
