/** How far a person has come towards their first reviewed report. */
import { taskKey } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, type Context, changeAccount, readWorkspace } from "../context.ts";
import { linesOf, type SessionLine } from "../sessions/list-sessions.ts";

export interface FirstRunProgress {
  /** The key of a task that an agent could be started on. */
  openTask: string | null;
  /** Their latest session on a task. */
  session: SessionLine | null;
  /** Whether an agent of theirs has ever checked in or handed back. */
  hasWorked: boolean;
}

/** Null once they have dismissed the guide, or work of theirs in this workspace was marked done or sent back. */
export function getFirstRun(ctx: Context): Promise<FirstRunProgress | null> {
  const { userId } = requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const { guideDismissed } = await tx.db.user.findUniqueOrThrow({ where: { id: userId } });
    if (guideDismissed) return null;
    const reviewed = await tx.db.query`
      SELECT 1 FROM sessions WHERE user_id = ${userId}::uuid AND (
        state = 'done' OR (SELECT bool_or(reply_sent) FROM reports WHERE session_id = sessions.id)
      ) LIMIT 1`;
    if (reviewed.length > 0) return null;

    const [session = null] = await linesOf(tx, { userId, taskId: { not: null }, deleted: false }, 1);
    const task = await tx.db.task.findFirst({
      where: {
        status: { in: ["backlog", "todo", "in_progress"] },
        project: { archived: false },
        OR: [{ doneBy: null }, { doneBy: { not: "human" } }],
      },
      select: { number: true, project: { select: { key: true } } },
      orderBy: { rank: "asc" },
    });
    const where = { userId, events: { some: { type: { in: ["checked_in", "handed_back", "marked_finished"] } } } };
    const hasWorked = session !== null && (await tx.db.session.findFirst({ where, select: { id: true } })) !== null;
    return { openTask: task && taskKey(task.project.key, task.number), session, hasWorked };
  });
}

export const dismissal = z.object({});

/** On every device, and in every workspace. */
export async function dismissFirstRun(ctx: AccountContext): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  await changeAccount(ctx, ({ db }) => db.user.update({ where: { id: userId }, data: { guideDismissed: true } }));
}
