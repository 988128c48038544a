/** Finds what is new in a person's Inboxes, and queues a message about each for each of their devices. */

import { createHash } from "node:crypto";
import { enterWorkspace } from "@handback/db/workspace-scope";
import { workspaceOf } from "@handback/protocol/commands/actions";
import { z } from "zod";
import { personOf, stillValid } from "../accounts/sign-ins.ts";
import { readWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { getInbox } from "../inbox/get-inbox.ts";
import { addMarks, forgetOldMarks } from "../inbox/marks.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { deliver } from "./deliver.ts";
import { type Message, messageFor } from "./message.ts";
import { listWantedKinds } from "./preferences.ts";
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

/** The marks and the jobs go together: if a job cannot be added, no mark stays and the check is tried again. */
async function checkInbox(tx: Work): Promise<void> {
  const { services, workspaceId, now } = tx;
  const { userId } = tx.actor;
  const { items, dismissed, beingChecked, size, deadlines } = await getInbox(tx);
  const keys = items.filter(({ notifyAt = now }) => notifyAt <= now).map(({ key }) => key);
  const fresh = await addMarks(tx, "notified", keys);
  if (fresh.length > 0) {
    await forgetOldMarks(tx, [...items, ...dismissed, ...beingChecked]);
    const [wanted, subscriptions] = [await listWantedKinds(tx), await listSubscriptions(tx)];
    for (const item of items.filter(({ key, kind }) => fresh.includes(key) && wanted.includes(kind))) {
      const message = messageFor(item, { workspaceId, size }, now);
      // A request is in each of its person's Inboxes, whichever workspace it is about.
      const about = "request" in item ? workspaceOf(item.request.action) : workspaceId;
      // A device is not told of what was there before it subscribed.
      for (const { id: subscriptionId } of subscriptions.filter(({ createdAt }) => createdAt <= item.at)) {
        const sealed = MESSAGE_SEAL.close(services, subscriptionId, { message, about });
        const name = createHash("sha256").update(`${subscriptionId} ${item.key}`).digest("hex");
        const send: Job = { type: "send", userId, subscriptionId, sealed };
        await services.jobs.add(NOTIFICATION_JOBS, send, { id: `send-${name}`, retry: RETRY });
      }
    }
  }
  const [next] = deadlines;
  if (!next) return;
  await services.jobs.add(NOTIFICATION_JOBS, { type: "look", userId, workspaceId } satisfies Job, {
    id: `look-${userId}-${workspaceId}-${next.at}`,
    delayMilliseconds: next.at - now.getTime() + DUE_MARGIN_MILLISECONDS,
    retry: RETRY,
  });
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
