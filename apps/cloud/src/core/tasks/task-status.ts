/**
 * The owner of a task's status. Someone sets it with `changeStatus`, or it follows the task's session through `takeStep`.
 * A trigger refuses a new status that comes without a new `arrival`, so a write from any other file fails.
 * The caller holds the task's lock.
 */

import type { Prisma, Session, Task } from "@handback/db/generated/client";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { Refusal } from "@handback/protocol/refusal";
import {
  mayStepOn,
  nextState,
  nextTaskStatus,
  type Settlement,
  type Step,
  settlementFor,
} from "@handback/protocol/sessions/transitions";
import {
  ACTIVE_STATES,
  hasHandedBack,
  isActive,
  type SessionState,
  stateInWords,
} from "@handback/protocol/sessions/vocabulary";
import { isClosed, STATUS_NAMES, TASK_STATUSES, type TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { isAgent } from "../actor.ts";
import { endApps, endTerminal, withdrawMerge, withdrawOnClosing, withdrawOvertaken } from "../commands/end-work.ts";
import type { Work } from "../context.ts";
import { taskUrl } from "../links.ts";
import { checkNotArchived } from "../projects/find-project.ts";
import { checkDelivered } from "../reports/unmerged-work.ts";
import { markCommentsUnsent } from "../review/sent-comments.ts";
import type { LockedSession } from "../sessions/find-session.ts";
import { recordEvent } from "../sessions/history.ts";
import { announce, TOPICS } from "../topics.ts";
import { logActivity } from "../workspaces/activity.ts";
import type { KeyedTask } from "./find-task.ts";

/** The columns that change along with a status. */
type TaskColumns = Partial<
  Pick<Task, "outcome" | "heldByChecks" | "replyKind" | "replyText" | "currentSessionId"> & {
    replyAttachments: Attachment[];
  }
>;

export interface StepDetails {
  /** For the history. */
  text?: string | undefined;
  session?: Prisma.SessionUpdateInput;
  task?: TaskColumns;
}

/** What a person has agreed to, having been asked. */
export interface Consent {
  /** The new status ends work that is under way. */
  endsSession?: boolean | undefined;
  /** The task is done although its work is neither merged nor pushed. */
  leavesUnmerged?: boolean | undefined;
  /** They merged its pull request, which stands for marking it done. Only a computer's word on that sets this. */
  hasMerged?: boolean;
}

const NO_REPLY: TaskColumns = { replyKind: null, replyText: null, replyAttachments: [] };
/** With no report to say otherwise, the tasks that wait for this one may go ahead. */
export const MARKED_FINISHED = {
  session: { note: null },
  task: { outcome: "done", heldByChecks: false },
} satisfies StepDetails;

/** These move the task even for a session that another has taken over from. The rest then move the session alone. */
const TAKES_OVER: readonly Step[] = [
  "checked_in",
  "handed_back",
  "marked_finished",
  "opened",
  "resumed",
  "sent_back",
  "returned",
];

/** With these, a session that had ended takes its task up again without any launch. */
const REVIVES: readonly Step[] = ["checked_in", "handed_back", "marked_finished"];

async function writeStatus(tx: Work, task: KeyedTask, status: TaskStatus, columns: TaskColumns = {}): Promise<void> {
  const { id, key } = task;
  await tx.db.task.updateMany({ where: { id }, data: columns });
  if (status === task.status) return;
  await tx.db.execute`UPDATE tasks SET status = ${status}::task_status, arrival = DEFAULT WHERE id = ${id}::uuid`;
  await logActivity(tx, status === "done" ? `marked ${key} done` : `moved ${key} to ${STATUS_NAMES[status]}`, id);
}

export function stateAfter(session: Session, step: Step): SessionState {
  const state = nextState(session.state, step);
  if (state) return state;
  const already = `Session ${session.shortId} is already`;
  throw new Refusal("conflict", `${already} ${stateInWords(session.state)}.`, {
    instead: `${already} ${session.state}.`,
  });
}

async function moveSession(tx: Work, session: Session, step: Step, details: StepDetails = {}): Promise<Session> {
  const state = stateAfter(session, step);
  if (!isActive(state)) {
    const open = { sessionId: session.id, answer: null, expiresAt: { gt: tx.now } };
    const { count } = await tx.db.question.updateMany({ where: open, data: { expiresAt: tx.now } });
    if (count > 0) tx.afterCommit(() => announce(tx.services, TOPICS.questions(session.id)));
  }
  await recordEvent(tx, session.id, step, details.text);
  const data = {
    stateIfFailed: null,
    statusIfFailed: null,
    returnedBy: null,
    endReason: null,
    ...details.session,
    state,
  };
  return tx.db.session.update({ where: { id: session.id }, data: { ...data, changedAt: tx.now } });
}

/** Refuses work on a task that is done or canceled, or whose project is archived. */
export function checkOpen({ key, status, project }: KeyedTask): void {
  checkNotArchived(project);
  if (!isClosed(status)) return;
  throw new Refusal("conflict", `${key} is ${status}. Reopen it first.`, {
    instead: `${key} is ${status}, so work on it stops. It goes on only if the user has it reopened.`,
  });
}

/** Moves a session through the state machine, with its task and its history. */
export async function takeStep(
  tx: Work,
  { task, session }: LockedSession,
  step: Step,
  details: StepDetails = {},
): Promise<Session> {
  const state = stateAfter(session, step);
  if (task && (TAKES_OVER.includes(step) || task.currentSessionId === session.id)) {
    if (!mayStepOn(task.status, step)) checkOpen(task);
    const columns = { ...(hasHandedBack(state) && NO_REPLY), ...details.task, currentSessionId: session.id };
    await writeStatus(tx, task, nextTaskStatus(task.status, step), columns);
    if (REVIVES.includes(step) && !isActive(session.state)) await withdrawOvertaken(tx, task);
  }
  return moveSession(tx, session, step, details);
}

/** A launch that made the session `running` has failed, so session and task go back. A reply stays on its report. */
export async function undoLaunch(tx: Work, { task, session }: LockedSession, reason: string): Promise<void> {
  const state = session.stateIfFailed ?? "failed";
  const isSendBack = state !== "failed";
  const note = isSendBack ? undefined : reason;
  const data = { state, stateIfFailed: null, statusIfFailed: null, changedAt: tx.now, note };
  await tx.db.session.update({ where: { id: session.id }, data });
  await recordEvent(tx, session.id, "failed", reason);
  if (!task) return;
  const status = (task.status === "in_progress" && session.statusIfFailed) || task.status;
  await writeStatus(tx, task, status, isSendBack ? NO_REPLY : {});
  await markCommentsUnsent(tx, session);
  const where = { sessionId: session.id, late: false };
  const last = await tx.db.report.findFirst({ where, orderBy: { number: "desc" } });
  if (last) await tx.db.report.update({ where: { id: last.id }, data: { replySent: false } });
}

const STEP_EFFECTS: Partial<Record<Step, string>> = {
  closed: "closes that session and ends its terminal. Its files are kept",
  marked_finished: "puts its work in review as it is, with no report",
  reviewed: "marks that session done and ends its terminal. Its files are kept",
};
const TEAMMATES_EFFECT = "ends that session here, and leaves its agent running on your teammate's computer";

/** No work is stopped by a slip of the hand. */
function checkPersonAgreed(tx: Work, task: KeyedTask, session: Session, { step }: Settlement): void {
  if (!step || !isActive(session.state)) return;
  const effect = session.userId === tx.actor.userId ? STEP_EFFECTS[step] : TEAMMATES_EFFECT;
  const message = `Session ${session.shortId} is working on ${task.key}. Moving the task ${effect}.`;
  throw new Refusal("needs_confirmation", message);
}

/**
 * No computer lets an agent stop a process at work, so an agent may not give its task a status that would hide it.
 * It may end its own person's sessions that have no process here, as `close_session` does, and those that handed back.
 */
function checkAgentMaySettle(tx: Work, task: KeyedTask, session: Session, { step, endsTerminal }: Settlement): void {
  const { actor } = tx;
  const isAtWork = isActive(session.state) && (session.userId !== actor.userId || actor.kind === "launched");
  const hasProcess = session.live && !hasHandedBack(session.state);
  if (!(step || endsTerminal) || !(isAtWork || hasProcess)) return;
  const mend = `The user can move the task at ${taskUrl(tx, task.key)}`;
  if (actor.kind === "launched" && actor.sessionId === session.id) {
    const hint = `Hand it back with finish_task, and say there what should become of it. ${mend}`;
    throw new Refusal("refused", `You are working on ${task.key}.`, { hint });
  }
  const problem = `Session ${session.shortId} is still at work on ${task.key}, and an agent may not stop it.`;
  throw new Refusal("refused", problem, { hint: mend });
}

/**
 * Gives a task the status that a person or an agent asks for. It settles the task's sessions and ends their terminals,
 * and closing a task also withdraws its launches.
 */
export async function changeStatus(
  tx: Work,
  task: KeyedTask,
  status: TaskStatus,
  consent: Consent = {},
): Promise<void> {
  if (status === "done" && tx.actor.kind !== "person" && !consent.hasMerged) {
    const hint = `Hand it back with finish_task, or give the user its link: ${taskUrl(tx, task.key)}`;
    throw new Refusal("refused", "Only a person marks a task done.", { hint });
  }
  // A closed task can be closed again, which withdraws a reply that waits to reopen it.
  if (status === task.status && !isClosed(status)) return;
  let columns: TaskColumns = status === "done" ? NO_REPLY : {};
  for (const session of await tx.db.session.findMany({ where: { taskId: task.id } })) {
    const settlement = settlementFor(status, session.state);
    const { step, endsTerminal } = settlement;
    if (isAgent(tx.actor)) checkAgentMaySettle(tx, task, session, settlement);
    else if (!consent.endsSession) checkPersonAgreed(tx, task, session, settlement);
    const becomesDone = status === "done" && task.status !== "done" && session.id === task.currentSessionId;
    if (becomesDone && !consent.leavesUnmerged) checkDelivered(task.key, session, tx.actor.userId);
    if (step === "marked_finished") columns = { ...NO_REPLY, ...MARKED_FINISHED.task };
    if (step) await moveSession(tx, session, step, step === "marked_finished" ? MARKED_FINISHED : {});
    if (endsTerminal) await endTerminal(tx, session);
    if (status === "canceled") await withdrawMerge(tx, session);
  }
  await writeStatus(tx, task, status, columns);
  if (!isClosed(status)) return;
  await withdrawOnClosing(tx, task, status);
  await endApps(tx, task.id);
}

/**
 * Takes the step `closed` for each session at work in a workspace that was just imported, with `reason` in its history.
 * It is one statement, since an archive may hold any number of them. Imported questions are closed already.
 */
export async function closeImportedSessions({ db, actor, now }: Work, reason: string): Promise<void> {
  const states = ACTIVE_STATES.map((state) => nextState(state, "closed"));
  const statuses = TASK_STATUSES.map((status) => nextTaskStatus(status, "closed"));
  await db.execute`
    WITH closed AS (
      UPDATE sessions SET state = step.after, changed_at = ${now}::timestamptz
      FROM unnest(${ACTIVE_STATES}::session_state[], ${states}::session_state[]) step(before, after)
      WHERE state = step.before
      RETURNING workspace_id, id
    ), freed AS (
      UPDATE tasks SET status = step.after, arrival = DEFAULT
      FROM closed, unnest(${TASK_STATUSES}::task_status[], ${statuses}::task_status[]) step(before, after)
      WHERE current_session_id = closed.id AND status = step.before AND status <> step.after
    )
    INSERT INTO session_events (workspace_id, session_id, type, text, "by", at)
    SELECT workspace_id, id, 'closed', ${reason}, ${actor.name}, ${now}::timestamptz FROM closed`;
}
