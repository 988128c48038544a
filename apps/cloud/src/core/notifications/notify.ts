/** Finds what is new in a person's Inboxes, and queues a message about each for each of their devices. */
import { createHash } from "node:crypto";
import { enterWorkspace } from "@handback/db/workspace-scope";
import { workspaceOf } from "@handback/protocol/commands/actions";
import { z } from "zod";
import { personOf, stillValid } from "../accounts/sign-ins.ts";
import { readWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { getInbox, type Inbox } from "../inbox/get-inbox.ts";
import type { InboxItem } from "../inbox/items.ts";
import { addMarks, forgetOldMarks } from "../inbox/marks.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { deliver } from "./deliver.ts";
import { type Message, messageFor, type Told } from "./message.ts";
import { listWantedKinds } from "./preferences.ts";
import { getQuietHours, type QuietHours, quietTest, quietUntil } from "./quiet-hours.ts";
import { listSubscriptions } from "./subscriptions.ts";

export const NOTIFICATION_JOBS = "notifications";
/** About five minutes in all. */
const RETRY = { attempts: 6, firstPauseMilliseconds: 10_000 };
/** Clocks of several processes differ a little, and a check that came early would find nothing. */
const DUE_MARGIN_MILLISECONDS = 1000;
/** With the workspace that the message tells of. */
const MESSAGE_SEAL = defineSeal<{ message: Message; about: string }>("queued push message");

const job = z.discriminatedUnion("type", [
  z.object({ type: z.literal("look"), userId: id, workspaceId: id.optional() }),
  z.object({ type: z.literal("send"), userId: id, subscriptionId: id, sealed: z.string() }),
]);
type Job = z.output<typeof job>;

/** With neither, everyone's Inboxes. */
export interface Recipients {
  userIds?: string[] | undefined;
  workspaceId?: string | undefined;
}

/** Only for people who have a subscription. */
export async function queueInboxChecks(services: Services, { userIds, workspaceId }: Recipients): Promise<void> {
  const where = {
    userId: userIds && { in: userIds },
    ...(workspaceId && { user: { memberships: { some: { workspaceId } } } }),
  };
  const people = await services.database.asServer((db) => db.pushSubscription.groupBy({ by: ["userId"], where }));
  for (const person of people) {
    await services.jobs.add(NOTIFICATION_JOBS, { type: "look", ...person, workspaceId } satisfies Job, {
      retry: RETRY,
    });
  }
}

/** Queues one message about these items for one device. */
async function queueMessage(tx: Work, subscriptionId: string, items: Told, size: number): Promise<void> {
  const { services, workspaceId, now } = tx;
  const [first] = items;
  const message = messageFor(items, { workspaceId, size }, now);
  // A request is in each of its person's Inboxes, whichever workspace it is about.
  const about = "request" in first ? workspaceOf(first.request.action) : workspaceId;
  const sealed = MESSAGE_SEAL.close(services, subscriptionId, { message, about });
  const name = createHash("sha256").update(`${subscriptionId} ${first.key}`).digest("hex");
  const send: Job = { type: "send", userId: tx.actor.userId, subscriptionId, sealed };
  await services.jobs.add(NOTIFICATION_JOBS, send, { id: `send-${name}`, retry: RETRY });
}

/** What came during quiet hours shares one message, and everything else has its own. */
function inMessages(items: InboxItem[], hours: QuietHours | null): Told[] {
  const wasQuiet = quietTest(hours);
  const held = items.filter(({ kind, at }) => kind !== "request" && wasQuiet(at));
  const own = items.filter((item) => !held.includes(item)).map((item): Told => [item]);
  const [first, ...rest] = held;
  return first ? [[first, ...rest], ...own] : own;
}

/** The marks and the jobs go together: if a job cannot be added, no mark stays and the check is tried again. */
async function notifyOfFresh(tx: Work, inbox: Inbox, hours: QuietHours | null): Promise<void> {
  const { now } = tx;
  const { items, dismissed, beingChecked, size } = inbox;
  const keys = items.filter(({ notifyAt = now }) => notifyAt <= now).map(({ key }) => key);
  const fresh = await addMarks(tx, "notified", keys);
  if (fresh.length === 0) return;
  await forgetOldMarks(tx, [...items, ...dismissed, ...beingChecked]);
  const wanted = await listWantedKinds(tx);
  const told = items.filter(({ key, kind, isRoutine }) => fresh.includes(key) && wanted.includes(kind) && !isRoutine);
  for (const { id: subscriptionId, createdAt } of await listSubscriptions(tx)) {
    // A device is not told of what was there before it subscribed.
    const since = told.filter(({ at }) => createdAt <= at);
    for (const message of inMessages(since, hours)) await queueMessage(tx, subscriptionId, message, size);
  }
}

async function lookAgainAt({ services, actor, workspaceId, now }: Work, at: number): Promise<void> {
  const { userId } = actor;
  await services.jobs.add(NOTIFICATION_JOBS, { type: "look", userId, workspaceId } satisfies Job, {
    id: `look-${userId}-${workspaceId}-${at}`,
    delayMilliseconds: at - now.getTime() + DUE_MARGIN_MILLISECONDS,
    retry: RETRY,
  });
}

/** Quiet hours mark nothing, so the check at their end finds whatever still needs the person. */
async function checkInbox(tx: Work): Promise<void> {
  const hours = await getQuietHours(tx);
  const quietEnd = quietUntil(hours, tx.now);
  if (quietEnd !== null) return lookAgainAt(tx, quietEnd);
  const inbox = await getInbox(tx);
  await notifyOfFresh(tx, inbox, hours);
  const [next] = inbox.deadlines;
  if (next) await lookAgainAt(tx, next.at);
}

/** It sees what a subscribed browser of theirs would see. */
async function checkInboxes(services: Services, userId: string, workspaceId: string | undefined): Promise<void> {
  const signIn = await services.database.asPerson(userId, (db) =>
    db.signIn.findFirst({
      where: { ...stillValid(services.now()), pushSubscription: { isNot: null } },
      select: { id: true, user: true },
    }),
  );
  if (!signIn) return;
  const actor = personOf(signIn);
  for (const workspace of await listWorkspaces({ services, actor })) {
    if (workspaceId && workspace.id !== workspaceId) continue;
    await readWorkspace({ services, actor, workspaceId: workspace.id }, checkInbox);
  }
}

export async function runNotificationJob(services: Services, data: unknown): Promise<void> {
  const parsed = job.parse(data);
  if (parsed.type === "look") return checkInboxes(services, parsed.userId, parsed.workspaceId);
  const { userId, subscriptionId, sealed } = parsed;
  const queued = MESSAGE_SEAL.open(services, subscriptionId, sealed);
  if (!queued) return;
  // They may have been removed while it waited, which with retries can be minutes.
  const role = await services.database.asNobody((db) => enterWorkspace(db, userId, queued.about));
  if (role) await deliver(services, parsed, queued.message);
}
