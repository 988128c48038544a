/** Whether a task's work can be sent back, and by which way. The operation checks again. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import type { SendBackAction } from "@handback/protocol/commands/order";
import { hasHandedBack, isActive } from "@handback/protocol/sessions/vocabulary";
import { chooseModel } from "@handback/protocol/tasks/models";
import { whoDoes } from "@handback/protocol/tasks/vocabulary";
import { holdsLaunch } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import { isRelaunchable } from "../../core/reports/send-back.ts";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { briefOf } from "../../core/tasks/find-task.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import type { Wording } from "../tasks/shown-text.tsx";

export interface ReplyOffer extends Omit<SendBackAction, "type" | "task"> {
  wording: Wording;
  questions: string[];
  notes: ReviewNotes;
  /** Changes that were sent before, with a launch that failed. */
  unsent: string;
  unsentFiles: Attachment[];
  /** Undefined if no computer of the reader's can launch the session again. */
  computer: ComputerView | undefined;
}

export function ranOutOfReach({ place }: SessionView): boolean {
  return place === "desktop" || place === "cloud";
}

/** A teammate's reply is saved for the next agent, and so needs no worktree. */
export function canGoBack(session: SessionView): boolean {
  const hasNowhereToRun = session.worktreeState === "gone" && !session.isTeammates && session.computerId !== null;
  return !session.deleted && !ranOutOfReach(session) && !hasNowhereToRun;
}

export function replyOffer(
  { task, sessions, reports, launches, notes }: TaskDetail,
  session: SessionView | undefined,
  userId: string,
  computers: readonly ComputerView[],
): ReplyOffer | null {
  const doer = whoDoes(task, task.project);
  if (!session || notes?.sessionId !== session.id || doer === "human" || task.status === "canceled") return null;
  if (task.project.archived) return null;
  if (!hasHandedBack(session.state) || !canGoBack(session) || sessions.some(({ state }) => isActive(state)))
    return null;
  const computer = isRelaunchable(session, userId) ? computers.find(({ id }) => id === session.computerId) : undefined;
  if (computer && holdsLaunch(computer, launches)) return null;
  const latest = reports.find(({ late }) => !late);
  const report = latest?.sessionId === session.id ? latest : undefined;
  const isUnsent = report?.replyKind === "changes" && !report.replySent;
  return {
    project: identityOf(task.project),
    agent: session.agent && session.agent !== "shell" ? session.agent : doer,
    ...chooseModel(session),
    sessionId: session.id,
    reportId: report?.id ?? null,
    wording: { task: { ...briefOf(task), reply: null }, editedBy: task.editedBy, editedAt: task.editedAt },
    questions: report && !report.replySent ? report.questions : [],
    notes,
    unsent: (isUnsent && report.replyText) || "",
    unsentFiles: isUnsent ? report.replyAttachments : [],
    computer,
  };
}
