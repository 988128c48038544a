/** The person's launches that wait for an offline computer, each open task's latest if it failed, and others that lapsed. */
import { LIMITS } from "@handback/protocol/limits";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { findTaskless, TASKLESS } from "../commands/taskless-launches.ts";
import { LAUNCH_COLUMNS, type LaunchView, unfulfilled } from "../commands/view-command.ts";
import type { Work } from "../context.ts";
import { withKey } from "../tasks/find-task.ts";
import type { LaunchItem } from "./items.ts";

/** Nothing takes the place of a lapsed launch that has no task, so it leaves the Inbox after a day. */
const LAPSED_MILLISECONDS = 24 * 60 * 60_000;

function occurrence({ id, state, createdAt }: LaunchView): Pick<LaunchItem, "key" | "kind" | "at"> {
  return { key: `${id}:${state}`, kind: "stuck", at: createdAt };
}

/** Any other failure of one was shown in the dialog that sent it. */
async function tasklessItems(tx: Work, stuck: readonly LaunchView[]): Promise<LaunchItem[]> {
  const since = tx.now.getTime() - LAPSED_MILLISECONDS;
  const ids = stuck
    .filter(({ state, expiresAt }) => state === "pending" || (state === "expired" && expiresAt.getTime() > since))
    .map(({ id }) => id);
  if (ids.length === 0) return [];
  const found = await findTaskless(tx, { id: { in: ids } });
  return found.map((one) => ({ ...occurrence(one.launch), ...one, task: null }));
}

export async function listLaunchItems(tx: Work): Promise<LaunchItem[]> {
  const recent = await tx.db.command.findMany({
    // Row-level security says as much, but in a form that uses no index.
    where: { userId: tx.actor.userId, OR: [{ taskId: { not: null } }, TASKLESS] },
    select: { ...LAUNCH_COLUMNS, taskId: true, computer: { select: { gatewayId: true } } },
    orderBy: { createdAt: "desc" },
    take: LIMITS.page,
  });
  const stuck = recent.filter(({ state, withdrawal, computer }) =>
    state === "pending" ? computer.gatewayId === null : !withdrawal && !["done", "waiting", "denied"].includes(state),
  );
  const taskless = await tasklessItems(
    tx,
    stuck.filter(({ taskId }) => !taskId),
  );
  const taskIds = stuck.flatMap((launch) => launch.taskId ?? []);
  if (taskIds.length === 0) return taskless;

  const tasks = await tx.db.task.findMany({
    where: { id: { in: taskIds }, status: { in: [...OPEN_STATUSES] }, project: { archived: false } },
    select: {
      id: true,
      number: true,
      title: true,
      project: { select: { key: true } },
      sessions: { select: { createdAt: true, changedAt: true }, orderBy: { createdAt: "desc" }, take: 1 },
    },
  });
  const onTasks = tasks.flatMap((task) =>
    unfulfilled(
      recent.filter(({ taskId }) => taskId === task.id),
      task.sessions[0],
    )
      .filter((launch) => stuck.includes(launch))
      .map(
        ({ taskId: _taskId, computer: _computer, ...launch }): LaunchItem => ({
          ...occurrence(launch),
          launch,
          task: { key: withKey(task).key, title: task.title },
        }),
      ),
  );
  return [...onTasks, ...taskless];
}
