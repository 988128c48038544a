/** The person's launches of open tasks that wait for an offline computer, and each task's latest if it failed. */
import { LIMITS } from "@handback/protocol/limits";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { LAUNCH_COLUMNS, unfulfilled } from "../commands/view-command.ts";
import type { Work } from "../context.ts";
import { withKey } from "../tasks/find-task.ts";
import type { LaunchItem } from "./items.ts";

export async function listLaunchItems(tx: Work): Promise<LaunchItem[]> {
  const recent = await tx.db.command.findMany({
    // Row-level security says as much, but in a form that uses no index.
    where: { userId: tx.actor.userId, taskId: { not: null } },
    select: { ...LAUNCH_COLUMNS, taskId: true, computer: { select: { gatewayId: true } } },
    orderBy: { createdAt: "desc" },
    take: LIMITS.page,
  });
  const stuck = recent.filter(({ state, withdrawal, computer }) =>
    state === "pending" ? computer.gatewayId === null : !withdrawal && !["done", "waiting", "denied"].includes(state),
  );
  if (stuck.length === 0) return [];

  const tasks = await tx.db.task.findMany({
    where: { id: { in: stuck.flatMap((launch) => launch.taskId ?? []) }, status: { in: [...OPEN_STATUSES] } },
    select: {
      id: true,
      number: true,
      title: true,
      project: { select: { key: true } },
      sessions: { select: { createdAt: true, changedAt: true }, orderBy: { createdAt: "desc" }, take: 1 },
    },
  });
  return tasks.flatMap((task) =>
    unfulfilled(
      recent.filter(({ taskId }) => taskId === task.id),
      task.sessions[0],
    )
      .filter((launch) => stuck.includes(launch))
      .map(
        ({ taskId: _taskId, computer: _computer, ...launch }): LaunchItem => ({
          key: `${launch.id}:${launch.state}`,
          kind: "stuck",
          at: launch.createdAt,
          launch,
          task: { key: withKey(task).key, title: task.title },
        }),
      ),
  );
}
