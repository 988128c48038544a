/** What has to be asked and ended before tasks leave their project, by being deleted or moved. */
import type { Prisma } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { ACTIVE_STATES } from "@handback/protocol/sessions/vocabulary";
import { nameKeys, taskKey } from "@handback/protocol/tasks/keys";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { withdrawLaunches } from "../commands/end-work.ts";
import type { Work } from "../context.ts";
import { giveUpAwaited } from "../reports/awaited-images.ts";
import { endSessions } from "../sessions/end-sessions.ts";
import { logActivity } from "../workspaces/activity.ts";
import { may } from "../workspaces/roles.ts";
import { withKey } from "./find-task.ts";

export interface Departure {
  taskIds: string[];
  how: "deleted" | "moved";
  /** The person has been told what it ends. */
  isAgreed: boolean | undefined;
}

interface Keyed {
  id: string;
  key: string;
}

const KEY_COLUMNS = { id: true, number: true, project: { select: { key: true } } } as const;

/** Their own, their reviewers' and their apps'. */
async function findSessionIds({ db }: Work, taskIds: string[]): Promise<string[]> {
  const rows = await db.query<{ id: string }>`
    WITH own AS (SELECT id FROM sessions WHERE task_id = ANY(${taskIds}::uuid[]))
    SELECT id FROM own
    UNION SELECT id FROM sessions WHERE app_task_id = ANY(${taskIds}::uuid[])
    UNION SELECT id FROM sessions WHERE reviewed_session_id = ANY(ARRAY(SELECT id FROM own))`;
  return rows.map(({ id }) => id);
}

async function keysWith({ db }: Work, taskIds: string[], session: Prisma.SessionWhereInput): Promise<string[]> {
  const sessions = await db.session.findMany({
    where: { ...session, taskId: { in: taskIds } },
    select: { task: { select: KEY_COLUMNS } },
    orderBy: { task: { number: "asc" } },
  });
  return [...new Set(sessions.flatMap(({ task }) => (task ? taskKey(task.project.key, task.number) : [])))];
}

/** The dependencies by which an open task, which will still exist, loses work that it was to build on. */
async function findCutLinks(tx: Work, { taskIds, how }: Departure): Promise<{ task: Keyed; on: Keyed }[]> {
  const leaving = new Set(taskIds);
  const links = await tx.db.dependency.findMany({
    where: {
      OR: [{ prerequisiteId: { in: taskIds } }, ...(how === "moved" ? [{ taskId: { in: taskIds } }] : [])],
      task: { status: { in: [...OPEN_STATUSES] } },
      prerequisite: { status: { not: "canceled" } },
    },
    select: { task: { select: KEY_COLUMNS }, prerequisite: { select: KEY_COLUMNS } },
    orderBy: { task: { number: "asc" } },
  });
  return links
    .filter(({ task, prerequisite }) => leaving.has(task.id) !== leaving.has(prerequisite.id))
    .map(({ task, prerequisite }) => ({ task: withKey(task), on: withKey(prerequisite) }));
}

/** Work that its computer has not yet spoken of may be unmerged too. */
const UNDELIVERED: Prisma.SessionWhereInput = {
  computerId: { not: null },
  deleted: false,
  OR: [
    { workState: { in: ["unmerged", "conflicting"] } },
    { state: "finished", worktree: { not: null }, worktreeState: null },
  ],
};

async function checkAgreed(tx: Work, { taskIds, how }: Departure, links: { task: Keyed; on: Keyed }[]): Promise<void> {
  const atWork = await keysWith(tx, taskIds, { state: { in: [...ACTIVE_STATES] } });
  const unmerged = await keysWith(tx, taskIds, UNDELIVERED);
  const [waiting, awaited] = [links.map(({ task }) => task.key), links.map(({ on }) => on.key)];
  const afterwards = how === "moved" ? " of the old project, and can no longer be merged from the task" : "";
  const effects = [
    atWork.length > 0 && `An agent is at work on ${nameKeys(atWork)}, and will be stopped.`,
    unmerged.length > 0 &&
      `The work on ${nameKeys(unmerged)} is neither merged nor pushed. It stays in its worktree${afterwards}.`,
    links.length > 0 &&
      `${nameKeys(waiting)} will no longer wait for ${nameKeys(awaited)}, and could then start without that work.`,
  ].filter(Boolean);
  if (effects.length > 0) throw new Refusal("needs_confirmation", effects.join("\n"));
}

/** No page will show these terminals again, so they must end. An app holds no work, and anyone may end one. */
async function checkMayEndTerminals(tx: Work, sessionIds: string[]): Promise<void> {
  if (may(tx.role, "stop_teammates")) return;
  const where = { id: { in: sessionIds }, live: true, appTaskId: null, userId: { not: tx.actor.userId } };
  const open = await tx.db.session.findFirst({ where });
  if (!open) return;
  const problem = `Session ${open.shortId} has a terminal open on your teammate's computer.`;
  throw new Refusal("refused", `${problem} Ask them to stop it first, or ask an owner or admin to do this.`);
}

/** A start that is on its way was approved with the prerequisite's work in it. A queue notices by itself. */
async function releaseDependents(tx: Work, links: { task: Keyed; on: Keyed }[], how: Departure["how"]): Promise<void> {
  for (const { task, on } of links) {
    await logActivity(tx, `made ${task.key} no longer wait for ${on.key}, as one of them was ${how}`, task.id);
  }
  const taskId = { in: links.map(({ task }) => task.id) };
  const runs = await tx.db.run.findMany({ where: { taskId }, select: { commandId: true } });
  const unclaimed = { taskId, type: "start", id: { notIn: runs.map(({ commandId }) => commandId) } };
  await withdrawLaunches(tx, unclaimed, `A task that it waited for was ${how}, so this launch was withdrawn.`);
}

/** The caller is in `reshapeWorkspace`. Returns the ids of the sessions that belong to the tasks. */
export async function leaveProject(tx: Work, departure: Departure): Promise<string[]> {
  const { taskIds, how, isAgreed } = departure;
  // An order is placed outside the workspace's lock. One that holds a task is stored first, and withdrawn below.
  await tx.db.execute`SELECT 1 FROM tasks WHERE id = ANY(${taskIds}::uuid[]) FOR UPDATE`;
  const sessionIds = await findSessionIds(tx, taskIds);
  const links = await findCutLinks(tx, departure);
  await checkMayEndTerminals(tx, sessionIds);
  if (!isAgreed) await checkAgreed(tx, departure, links);

  const sessions = { id: { in: sessionIds } };
  await endSessions(tx, sessions, `Its task was ${how}.`);
  await giveUpAwaited(tx, sessions, `Its task was ${how} before the file arrived.`);
  // What their computers say of them from now on is refused, the end of their terminals included.
  await tx.db.session.updateMany({ where: sessions, data: { live: false, activity: null, supervision: null } });
  const launches = { OR: [{ taskId: { in: taskIds } }, { type: "second_opinion", sessionId: { in: sessionIds } }] };
  await withdrawLaunches(tx, launches, `The task was ${how} before this launch began, so it was withdrawn.`);
  await releaseDependents(tx, links, how);
  return sessionIds;
}
