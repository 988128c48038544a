/** Tasks as a list shows them. */
import type { Project, Task } from "@handback/db/generated/client";
import type { OutdatedPrerequisite } from "@handback/protocol/review/changes";
import type { WorkState } from "@handback/protocol/review/vocabulary";
import { isMet } from "@handback/protocol/tasks/dependencies";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";
import { findQueueMarks, type QueueMark } from "../queue/queue-marks.ts";
import { conflictFinder } from "../sessions/conflicts.ts";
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
  /** Left out unless its work conflicts with that of other tasks in review. */
  conflictingTasks?: string[];
};

type WorkMarks = Pick<TaskLine, "workState" | "outdated" | "conflictingTasks">;

/** By the id of each task's session. */
async function findWorkMarks(
  tx: Work,
  tasks: Pick<Task, "status" | "currentSessionId">[],
): Promise<Map<string | null, WorkMarks>> {
  const ids = tasks.flatMap(({ status, currentSessionId: id }) =>
    id && (status === "in_review" || status === "done") ? id : [],
  );
  if (ids.length === 0 || tx.actor.kind !== "person") return new Map();
  const select = {
    id: true,
    projectId: true,
    workState: true,
    outdated: true,
    conflictsWith: true,
  } as const;
  const sessions = await tx.db.session.findMany({ where: { id: { in: ids } }, select });
  const conflictsOf = await conflictFinder(tx, sessions);
  const inReview = new Set(tasks.filter(({ status }) => status === "in_review").map((task) => task.currentSessionId));
  return new Map(
    sessions.map((session) => {
      const outdated = inReview.has(session.id) ? (session.outdated as OutdatedPrerequisite[]) : [];
      const conflictingTasks = conflictsOf(session);
      const marks = {
        ...(outdated.length > 0 && { outdated }),
        ...(conflictingTasks.length > 0 && { conflictingTasks }),
      };
      return [session.id, { workState: session.workState, ...marks }];
    }),
  );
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
  const states = await findWorkMarks(tx, rows);
  const marks = tx.actor.kind === "person" ? await findQueueMarks(tx) : undefined;
  return rows.map(({ number, waitsFor, currentSessionId, ...task }) => ({
    ...task,
    queued: marks?.get(task.id) ?? null,
    ...(states.get(currentSessionId) ?? { workState: null }),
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
