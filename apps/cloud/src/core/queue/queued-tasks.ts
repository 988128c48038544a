/** Tasks as a queue needs them, and the revision by which the cloud notices that one is no longer what was approved. */
import { hash } from "node:crypto";
import type { Prisma } from "@handback/db/generated/client";
import type { PrerequisiteWork } from "@handback/protocol/commands/order";
import { ACTIVE_STATES } from "@handback/protocol/sessions/vocabulary";
import { wordingText } from "@handback/protocol/tasks/brief";
import { isMet, keysToBuildOn } from "@handback/protocol/tasks/dependencies";
import { taskKey } from "@handback/protocol/tasks/keys";
import { isRequired } from "@handback/protocol/tasks/starting-point";
import type { Work } from "../context.ts";
import { reachableProjectId } from "../projects/find-project.ts";
import { findPrerequisiteWork } from "../sessions/launch.ts";
import { briefOf, type KeyedTask, withKey } from "../tasks/find-task.ts";
import type { Prerequisite } from "../tasks/get-task.ts";

export type TaskToQueue = KeyedTask & {
  /** In roadmap order. */
  waitsFor: Prerequisite[];
  prerequisiteWork: PrerequisiteWork[];
  hasActiveSession: boolean;
};

/** It takes as many statements for 200 tasks as for one. */
export async function readTasksToQueue(tx: Work, which: Prisma.TaskWhereInput): Promise<TaskToQueue[]> {
  const brief = { id: true, number: true, title: true, status: true, outcome: true, heldByChecks: true } as const;
  const rows = await tx.db.task.findMany({
    where: { ...which, projectId: reachableProjectId(tx.actor) },
    include: {
      project: true,
      waitsFor: { select: { prerequisite: { select: brief } }, orderBy: { prerequisite: { rank: "asc" } } },
      sessions: { where: { state: { in: [...ACTIVE_STATES] } }, select: { id: true } },
    },
  });
  const tasks = rows.map(({ waitsFor, sessions, ...task }) => ({
    ...withKey(task),
    hasActiveSession: sessions.length > 0,
    waitsFor: waitsFor.map(({ prerequisite }): Prerequisite => {
      const { id, number, title, status } = prerequisite;
      return { id, key: taskKey(task.project.key, number), title, status, met: isMet(prerequisite) };
    }),
  }));
  const prerequisites = new Map(tasks.flatMap(({ waitsFor }) => waitsFor.map((one) => [one.id, one] as const)));
  const work = await findPrerequisiteWork(tx, [...prerequisites.values()]);
  return tasks.map((task) => ({
    ...task,
    prerequisiteWork: work.filter((one) => task.waitsFor.some(({ key }) => key === one.task)),
  }));
}

function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "base64url");
}

/**
 * Covers whatever of the task's own an approval would now say differently. That includes a prerequisite that was
 * canceled, and one whose work has come to lie on another computer, since the start would go without that work.
 */
function contentOf(task: TaskToQueue, computerId: string): string {
  const brief = briefOf(task);
  const elsewhere = task.prerequisiteWork.filter((work) => work.computerId !== computerId && isRequired(work));
  return digest([
    wordingText(brief),
    brief.reply,
    [task.doneBy, task.model, task.effort, task.runIn, task.base],
    keysToBuildOn(task.waitsFor).sort(),
    elsewhere.map((work) => work.task).sort(),
  ]);
}

/** Names the time that someone last took the task up. It is empty for a task that is not begun. */
function takeUpOf({ status, arrival, currentSessionId, lastRun }: TaskToQueue): string {
  return status === "in_progress" || status === "in_review" ? digest([arrival, currentSessionId, lastRun]) : "";
}

export function revisionOf(task: TaskToQueue, computerId: string): string {
  return `${contentOf(task, computerId)}.${takeUpOf(task)}`;
}

export function isEditedSince(revision: string, task: TaskToQueue, computerId: string): boolean {
  return revision.split(".")[0] !== contentOf(task, computerId);
}

/** A task that was taken up and then went back to To do is free again. */
export function isTakenUpSince(revision: string, task: TaskToQueue): boolean {
  const takeUp = takeUpOf(task);
  return takeUp !== "" && revision.split(".")[1] !== takeUp;
}
