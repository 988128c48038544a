/** What a task's page can show and do about its session's code. The computer checks again. */

import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { warnBeforeMerge } from "@handback/protocol/pull-requests/wording";
import type { ChangeSummary, Delivery } from "@handback/protocol/review/changes";
import { closingLine } from "@handback/protocol/tasks/source";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { paragraphs } from "@handback/protocol/wording";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import { pullRequestOf, type StoredPullRequest } from "../../core/pull-requests/stored-pull-request.ts";
import { isReviewable } from "../../core/reports/unmerged-work.ts";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import type { SessionDetail } from "../../core/sessions/session-detail.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { folderEntry } from "../computers/computer.ts";
import { findingsOf, type OfferedFinding, objectionsOf } from "../opinions/findings.ts";
import type { ReplyOffer } from "../reports/reply-offer.ts";

export interface ReviewOffer {
  project: ProjectIdentity;
  task: { key: string; title: string; isOpen: boolean };
  sessionId: string;
  reportId: string | undefined;
  /** What a pull request's description starts as. */
  pullRequestBody: string;
  pullRequest: StoredPullRequest | null;
  worktree: string | null;
  /** As they were at the hand-back. */
  changes: ChangeSummary | null;
  /** Undefined unless the session is the reader's own, on a computer that they still have. */
  computer: ComputerView | undefined;
  reply: ReplyOffer | null;
  notes: ReviewNotes | null;
  checks: SessionDetail["checks"];
  checkedMerge: SessionDetail["checkedMerge"];
  /** Whether the project has checks on that computer, as far as the server knows. */
  hasChecks: boolean;
  findings: OfferedFinding[];
  objections: string[];
  workState: SessionDetail["workState"];
  worktreeState: SessionDetail["worktreeState"];
  /** Where the browser keeps what the computer answered. */
  notesTopic: string;
  /** The latest of each kind, in the history's words. Only a pull request outlasts the next hand-back. */
  delivered: Partial<Record<Delivery, string>>;
}

/** Null if there is no code to speak of. `computers` are the reader's own. */
export function reviewOffer(
  { task, reports, reviewers, notes }: TaskDetail,
  session: SessionDetail | undefined,
  computers: readonly ComputerView[],
  reply: ReplyOffer | null,
): ReviewOffer | null {
  if (!session || !isReviewable(session) || session.place === "cloud") return null;
  const report = reports.find(({ sessionId }) => sessionId === session.id);
  const computer = computers.find(({ id }) => id === session.computerId);
  if (!computer && !report?.changes) return null;
  const { history } = session;
  const sinceHandBack = history.slice(history.findLastIndex(({ type }) => type === "handed_back") + 1);
  const latest = (how: Delivery, events = sinceHandBack): string | undefined =>
    events.findLast(({ type }) => type === how)?.text;
  return {
    project: identityOf(task.project),
    task: { key: task.key, title: task.title, isOpen: !isClosed(task.status) },
    sessionId: session.id,
    reportId: report?.id,
    pullRequest: pullRequestOf(task),
    worktree: session.worktree,
    pullRequestBody: paragraphs(report?.summary, closingLine(task.importedFrom)),
    changes: report?.changes ?? null,
    computer,
    reply,
    notes,
    checks: session.checks,
    checkedMerge: session.checkedMerge,
    hasChecks: Boolean(computer && folderEntry(computer, task.project.id)?.checks?.length),
    findings: computer ? findingsOf(reviewers) : [],
    objections: [...objectionsOf(reviewers), ...warnBeforeMerge(pullRequestOf(task))],
    workState: session.workState,
    worktreeState: session.worktreeState,
    notesTopic: `review:${session.id}`,
    delivered: { merged: latest("merged"), pushed: latest("pushed"), pull_request: latest("pull_request", history) },
  };
}
