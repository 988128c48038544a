/** Stores what a session's own computer says of its checks. Nothing else writes a result. */
import type { Prisma } from "@handback/db/generated/client";
import type { CheckRun } from "@handback/protocol/checks/results";
import { givenUp, hasSettled } from "@handback/protocol/checks/verdict";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import type { Work } from "../context.ts";
import { type LockedSession, lockSession } from "../sessions/find-session.ts";

function asJson(run: CheckRun | null): string | null {
  return run && JSON.stringify(run);
}

/** The edits that mend a failure belong to the next report, so this one goes on saying that it failed. */
function asReported(run: CheckRun | null): CheckRun | null {
  return run?.isMending ? { ...run, isMending: false, isStale: false } : run;
}

/** The session's last report keeps the result too, unless the run is of work that was done since. */
export async function storeChecks(tx: Work, { task, session }: LockedSession, run: CheckRun | null): Promise<void> {
  const { db, now } = tx;
  await db.execute`
    UPDATE sessions SET checks = ${asJson(run)}::text::jsonb, checks_at = ${now}::timestamptz WHERE id = ${session.id}::uuid`;
  const isHandedBack = hasHandedBack(session.state);
  await db.execute`
    UPDATE reports SET checks = ${asJson(asReported(run))}::text::jsonb
    WHERE id = (SELECT id FROM reports WHERE session_id = ${session.id}::uuid ORDER BY number DESC LIMIT 1)
      AND NOT reply_sent
      AND (${isHandedBack && session.note !== null}::boolean OR checks->>'id' = ${run?.id ?? null}::text)`;
  if (!task || !isHandedBack) return;
  const heldByChecks = run !== null && (!hasSettled(run) || run.checks.some(({ result }) => result === "failed"));
  await db.task.updateMany({ where: { id: task.id, currentSessionId: session.id }, data: { heldByChecks } });
}

/** For a session whose computer will say no more of its run. */
export async function giveUpChecks(tx: Work, on: LockedSession): Promise<void> {
  const run = on.session.checks as CheckRun | null;
  if (run && !hasSettled(run)) await storeChecks(tx, on, givenUp(run, "stopped"));
}

export async function giveUpChecksOf(tx: Work, which: Prisma.SessionWhereInput): Promise<void> {
  const where = { ...which, deleted: false, checksAt: { not: null } };
  const sessions = await tx.db.session.findMany({
    where,
    select: { id: true, checks: true },
    orderBy: { taskId: "asc" },
  });
  for (const { id, checks } of sessions) {
    if (!hasSettled(checks as CheckRun | null)) await giveUpChecks(tx, await lockSession(tx, id));
  }
}
