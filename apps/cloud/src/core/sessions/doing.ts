/** The one answer to what a session is doing. Every badge, row and tool reads it. */
import { withServerScope } from "@handback/db/workspace-scope";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { awaitsChecks, isBeingChecked, isMending } from "../checks/waiting.ts";
import type { Work } from "../context.ts";
import { conflictFinder } from "./conflicts.ts";
import type { Doing } from "./doings.ts";
import { isQuiet, isRetried } from "./quiet.ts";
import { isSilent } from "./silence.ts";
import { isOverdue, type OwnView, type Reach, type SessionRow, type SessionView, viewSession } from "./view-session.ts";

/** Null once nothing goes on. What a computer last said may be long over if it is offline, so that comes first. */
export function doingOf(session: OwnView, now: Date): Doing | null {
  const { state, activity } = session;
  if (session.isStopWaiting) return "stopping";
  const isChecked = isBeingChecked(session, now);
  if (!isActive(state) && !session.isLeftRunning && !isChecked) return null;
  if (session.isOffline) return "offline";
  if (session.isLeftRunning) return "left_running";
  if (isQuiet(session, now)) return "quiet";
  if (isRetried(session)) return "retrying";
  if (activity && activity !== "working" && activity !== "idle") return activity;
  if (isChecked) return isMending(session) ? "mending" : "checking";
  if (isOverdue(session, now)) return "overdue";
  if (isSilent(session, now)) return "silent";
  return activity ?? (state === "starting" ? "starting" : "running");
}

/** For the sessions that have a terminal or await their checks. Their computers and commands may be a teammate's. */
async function readReach({ db, now }: Work, rows: readonly SessionRow[]): Promise<(Reach & { id: string })[]> {
  const ids = rows.filter((row) => row.live || awaitsChecks(row)).map(({ id }) => id);
  if (ids.length === 0) return [];
  return withServerScope(
    db,
    () => db.query<Reach & { id: string }>`
      SELECT id,
        (
          SELECT coalesce(last_seen_at, created_at) FROM computers WHERE id = session.computer_id AND gateway_id IS NULL
        ) AS "offlineSince",
        EXISTS (
          SELECT FROM commands WHERE computer_id = session.computer_id AND state = 'pending'
            AND type = 'stop' AND session_id = session.id AND expires_at > ${now}::timestamptz
        ) AS "isStopWaiting",
        state IN ('closed', 'done') AND EXISTS (
          SELECT FROM commands WHERE user_id = session.user_id AND created_at >= session.changed_at AND state = 'done'
            AND type = 'stop' AND session_id = session.id
        ) AS "wasStopped"
      FROM sessions session WHERE id = ANY(${ids}::uuid[])`,
  );
}

/** Reads what these sessions' rows do not say, and gives the function that turns each row into what is shown. */
export async function sessionViewer(tx: Work, rows: readonly SessionRow[]): Promise<(row: SessionRow) => SessionView> {
  const reaches = new Map((await readReach(tx, rows)).map((reach) => [reach.id, reach]));
  const conflictsOf = await conflictFinder(tx, rows);
  return (row) => {
    const session = viewSession(row, tx.actor.userId, reaches.get(row.id));
    return { ...session, doing: doingOf(session, tx.now), conflictingTasks: conflictsOf(row) };
  };
}
