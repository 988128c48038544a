/** Sessions with everything that has happened in them, for a page. */
import type { Prisma, Project, SessionEvent } from "@handback/db/generated/client";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { readReports, type ShownReports } from "../reports/read-reports.ts";
import { IMAGES_SHOWN, type ImageView } from "../reports/view-report.ts";
import { findTask } from "../tasks/find-task.ts";
import { sessionViewer } from "./doing.ts";
import { findSession, withoutOthersApps } from "./find-session.ts";
import type { EventType } from "./history.ts";
import { openQuestions, type SessionView, WITHHELD_REASON } from "./view-session.ts";

export type EventView = Pick<SessionEvent, "text" | "by" | "at"> & { id: string; type: EventType };

/** With its history oldest first, and the images that are in no report yet. */
export type SessionDetail = SessionView & { history: EventView[]; images: ImageView[] };

function viewEvent({ id, type, text, by, at }: SessionEvent, { isTeammates }: SessionView): EventView {
  const isWithheld = isTeammates && type === "failed";
  return { id: String(id), type: type as EventType, text: isWithheld ? WITHHELD_REASON : text, by, at };
}

/** Newest first. */
export async function sessionDetails(tx: Work, where: Prisma.SessionWhereInput): Promise<SessionDetail[]> {
  const include = {
    events: { orderBy: { id: "asc" } },
    questions: openQuestions(tx.now),
    images: { ...IMAGES_SHOWN, where: { reportId: null } },
  } as const;
  const sessions = await tx.db.session.findMany({
    where: { ...where, deleted: false },
    include,
    orderBy: { createdAt: "desc" },
  });
  const view = await sessionViewer(tx, sessions);
  return sessions.map(({ events, images, ...row }) => {
    const session = view(row);
    return { ...session, images, history: events.map((event) => viewEvent(event, session)) };
  });
}

export interface SessionPage extends ShownReports {
  session: SessionDetail;
  project: Project;
  /** A task's current session is shown on that task's page. */
  task: { key: string; isCurrent: boolean; isClosed: boolean } | null;
}

export function getSessionDetail(ctx: Context, reference: string, reportsPage = 1): Promise<SessionPage> {
  requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const { id, projectId, taskId } = await findSession(tx, reference, withoutOthersApps(tx));
    const [session] = await sessionDetails(tx, { id });
    if (!session) return getSessionDetail(tx, reference, reportsPage);
    const project = await tx.db.project.findUniqueOrThrow({ where: { id: projectId } });
    const reports = await readReports(tx, { sessionId: id }, reportsPage);
    if (!taskId) return { session, project, task: null, ...reports };
    const { key, currentSessionId, status } = await findTask(tx, { id: taskId });
    const task = { key, isCurrent: currentSessionId === id, isClosed: isClosed(status) };
    return { session, project, task, ...reports };
  });
}
