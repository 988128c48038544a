/** Lists of sessions. */

import type { Prisma } from "@handback/db/generated/client";
import { ACTIVE_STATES, hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import type { Reply } from "@handback/protocol/tasks/brief";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { Doer } from "@handback/protocol/tasks/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { DEFAULT_SESSIONS_LISTED } from "@handback/protocol/tools/session-tools";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { findProject, reachableProjectId } from "../projects/find-project.ts";
import { pullRequestOf, type StoredPullRequest } from "../pull-requests/stored-pull-request.ts";
import { type ReportView, viewReport, WITH_IMAGES } from "../reports/view-report.ts";
import { approvedBrief, findTask } from "../tasks/find-task.ts";
import { sessionViewer } from "./doing.ts";
import { withoutOthersApps } from "./find-session.ts";
import { selectSessions } from "./select-sessions.ts";
import { openQuestions, type SessionView } from "./view-session.ts";

export type SessionLine = SessionView & {
  projectKey: string;
  /** Its task's page shows another session. */
  isEarlier: boolean;
  /** It is an earlier one, or its task is done or canceled. */
  isPast: boolean;
  task: { key: string; title: string; doneBy: Doer | null } | null;
  /** Its task's. */
  pullRequest: StoredPullRequest | null;
  /** Its last one, while it stands handed back. */
  report: ReportView | null;
  /** What a teammate wrote back to that report, if the session is `returnedBy` one. */
  returnedWith: Reply | null;
};

const STATES = { waiting: ["finished"], running: ACTIVE_STATES, all: undefined } as const;

export async function linesOf(tx: Work, where: Prisma.SessionWhereInput, take: number): Promise<SessionLine[]> {
  const rows = await tx.db.session.findMany({
    where: { AND: [where, withoutOthersApps(tx)] },
    include: {
      project: { select: { key: true } },
      task: {
        select: {
          id: true,
          number: true,
          title: true,
          doneBy: true,
          status: true,
          currentSessionId: true,
          pullRequest: true,
        },
      },
      questions: openQuestions(tx.now),
      reports: { include: WITH_IMAGES, where: { late: false }, orderBy: { number: "desc" }, take: 1 },
    },
    orderBy: { createdAt: "desc" },
    take,
  });
  const view = await sessionViewer(tx, rows);
  return rows.map(({ project, task, reports: [report], ...session }) => ({
    ...view(session),
    projectKey: project.key,
    isEarlier: task !== null && task.currentSessionId !== session.id,
    isPast: task !== null && (task.currentSessionId !== session.id || isClosed(task.status)),
    task: task && {
      key: taskKey(project.key, task.number),
      title: (approvedBrief(tx.actor, task.id) ?? task).title,
      doneBy: task.doneBy,
    },
    pullRequest: pullRequestOf(task),
    // Move to review leaves no note, and an earlier report does not speak for it.
    report: report && hasHandedBack(session.state) && session.note !== null ? viewReport(report) : null,
    returnedWith:
      session.returnedBy !== null && report?.replyKind
        ? { kind: report.replyKind, text: report.replyText ?? "" }
        : null,
  }));
}

/** Newest first. */
export function listSessions(ctx: Context, input: ToolInput<"list_sessions">): Promise<SessionLine[]> {
  return readWorkspace(ctx, async (tx) => {
    const limit = input.limit ?? DEFAULT_SESSIONS_LISTED;
    const ids = await selectSessions(tx, {
      limit,
      states: STATES[input.status ?? "all"],
      projectId: input.project ? (await findProject(tx, input.project)).id : reachableProjectId(tx.actor),
      taskId: input.task && (await findTask(tx, input.task)).id,
      worktree: input.worktree?.toLowerCase() === DEFAULT_WORKTREE ? null : input.worktree,
    });
    return linesOf(tx, { id: { in: ids } }, limit);
  });
}
