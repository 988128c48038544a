/** One task with what an agent or a page shows beside it. */

import type { Report, Task } from "@handback/db/generated/client";
import { fromJsonRow, type JsonRow, keepPlan, sql } from "@handback/db/statement";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { type Brief, sameWording } from "@handback/protocol/tasks/brief";
import { isMet } from "@handback/protocol/tasks/dependencies";
import { type Discussion, discussionOf } from "@handback/protocol/tasks/discussion";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import type { CommandView } from "../commands/view-command.ts";
import { latestComments } from "../comments/read-discussions.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { queryWorkspace } from "../one-trip.ts";
import { reachableProjectId } from "../projects/find-project.ts";
import type { ReportView } from "../reports/view-report.ts";
import { type ImageView, viewReport } from "../reports/view-report.ts";
import type { Member } from "../workspaces/list-members.ts";
import {
  approvedBrief,
  briefOf,
  findTask,
  fromJsonTask,
  type JsonTask,
  type KeyedTask,
  noSuchTask,
  type TaskReference,
} from "./find-task.ts";

export interface Prerequisite {
  id: string;
  key: string;
  title: string;
  status: TaskStatus;
  met: boolean;
}

export type FullTask = KeyedTask &
  Brief &
  Omit<SelectedTask, "task" | "prerequisites" | "discussion"> & {
    attachments: Attachment[];
    waitsFor: Prerequisite[];
    /** The text is a launched session's approved copy, and the task now reads differently. */
    editedSinceApproval: boolean;
  };

type Tied = Pick<KeyedTask, "computerId" | "project">;

export function tiedComputerId(task: Tied): string | null {
  return task.computerId ?? task.project.computerId;
}

/** `ownName` is that computer's, if it is the reader's. */
export function computerNameOf(task: Tied, ownName: string | null | undefined): string | null {
  return tiedComputerId(task) && (ownName ?? "a teammate's computer");
}

function viewPrerequisites({ actor }: Context, task: KeyedTask, rows: SelectedTask["prerequisites"]): Prerequisite[] {
  return rows.map((prerequisite) => ({
    id: prerequisite.id,
    key: taskKey(task.project.key, prerequisite.number),
    title: (approvedBrief(actor, prerequisite.id) ?? prerequisite).title,
    status: prerequisite.status,
    met: isMet(prerequisite),
  }));
}

export async function listPrerequisites(tx: Work, task: KeyedTask): Promise<Prerequisite[]> {
  const prerequisites = await tx.db.task.findMany({
    where: { dependents: { some: { taskId: task.id } } },
    select: { id: true, number: true, title: true, status: true, outcome: true, heldByChecks: true },
    orderBy: { rank: "asc" },
  });
  return viewPrerequisites(tx, task, prerequisites);
}

export async function getTask(ctx: Context, reference: TaskReference): Promise<FullTask> {
  const { task, prerequisites, computerName, discussion, ...beside } = await selectTask(ctx, reference);
  const approved = approvedBrief(ctx.actor, task.id);
  const brief = approved ?? briefOf(task);
  return {
    ...task,
    ...brief,
    // An approved copy without files must not show those that were attached since.
    attachments: brief.attachments ?? [],
    // A launched agent reads only the comments that were approved with its own task.
    discussion: ctx.actor.kind === "launched" ? approved?.discussion : discussion,
    ...beside,
    waitsFor: viewPrerequisites(ctx, task, prerequisites),
    computerName: computerNameOf(task, computerName),
    editedSinceApproval: approved !== undefined && !sameWording(approved, briefOf(task)),
  };
}

/** One task and all that is shown beside it, in one statement, since agents ask for little else so often. */
export interface SelectedTask {
  task: KeyedTask;
  /** In roadmap order. */
  prerequisites: Pick<Task, "id" | "number" | "title" | "status" | "outcome" | "heldByChecks">[];
  /** Of the computer that it or its project is tied to. The statement finds only the reader's own. */
  computerName: string | null;
  assignee: Member | null;
  discussion: Discussion | undefined;
  lastReport: ReportView | null;
  /** The latest request by the reader, or an agent of theirs, to launch it. It says why if no session came of it. */
  lastLaunch: CommandView | null;
  /** A session has got going since `lastLaunch`, so what came of that no longer matters. */
  startedSinceLaunch: boolean;
}

type Row = JsonTask &
  Pick<SelectedTask, "prerequisites" | "computerName" | "assignee" | "startedSinceLaunch"> & {
    report: JsonRow | null;
    images: ImageView[];
    launch: JsonRow | null;
  };

export async function selectTask(ctx: Context, reference: TaskReference): Promise<SelectedTask> {
  const id = typeof reference === "string" ? null : reference.id;
  const { projectKey = null, number = null } = (typeof reference === "string" && parseTaskKey(reference)) || {};
  const onlyProject = reachableProjectId(ctx.actor) ?? null;
  const statement = sql<{ found: Row | null; comments: Discussion["comments"] }>`
    SELECT found, ${latestComments(sql`(found -> 'task' ->> 'id')::uuid`)} AS comments
    FROM task_in_full(${id}::uuid, ${projectKey}::text, ${number}::int, ${onlyProject}::uuid) found`;
  const [row] = await queryWorkspace(ctx, keepPlan(statement));
  if (!row?.found) {
    if (typeof reference !== "string") throw noSuchTask(reference);
    // It may be a key that the task had before it moved.
    return selectTask(ctx, await readWorkspace(ctx, (tx) => findTask(tx, reference)));
  }
  const { task, project, report, images, launch, ...beside } = row.found;
  return {
    ...beside,
    task: fromJsonTask({ task, project }),
    discussion: discussionOf(row.comments),
    lastReport: report && viewReport({ ...fromJsonRow<Report>(report, { createdAt: true }), images }),
    lastLaunch: launch && fromJsonRow<CommandView>(launch, { createdAt: true, expiresAt: true }),
  };
}
