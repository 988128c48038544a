/** Tasks and reports as data. A launched session gets no fact here that the text of `format-task.ts` keeps from it. */
import type { CheckRun } from "@handback/protocol/checks/results";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { attachmentsOf } from "@handback/protocol/tasks/brief";
import { mapTaskFields, type TaskField } from "@handback/protocol/tasks/fields";
import {
  briefData,
  isShortField,
  type ListedTask,
  type ReportLineData,
  type TaskData,
} from "@handback/protocol/tools/outputs";
import { downloadUrl } from "../core/attachments/downloads.ts";
import type { Context } from "../core/context.ts";
import { taskUrl } from "../core/links.ts";
import type { ReportView } from "../core/reports/view-report.ts";
import { approvedBrief } from "../core/tasks/find-task.ts";
import type { FullTask } from "../core/tasks/get-task.ts";
import { type ListedFields, listFields } from "../core/tasks/listed-fields.ts";
import type { TaskLine } from "../core/tasks/task-lines.ts";
import { valuesOf } from "../core/tasks/task-values.ts";
import { isFixedChoice } from "./format-task.ts";

function shortValues(task: ListedFields, isShown: (name: TaskField) => boolean = () => true): Partial<ListedTask> {
  const values = {
    ...valuesOf({ ...task, description: "", doneWhen: [], replyText: null }, task.waitsFor),
    assignee: task.assignee?.email ?? task.assigneeEmail,
    computer: task.computerName,
  };
  return mapTaskFields((name) => (isShortField(name) && isShown(name) ? values[name] : undefined));
}

function lineData({ key, title, status, priority, labels, doneBy, blockedBy }: TaskLine): ListedTask {
  return { key, title, status, priority, labels, done_by: doneBy, blocked_by: blockedBy };
}

export async function listedTasksData(ctx: Context, lines: TaskLine[]): Promise<ListedTask[]> {
  if (ctx.actor.kind === "launched") return lines.map(lineData);
  const fields = await listFields(ctx, lines);
  return lines.flatMap((line) => {
    const task = fields.get(line.id);
    if (!task) return [];
    return { ...lineData(line), ...shortValues(task), project: task.project.key, url: taskUrl(ctx, line.key) };
  });
}

export function reportLineData({ outcome, summary }: ReportView, checks: CheckRun | null): ReportLineData {
  const results = checks?.checks.map(({ name, result, failsOnBase }) => ({ name, result, failsOnBase }));
  return { outcome, summary, checks: verdictOf(checks), check_results: results ?? [] };
}

function reportData(report: ReportView): TaskData["last_report"] {
  const { outdated, criteria, verify, questions, details, links, followUps } = report;
  return {
    ...reportLineData(report, report.checks),
    session: shortId(report.sessionId),
    created_at: report.createdAt.toISOString(),
    ...{ outdated, criteria, verify, questions, details, links, follow_ups: followUps },
  };
}

export function taskData(ctx: Context, task: FullTask): TaskData {
  const isApproved = approvedBrief(ctx.actor, task.id) !== undefined;
  const brief = briefData(task);
  const urls = isApproved ? [] : attachmentsOf(task).map(({ id }) => downloadUrl(ctx, id));
  return {
    ...{ key: task.key, project: task.project.key, title: task.title },
    ...shortValues(task, (name) => !isApproved || isFixedChoice(name) || name === "waits_for"),
    blocked_by: task.waitsFor.filter(({ met }) => !met).map(({ key }) => key),
    ...brief,
    attachments: brief.attachments.map((file, index) => ({ ...file, url: urls[index] })),
    url: taskUrl(ctx, task.key),
    last_report: task.lastReport && reportData(task.lastReport),
  };
}
