/**
 * The step `closed` for each imported session that was at work, with its effects read from the state machine. It is one
 * statement, since an archive may hold any number of them and `takeStep` costs several round trips for each.
 */
import { nextState, nextTaskStatus } from "@handback/protocol/sessions/transitions";
import { ACTIVE_STATES } from "@handback/protocol/sessions/vocabulary";
import { TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import type { Work } from "../context.ts";

const STEP = "closed";
const STATES_AFTER = ACTIVE_STATES.map((state) => nextState(state, STEP));
const STATUSES_AFTER = TASK_STATUSES.map((status) => nextTaskStatus(status, STEP));

/** `reason` goes in each one's history. Imported questions are closed already. */
export async function closeAllActive({ db, actor, now }: Work, reason: string): Promise<void> {
  await db.execute`
    WITH closed AS (
      UPDATE sessions SET state = step.after, changed_at = ${now}::timestamptz
      FROM unnest(${ACTIVE_STATES}::session_state[], ${STATES_AFTER}::session_state[]) step(before, after)
      WHERE state = step.before
      RETURNING workspace_id, id
    ), freed AS (
      UPDATE tasks SET status = step.after
      FROM closed, unnest(${TASK_STATUSES}::task_status[], ${STATUSES_AFTER}::task_status[]) step(before, after)
      WHERE current_session_id = closed.id AND status = step.before AND status <> step.after
    )
    INSERT INTO session_events (workspace_id, session_id, type, text, "by", at)
    SELECT workspace_id, id, ${STEP}, ${reason}, ${actor.name}, ${now}::timestamptz FROM closed`;
}
