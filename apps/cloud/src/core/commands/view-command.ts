/** A command's row as it is shown. */
import type { Command } from "@handback/db/generated/client";
import type { AccountWork } from "../context.ts";

export const VIEWED_COLUMNS = {
  id: true,
  computerId: true,
  type: true,
  state: true,
  needs: true,
  questionId: true,
  reason: true,
  sessionId: true,
  createdAt: true,
  expiresAt: true,
} as const;

/** `pending` until the computer has answered; `waiting` while it asks its owner. `needs` is a `Need`. */
export type CommandView = Pick<Command, keyof typeof VIEWED_COLUMNS>;

/** Only whoever sent a command and waits for it needs its result. */
export type CommandWithResult = CommandView & Pick<Command, "result">;

/** Whether a start is still worth showing: it has not run, and its task has had no session since. */
export function isUnfulfilled(start: CommandView, latestSession: { createdAt: Date } | undefined): boolean {
  return start.state !== "done" && !(latestSession && latestSession.createdAt >= start.createdAt);
}

/** The reader's `answer` orders for these sessions' open questions, newest first. */
export function listSentAnswers(
  tx: AccountWork,
  sessions: readonly { questions: { id: string }[] }[],
): Promise<CommandView[]> {
  return tx.db.command.findMany({
    where: { type: "answer", questionId: { in: sessions.flatMap(({ questions }) => questions.map(({ id }) => id)) } },
    select: VIEWED_COLUMNS,
    orderBy: { createdAt: "desc" },
  });
}
