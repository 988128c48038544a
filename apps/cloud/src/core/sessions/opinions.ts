/** Second opinions. A reviewer is a session with no task, which names the session whose work it judges. */
import type { Session } from "@handback/db/generated/client";
import type { FactOf } from "@handback/protocol/link/facts";
import type { Opinion } from "@handback/protocol/opinions/opinion";
import { Refusal } from "@handback/protocol/refusal";
import type { AccountContext, Work } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import { sessionChange } from "./find-session.ts";
import { changeRun, findOwnSession } from "./runs.ts";

/** Each opinion can be long, and the newest matter. */
const REVIEWERS_SHOWN = 5;

export type ReviewerView = Pick<Session, "id" | "shortId" | "workspaceId" | "agent" | "state" | "createdAt"> & {
  opinion: Opinion | null;
};

/** The task's page shows its reviewers, so it has to hear when one begins, answers or ends. */
export async function announceReviewer(tx: Work, reviewedSessionId: string | null | undefined): Promise<void> {
  const author = reviewedSessionId && (await tx.db.session.findUnique({ where: { id: reviewedSessionId } }));
  if (author) tx.emit(sessionChange(author));
}

/** A computer has opinions only of the work that it holds. */
export async function checkAuthor(tx: Work, reviewedSessionId: string, projectId: string): Promise<void> {
  const author = await findOwnSession(tx, reviewedSessionId);
  if (author.projectId !== projectId || !author.taskId) {
    throw new Refusal("refused", "That session is not on a task of this project.");
  }
}

export function recordOpinion(ctx: AccountContext, fact: FactOf<"opinion">): Promise<void> {
  return changeRun(ctx, fact, async (tx, { session: { id, reviewedSessionId } }) => {
    if (!reviewedSessionId) throw new Refusal("refused", "That session is not a reviewer.");
    holdToQuota(tx, "text", { isWorkDone: true });
    await tx.db.session.update({ where: { id }, data: { opinion: fact.opinion }, select: { id: true } });
    await announceReviewer(tx, reviewedSessionId);
  });
}

/** Newest first. */
export async function readReviewers({ db }: Work, reviewedSessionId: string): Promise<ReviewerView[]> {
  const rows = await db.session.findMany({
    where: { reviewedSessionId, deleted: false },
    select: { id: true, shortId: true, workspaceId: true, agent: true, state: true, createdAt: true, opinion: true },
    orderBy: { createdAt: "desc" },
    take: REVIEWERS_SHOWN,
  });
  return rows.map((row) => ({ ...row, opinion: row.opinion as Opinion | null }));
}
