/** One task with what an agent or a page shows beside it. */

import { type Brief, sameWording } from "@handback/protocol/tasks/brief";
import { isMet } from "@handback/protocol/tasks/dependencies";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { TaskStatus } from "@handback/protocol/tasks/vocabulary";
import type { CommandView } from "../commands/view-command.ts";
import type { Context, Work } from "../context.ts";
import type { ReportView } from "../reports/view-report.ts";
import type { Member } from "../workspaces/list-members.ts";
import { approvedBrief, briefOf, type KeyedTask, type TaskReference } from "./find-task.ts";
import { type SelectedTask, selectTask } from "./select-task.ts";

export interface Prerequisite {
  id: string;
  key: string;
  title: string;
  status: TaskStatus;
  met: boolean;
}

export type FullTask = KeyedTask &
  Brief & {
    waitsFor: Prerequisite[];
    /** Of the computer that it or its project is tied to. */
    computerName: string | null;
    assignee: Member | null;
    lastReport: ReportView | null;
    /** The latest request by the reader, or an agent of theirs, to launch it. It says why if no session came of it. */
    lastLaunch: CommandView | null;
    /** A session has got going since `lastLaunch`, so what came of that no longer matters. */
    startedSinceLaunch: boolean;
    /** The text is a launched session's approved copy, and the task now reads differently. */
    editedSinceApproval: boolean;
  };

export function tiedComputerId(task: KeyedTask): string | null {
  return task.computerId ?? task.project.computerId;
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
    select: { id: true, number: true, title: true, status: true, outcome: true },
    orderBy: { rank: "asc" },
  });
  return viewPrerequisites(tx, task, prerequisites);
}

export async function getTask(ctx: Context, reference: TaskReference): Promise<FullTask> {
  const { task, prerequisites, computerName, ...beside } = await selectTask(ctx, reference);
  const approved = approvedBrief(ctx.actor, task.id);
  return {
    ...task,
    ...(approved ?? briefOf(task)),
    ...beside,
    waitsFor: viewPrerequisites(ctx, task, prerequisites),
    computerName: tiedComputerId(task) && (computerName ?? "a teammate's computer"),
    editedSinceApproval: approved !== undefined && !sameWording(approved, task),
  };
}
