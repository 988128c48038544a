/** When a launched agent is late with its first call: once as a query, and once for a session in hand. */
import type { Prisma } from "@handback/db/generated/client";
import { CHECK_IN_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import type { SessionView } from "./view-session.ts";

export const AWAITED: Prisma.SessionWhereInput[] = [
  { state: "starting" },
  { place: "terminal", taskId: { not: null }, stateIfFailed: { not: null } },
];

export function overdueSince(now: Date): Date {
  return new Date(now.getTime() - CHECK_IN_MILLISECONDS);
}

export function overdueAt({ changedAt }: { changedAt: Date }): Date {
  return new Date(changedAt.getTime() + CHECK_IN_MILLISECONDS);
}

export function isOverdue(session: SessionView, now: Date): boolean {
  const isAwaited = session.state === "starting" || (session.place === "terminal" && session.stateIfFailed !== null);
  return session.taskId !== null && isAwaited && overdueAt(session) <= now;
}
