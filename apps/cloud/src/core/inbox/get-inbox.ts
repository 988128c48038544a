/** Everything in a workspace that needs the person who asks. */

import { requireActor } from "../actor.ts";
import type { Change } from "../changes.ts";
import { listRequests } from "../commands/requests.ts";
import type { CommandView } from "../commands/view-command.ts";
import { listSentAnswers } from "../commands/view-command.ts";
import { type Context, readWorkspace } from "../context.ts";
import { findOwnQueues } from "../queue/stored-queues.ts";
import { listAlertItems } from "./alerts.ts";
import { INBOX_KINDS, type InboxItem, type RequestItem } from "./items.ts";
import { listLaunchItems } from "./launch-items.ts";
import { dismissedKeys } from "./marks.ts";
import { deadlinesOf, isRoutine, listQueueItems } from "./queue-items.ts";
import { listSessionItems } from "./session-items.ts";

export interface Inbox {
  /** Most urgent first, and within a kind whatever has waited longest. */
  items: InboxItem[];
  dismissed: InboxItem[];
  /** Work that the person can look at, but is not called to until its checks have settled. */
  beingChecked: InboxItem[];
  /** What waits on the person's computers, whichever workspace it is about. Each is also an item. */
  requests: RequestItem["request"][];
  /** On their way to the sessions' open questions, or turned away. */
  answers: CommandView[];
  /** How many things need the person. */
  size: number;
  /** Soonest first. */
  deadlines: Deadline[];
}

/** When a session will be overdue or quiet, a question or a request ends, or a queue is held up or summed up, which changes the Inbox without any operation. */
export interface Deadline {
  at: number;
  change: Change;
}

function byUrgency(one: InboxItem, other: InboxItem): number {
  return INBOX_KINDS.indexOf(one.kind) - INBOX_KINDS.indexOf(other.kind) || one.at.getTime() - other.at.getTime();
}

export function getInbox(ctx: Context): Promise<Inbox> {
  const { userId } = requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const launches = await listLaunchItems(tx);
    const relaunched = new Set(launches.map(({ task }) => task?.key));
    const found = await listSessionItems(tx);
    // A later launch that is stuck too speaks for the session that it was to replace.
    const sessions = found.items.filter(
      ({ kind, session }) =>
        !["stuck", "returned"].includes(kind) ||
        session.isLeftRunning ||
        !session.task ||
        !relaunched.has(session.task.key),
    );
    const requests = await listRequests(tx);
    const queues = await findOwnQueues(tx);
    const all: InboxItem[] = [
      ...requests.map((request): RequestItem => ({ key: request.id, kind: "request", at: request.askedAt, request })),
      ...sessions
        .filter(({ isBeingChecked }) => !isBeingChecked)
        .map((item) => (isRoutine(item, queues) ? { ...item, isRoutine: true } : item)),
      ...launches,
      ...(await listAlertItems(tx)),
      ...(await listQueueItems(tx, queues)),
    ].sort(byUrgency);
    const hidden = all.length > 0 ? await dismissedKeys(tx) : new Set();
    const items = all.filter(({ key }) => !hidden.has(key));
    const lines = sessions.map(({ session }) => session);
    const { workspaceId } = tx;
    const deadlines = [
      ...found.deadlines.map(
        ({ at, sessionId }): Deadline => ({ at: at.getTime(), change: { kind: "session", workspaceId, sessionId } }),
      ),
      ...requests.map(({ expiresAt }): Deadline => ({ at: expiresAt, change: { kind: "request", userId } })),
      ...queues
        .flatMap(deadlinesOf)
        .filter((at) => at > tx.now.getTime())
        .map((at): Deadline => ({ at, change: { kind: "computer", userId } })),
    ];
    return {
      items,
      dismissed: all.filter(({ key }) => hidden.has(key)),
      beingChecked: sessions.filter(({ isBeingChecked }) => isBeingChecked).sort(byUrgency),
      requests,
      answers: await listSentAnswers(tx, lines),
      size: items.length,
      deadlines: deadlines.sort((one, other) => one.at - other.at),
    };
  });
}
