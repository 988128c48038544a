/** Which other tasks in review a session's work conflicts with. Its computer names sessions, whatever their tasks' status. */
import type { Session } from "@handback/db/generated/client";
import { taskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";

type Marked = Pick<Session, "id" | "projectId" | "conflictsWith">;

/** Gives the keys for any of these sessions. It asks the database only if one of them is marked. */
export async function conflictFinder(tx: Work, sessions: readonly Marked[]): Promise<(session: Marked) => string[]> {
  const ids = sessions.flatMap(({ id, conflictsWith }) => (conflictsWith.length > 0 ? [id, ...conflictsWith] : []));
  if (ids.length === 0) return () => [];
  const inReview = await tx.db.task.findMany({
    where: { currentSessionId: { in: [...new Set(ids)] }, status: "in_review" },
    select: { currentSessionId: true, number: true, project: { select: { id: true, key: true } } },
    orderBy: { number: "asc" },
  });
  return ({ id, projectId, conflictsWith }) => {
    if (!inReview.some(({ currentSessionId }) => currentSessionId === id)) return [];
    return inReview
      .filter(
        ({ project, currentSessionId }) => project.id === projectId && conflictsWith.includes(currentSessionId ?? ""),
      )
      .map(({ project, number }) => taskKey(project.key, number));
  };
}
