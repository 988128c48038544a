/** Keeps track of which comments on lines an agent has been given. The caller holds the session's row. */
import type { Session } from "@handback/db/generated/client";
import type { Work } from "../context.ts";

/**
 * A comment is sent if the reply holds it, under its file's name. One that was written or edited while the reply waited
 * for its computer therefore stays unsent.
 */
export async function markCommentsSent({ db }: Work, session: Session, reply: string): Promise<void> {
  const unsent = await db.lineComment.findMany({ where: { sessionId: session.id, sentInRun: null } });
  const held = unsent.filter(({ path, text }) => reply.includes(`${path}, `) && `${reply}\n`.includes(`:\n${text}\n`));
  await db.lineComment.updateMany({
    where: { id: { in: held.map(({ id }) => id) } },
    data: { sentInRun: session.run },
  });
}

/** For a launch that failed before its agent read them. */
export async function markCommentsUnsent({ db }: Work, { id: sessionId, run }: Session): Promise<void> {
  await db.lineComment.updateMany({ where: { sessionId, sentInRun: run }, data: { sentInRun: null, resolved: false } });
}
