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

/** A revision is a digest of each of these, so that the cloud can tell which has changed. */
const PARTS = ["key", "text", "model", "base", "waitsFor", "buildsOn", "elsewhere", "takeUp"] as const;
export type RevisionPart = (typeof PARTS)[number];

/** All parts must fit in a name. A digest only notices a change, and what runs is still what was signed. */
const DIGEST_LENGTH = 11;

/** The prerequisites whose work a start on that computer would go without. */
export function keysElsewhere({ prerequisiteWork }: TaskToQueue, computerId: string): string[] {
  return prerequisiteWork.filter((work) => work.computerId !== computerId && isRequired(work)).map(({ task }) => task);
}

export function isBegun({ status }: TaskToQueue): boolean {
  return status === "in_progress" || status === "in_review";
}

/** Covers whatever an approval would now say differently, and the time that someone last took the task up. */
export function revisionOf(task: TaskToQueue, computerId: string): string {
  const brief = briefOf(task);
  const parts: Record<RevisionPart, unknown> = {
    key: [task.projectId, task.number],
    text: [wordingText(brief), brief.reply, task.runIn],
    model: [task.doneBy, task.model, task.effort],
    base: task.base,
    waitsFor: task.waitsFor.map(({ key }) => key).sort(),
    buildsOn: keysToBuildOn(task.waitsFor).sort(),
    elsewhere: keysElsewhere(task, computerId).sort(),
    takeUp: isBegun(task) && [task.arrival, task.currentSessionId, task.lastRun],
  };
  return PARTS.map((part) => hash("sha256", JSON.stringify(parts[part]), "base64url").slice(0, DIGEST_LENGTH)).join(
    ".",
  );
}

export function changesSince(revision: string, task: TaskToQueue, computerId: string): Set<RevisionPart> {
  const [before, now] = [revision.split("."), revisionOf(task, computerId).split(".")];
  return new Set(PARTS.filter((_, index) => before[index] !== now[index]));
}
