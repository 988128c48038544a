/** The person's latest launch of each open task, if it failed or waits for a computer that is offline. */
import { LIMITS } from "@handback/protocol/limits";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { type CommandView, isUnfulfilled, VIEWED_COLUMNS } from "../commands/view-command.ts";
import type { Work } from "../context.ts";
import { withKey } from "../tasks/find-task.ts";
import type { LaunchItem } from "./items.ts";

function isStillOwed(launch: CommandView, session: { createdAt: Date; changedAt: Date } | undefined): boolean {
  if (launch.type === "start") return isUnfulfilled(launch, session);
  return session !== undefined && launch.createdAt > session.changedAt;
}

export async function listLaunchItems(tx: Work): Promise<LaunchItem[]> {
  const recent = await tx.db.command.findMany({
    // Row-level security says as much, but in a form that uses no index.
    where: { userId: tx.actor.userId, taskId: { not: null } },
    select: { ...VIEWED_COLUMNS, taskId: true, computer: { select: { gatewayId: true } } },
    orderBy: { createdAt: "desc" },
    take: LIMITS.page,
  });
  const stuck = recent
    .filter((launch) => recent.find(({ taskId }) => taskId === launch.taskId) === launch)
    .filter(({ state, computer }) =>
      state === "pending" ? computer.gatewayId === null : !["done", "waiting", "denied"].includes(state),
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
  return stuck.flatMap(({ taskId, computer: _computer, ...launch }): LaunchItem[] => {
    const task = tasks.find(({ id }) => id === taskId);
    if (!task || !isStillOwed(launch, task.sessions[0])) return [];
    const key = `${launch.id}:${launch.state}`;
    return [{ key, kind: "stuck", at: launch.createdAt, launch, task: { key: withKey(task).key, title: task.title } }];
  });
}
