import type { FactOf } from "@handback/protocol/link/facts";
import { combineUsage, isUsed, NO_USAGE, type Usage } from "@handback/protocol/sessions/usage";
import { type AccountContext, changeWorkspace } from "../context.ts";
import { sessionChange } from "../sessions/find-session.ts";
import { findOwnSession } from "../sessions/runs.ts";
import { spreadUsage } from "./days.ts";

/**
 * Takes a session's totals, also from a replaced run or a deleted session. Each figure only rises, so a repeat or an
 * older report adds nothing. What it rose by is added to its project's use at that time.
 */
export function recordUsage(ctx: AccountContext, { workspaceId, sessionId, usage }: FactOf<"usage">): Promise<void> {
  return changeWorkspace({ ...ctx, workspaceId }, async (tx) => {
    await tx.db.execute`SELECT 1 FROM sessions WHERE id = ${sessionId}::uuid FOR NO KEY UPDATE`;
    const session = await findOwnSession(tx, sessionId);
    tx.emit(sessionChange(session, "usage"));
    const known = (session.usage as Usage | null) ?? NO_USAGE;
    const totals = combineUsage(known, usage, Math.max);
    await tx.db.session.update({ where: { id: session.id }, data: { usage: totals } });

    const gained = combineUsage(totals, known, (after, before) => after - before);
    const slices = JSON.stringify(spreadUsage(gained, tx.now).filter(isUsed));
    await tx.db.execute`
      INSERT INTO usage_slices AS stored
        (workspace_id, project_id, at, input_tokens, cached_tokens, output_tokens, working_milliseconds)
      SELECT ${workspaceId}::uuid, ${session.projectId}::uuid, gained.*
      FROM jsonb_to_recordset(${slices}::jsonb) AS gained
        (at timestamptz, "inputTokens" float8, "cachedTokens" float8, "outputTokens" float8, "workingMilliseconds" float8)
      ON CONFLICT (workspace_id, at, project_id) DO UPDATE SET
        input_tokens = stored.input_tokens + excluded.input_tokens,
        cached_tokens = stored.cached_tokens + excluded.cached_tokens,
        output_tokens = stored.output_tokens + excluded.output_tokens,
        working_milliseconds = stored.working_milliseconds + excluded.working_milliseconds`;
  });
}
