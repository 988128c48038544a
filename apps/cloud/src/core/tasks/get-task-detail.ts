import { requireActor } from "../actor.ts";
import {
  type CommandView,
  LAUNCH_COLUMNS,
  type LaunchView,
  listSentAnswers,
  unfulfilled,
} from "../commands/view-command.ts";
import { type Context, readWorkspace } from "../context.ts";
import { type ReportView, viewReport, WITH_IMAGES } from "../reports/view-report.ts";
import { type SessionDetail, sessionDetails } from "../sessions/session-detail.ts";
import { type FullTask, getTask } from "./get-task.ts";

export interface TaskDetail {
  task: FullTask;
  /** Newest first. */
  sessions: SessionDetail[];
  /** Newest first. */
  reports: ReportView[];
  /** The reader's `answer` orders for the questions that are still open, newest first. */
  answers: CommandView[];
  /** The reader's launches that nothing has come of, newest first. */
  launches: LaunchView[];
}

/** Everything that has happened to a task, for its page. */
export function getTaskDetail(ctx: Context, key: string): Promise<TaskDetail> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const task = await getTask(tx, key);
    const where = { taskId: task.id };
    const sessions = await sessionDetails(tx, where);
    const reports = await tx.db.report.findMany({ where, include: WITH_IMAGES, orderBy: { number: "desc" } });
    const answers = await listSentAnswers(tx, sessions);
    const launches = task.lastLaunch
      ? await tx.db.command.findMany({ where, select: LAUNCH_COLUMNS, orderBy: { createdAt: "desc" } })
      : [];
    const current = sessions.find(({ id }) => id === task.currentSessionId) ?? sessions[0];
    return {
      task,
      sessions,
      reports: reports.map(viewReport),
      answers,
      launches: unfulfilled(launches, current),
    };
  });
}
