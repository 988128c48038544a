/** Tasks as a list shows them. */
import type { Project, Session, Task } from "@handback/db/generated/client";
import type { OutdatedPrerequisite } from "@handback/protocol/review/changes";
import type { WorkState } from "@handback/protocol/review/vocabulary";
import { isMet } from "@handback/protocol/tasks/dependencies";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";
import { findQueueMarks, type QueueMark } from "../queue/queue-marks.ts";
import { approvedBrief } from "./find-task.ts";

export type TaskLine = Pick<
  Task,
  "id" | "title" | "status" | "priority" | "doneBy" | "outcome" | "heldByChecks" | "rank" | "arrival" | "assigneeId"
> & {
  key: string;
  /** Empty for a launched agent's own task, since nobody approved them. */
  labels: string[];
  /** Keys of the dependencies that are not met. */
  blockedBy: string[];
  /** For a task that is in review or done. Only pages show it, so it is null for an agent. */
  workState: WorkState | null;
  /** Null for an agent too. */
  queued: QueueMark | null;
  /** Left out unless the task is in review, and a prerequisite that it was built on has moved on. */
  outdated?: OutdatedPrerequisite[];
};

async function workStates(
  tx: Work,
  tasks: Pick<Task, "status" | "currentSessionId">[],
): Promise<Map<string | null, Pick<Session, "workState" | "outdated">>> {
  const ids = tasks.flatMap(({ status, currentSessionId: id }) =>
    id && (status === "in_review" || status === "done") ? id : [],
  );
  if (ids.length === 0 || tx.actor.kind !== "person") return new Map();
  const select = { id: true, workState: true, outdated: true } as const;
  const sessions = await tx.db.session.findMany({ where: { id: { in: ids } }, select });
  return new Map(sessions.map((session) => [session.id, session]));
}

function outdatedIn(session: Pick<Session, "outdated"> | undefined): Pick<TaskLine, "outdated"> {
  const outdated = session?.outdated as OutdatedPrerequisite[] | undefined;
  return outdated?.length ? { outdated } : {};
}

/** In roadmap order. */
export async function taskLines(tx: Work, project: Project, ids: string[]): Promise<TaskLine[]> {
  if (ids.length === 0) return [];
  const brief = { number: true, status: true, outcome: true, heldByChecks: true } as const;
  const rows = await tx.db.task.findMany({
    where: { id: { in: ids } },
    select: {
      ...brief,
      id: true,
      title: true,
      priority: true,
      labels: true,
      doneBy: true,
      rank: true,
      arrival: true,
      assigneeId: true,
      currentSessionId: true,
      waitsFor: { select: { prerequisite: { select: brief } } },
    },
    orderBy: { rank: "asc" },
  });
  const states = await workStates(tx, rows);
  const marks = tx.actor.kind === "person" ? await findQueueMarks(tx) : undefined;
  return rows.map(({ number, waitsFor, currentSessionId, ...task }) => ({
    ...task,
    queued: marks?.get(task.id) ?? null,
    workState: states.get(currentSessionId)?.workState ?? null,
    ...(task.status === "in_review" && outdatedIn(states.get(currentSessionId))),
    key: taskKey(project.key, number),
    title: (approvedBrief(tx.actor, task.id) ?? task).title,
    labels: approvedBrief(tx.actor, task.id) ? [] : task.labels,
    blockedBy: waitsFor
      .map(({ prerequisite }) => prerequisite)
      .filter((prerequisite) => !isMet(prerequisite))
      .sort((one, other) => one.number - other.number)
      .map((prerequisite) => taskKey(project.key, prerequisite.number)),
  }));
}
