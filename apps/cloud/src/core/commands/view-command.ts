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

export const LAUNCH_COLUMNS = { ...VIEWED_COLUMNS, withdrawal: true } as const;

/** A start, a resume or a sending back. */
export type LaunchView = Pick<Command, keyof typeof LAUNCH_COLUMNS>;

export function isWaiting({ state }: CommandView): boolean {
  return state === "pending" || state === "waiting";
}

/** Whether one of a task's launches waits for this computer or its owner, so that it would take no second one. */
export function holdsLaunch(computer: { id: string; online: boolean }, launches: readonly LaunchView[]): boolean {
  return launches.some(
    ({ computerId, state }) =>
      computerId === computer.id && (state === "waiting" || (state === "pending" && !computer.online)),
  );
}

/**
 * Which of one task's launches, newest first, nothing has come of: all that still wait, and the newest if it ended
 * without a run. `session` is the one that the task last had.
 */
export function unfulfilled<Launch extends LaunchView>(
  launches: readonly Launch[],
  session: { createdAt: Date; changedAt: Date } | undefined,
): Launch[] {
  return launches.filter((launch, index) => {
    if (launch.state === "done" || (index > 0 && !isWaiting(launch))) return false;
    if (launch.type === "start") return !session || launch.createdAt > session.createdAt;
    return session !== undefined && launch.createdAt > session.changedAt;
  });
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
