import type { Attachment } from "@handback/protocol/attachments/attachment";
import type { PrerequisiteWork } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { hasHandedBack, isActive } from "@handback/protocol/sessions/vocabulary";
import { taskKey } from "@handback/protocol/tasks/keys";
import { isClosed, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { requireActor } from "../actor.ts";
import { attachmentsIn } from "../attachments/lists.ts";
import {
  type CommandView,
  LAUNCH_COLUMNS,
  type LaunchView,
  listSentAnswers,
  unfulfilled,
} from "../commands/view-command.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { findQueueMarks, type QueueMark } from "../queue/queue-marks.ts";
import { readReports, type ShownReports } from "../reports/read-reports.ts";
import { type ReviewNotes, readNotes } from "../review/read-notes.ts";
import { findPrerequisiteWork } from "../sessions/launch.ts";
import { type SessionDetail, sessionDetails } from "../sessions/session-detail.ts";
import { listUsedModels } from "../sessions/used-models.ts";
import { type FullTask, getTask } from "./get-task.ts";

export interface TaskDetail extends ShownReports {
  task: FullTask;
  /** Newest first. */
  sessions: SessionDetail[];
  /** The sessions in which the reader has run the task's app, newest first. */
  apps: SessionDetail[];
  /** The reader's `answer` orders for the questions that are still open, newest first. */
  answers: CommandView[];
  /** The reader's launches that nothing has come of, newest first. */
  launches: LaunchView[];
  prerequisiteWork: PrerequisiteWork[];
  /** The keys of the tasks in review that were built on earlier work of this one, on the same computer. */
  outdatedDependents: string[];
  /** What was attached to the answers to its agents' questions, oldest first. */
  answerFiles: Attachment[];
  /** What the reader has run the task's agent with. Empty while the task cannot be started. */
  usedModels: string[];
  queued: QueueMark | null;
  /** The reader's, on the diff of the task's current session. Null if it has none. */
  notes: ReviewNotes | null;
}

async function listAnswerFiles({ db }: Work, sessions: readonly SessionDetail[]): Promise<Attachment[]> {
  if (sessions.length === 0) return [];
  const where = { sessionId: { in: sessions.map(({ id }) => id) }, attachments: { not: [] } };
  const answered = await db.question.findMany({ where, select: { attachments: true }, orderBy: { createdAt: "asc" } });
  return answered.flatMap(({ attachments }) => attachmentsIn(attachments));
}

async function listOutdatedDependents({ db }: Work, task: FullTask, session?: SessionDetail): Promise<string[]> {
  if (!session?.computerId || !hasHandedBack(session.state)) return [];
  const rows = await db.query<{ number: number }>`
    SELECT task.number FROM tasks task JOIN sessions session ON session.id = task.current_session_id
    WHERE task.status = 'in_review' AND task.project_id = ${task.projectId}::uuid
      AND session.computer_id = ${session.computerId}::uuid
      AND session.outdated @> ${JSON.stringify([{ task: task.key, state: "changed" }])}::jsonb
    ORDER BY task.number LIMIT ${LIMITS.list}`;
  return rows.map(({ number }) => taskKey(task.project.key, number));
}

/** Everything that has happened to a task, for its page. */
export function getTaskDetail(ctx: Context, key: string, reportsPage = 1): Promise<TaskDetail> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const task = await getTask(tx, key);
    const where = { taskId: task.id };
    const sessions = await sessionDetails(tx, where);
    const apps = sessions.length > 0 ? await sessionDetails(tx, { appTaskId: task.id, userId: tx.actor.userId }) : [];
    const answers = await listSentAnswers(tx, sessions);
    const launches = task.lastLaunch
      ? await tx.db.command.findMany({ where, select: LAUNCH_COLUMNS, orderBy: { createdAt: "desc" } })
      : [];
    const current = sessions.find(({ id }) => id === task.currentSessionId) ?? sessions[0];
    const reports = await readReports(tx, { taskId: task.id, sessionId: current?.id }, reportsPage);
    const prerequisiteWork = await findPrerequisiteWork(tx, task.waitsFor);
    const doer = whoDoes(task, task.project);
    const mayStart = doer !== "human" && !isClosed(task.status) && !sessions.some(({ state }) => isActive(state));
    const usedModels = mayStart ? await listUsedModels(tx, doer) : [];
    return {
      task,
      sessions,
      apps,
      answerFiles: await listAnswerFiles(tx, sessions),
      ...reports,
      answers,
      launches: unfulfilled(launches, current),
      prerequisiteWork,
      outdatedDependents: await listOutdatedDependents(tx, task, current),
      usedModels,
      notes: current ? await readNotes(tx, current.id) : null,
      queued: (await findQueueMarks(tx)).get(task.id) ?? null,
    };
  });
}
