import { withServerScope } from "@handback/db/workspace-scope";
import type { Work } from "../context.ts";
import { withdrawCommands } from "./delivery.ts";

const REASON = "You are no longer in that task's workspace.";

/**
 * Withdraws a person's commands about the workspace and empties them of its text. The rows stay, as they guard against
 * a replay. A stop quotes nothing, and is still delivered.
 */
export async function forgetCommands(tx: Work, userId: string): Promise<void> {
  const { db, workspaceId } = tx;
  // As it stands in an order inside a command. Postgres cannot parse every JSON that a sender may write.
  const mention = JSON.stringify(`"workspaceId":"${workspaceId}"`).slice(1, -1);
  const rows = await withServerScope(
    db,
    () => db.query<{ id: string; state: string }>`
      SELECT id, state::text FROM commands WHERE user_id = ${userId}::uuid AND (
        strpos(body, ${mention}) > 0
        OR request #>> '{action,project,workspaceId}' = ${workspaceId}
        OR request #>> '{action,workspaceId}' = ${workspaceId}
        OR task_id IN (SELECT id FROM tasks WHERE workspace_id = ${workspaceId}::uuid)
        OR type IN ('answer', 'answer_prompt')
          AND session_id IN (SELECT id FROM sessions WHERE workspace_id = ${workspaceId}::uuid))`,
  );
  const ids = rows.map(({ id }) => id);
  const pending = rows.filter(({ state }) => state === "pending").map(({ id }) => id);
  await withdrawCommands(tx, { id: { in: pending }, state: "pending" }, REASON);
  await withServerScope(
    db,
    () => db.execute`
      UPDATE commands SET body = '', signature = '', request = NULL,
        reason = CASE state WHEN 'waiting' THEN ${REASON} ELSE reason END,
        state = CASE state WHEN 'waiting' THEN 'expired' ELSE state END
      WHERE id = ANY(${ids}::uuid[])`,
  );
}
