/** One task and all that is shown beside it, in one statement, since agents ask for little else so often. */
import type { Report, Task } from "@handback/db/generated/client";
import { fromJsonRow, type JsonRow, keepPlan, sql } from "@handback/db/statement";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import type { CommandView } from "../commands/view-command.ts";
import type { Context } from "../context.ts";
import { queryWorkspace } from "../one-trip.ts";
import { reachableProjectId } from "../projects/find-project.ts";
import { type ImageView, type ReportView, viewReport } from "../reports/view-report.ts";
import type { Member } from "../workspaces/list-members.ts";
import { fromJsonTask, type JsonTask, type KeyedTask, noSuchTask, type TaskReference } from "./find-task.ts";

export interface SelectedTask {
  task: KeyedTask;
  /** In roadmap order. */
  prerequisites: Pick<Task, "id" | "number" | "title" | "status" | "outcome">[];
  /** Of the computer that it or its project is tied to, if that is the reader's own. */
  computerName: string | null;
  assignee: Member | null;
  lastReport: ReportView | null;
  lastLaunch: CommandView | null;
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
  const statement = sql<{ found: Row | null }>`
    SELECT task_in_full(${id}::uuid, ${projectKey}::text, ${number}::int, ${onlyProject}::uuid) AS found`;
  const [row] = await queryWorkspace(ctx, keepPlan(statement));
  if (!row?.found) throw noSuchTask(reference);
  const { task, project, report, images, launch, ...beside } = row.found;
  return {
    ...beside,
    task: fromJsonTask({ task, project }),
    lastReport: report && viewReport({ ...fromJsonRow<Report>(report, { createdAt: true }), images }),
    lastLaunch: launch && fromJsonRow<CommandView>(launch, { createdAt: true, expiresAt: true }),
  };
}
