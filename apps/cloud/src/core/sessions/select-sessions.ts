import { ACTIVE_STATES, type SessionState } from "@handback/protocol/sessions/vocabulary";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import type { Work } from "../context.ts";
import { NOT_ARCHIVED } from "../projects/find-project.ts";

/** No task's end takes such a failure out of the Inbox, so time does. */
const FAILURE_SHOWN_MILLISECONDS = 7 * 24 * 60 * 60_000;

interface SessionSelection {
  states: readonly SessionState[] | undefined;
  projectId: string | undefined;
  taskId: string | undefined;
  /** Null for the project's own folder. */
  worktree: string | null | undefined;
  limit: number;
}

/** The ids, newest first. */
export async function selectSessions(tx: Work, selection: SessionSelection): Promise<string[]> {
  const { states = null, projectId = null, taskId = null, worktree = null, limit } = selection;
  const rows = await tx.db.query<{ id: string }>`
    SELECT id FROM sessions
    WHERE NOT deleted
      AND (${states}::session_state[] IS NULL OR state = ANY(${states}::session_state[]))
      AND (${projectId}::uuid IS NULL OR project_id = ${projectId}::uuid)
      AND (${taskId}::uuid IS NULL OR task_id = ${taskId}::uuid)
      AND (${worktree}::text IS NULL OR worktree = ${worktree}::text)
      AND (NOT ${selection.worktree === null}::boolean OR worktree IS NULL)
    ORDER BY created_at DESC LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

/**
 * The ids of each open task's current session, and of those with no task that are at work or have lately failed.
 * Archived projects are left out.
 * A reviewer's failure counts only until another reviewer of that work has been launched.
 */
export async function currentSessionIds(tx: Work): Promise<string[]> {
  const lately = new Date(tx.now.getTime() - FAILURE_SHOWN_MILLISECONDS).toISOString();
  const rows = await tx.db.query<{ id: string }>`
    SELECT current_session_id AS id FROM tasks
    WHERE status = ANY(${OPEN_STATUSES}::task_status[]) AND current_session_id IS NOT NULL AND ${NOT_ARCHIVED}
    UNION ALL
    SELECT id FROM sessions WHERE state = ANY(${ACTIVE_STATES}::session_state[]) AND task_id IS NULL
    UNION ALL
    SELECT id FROM sessions failed
    WHERE state = 'failed' AND task_id IS NULL AND changed_at > ${lately}::text::timestamptz AND ${NOT_ARCHIVED}
      AND (reviewed_session_id IS NULL OR NOT EXISTS (
        SELECT FROM sessions later
        WHERE later.reviewed_session_id = failed.reviewed_session_id AND later.created_at > failed.created_at))`;
  return rows.map(({ id }) => id);
}
