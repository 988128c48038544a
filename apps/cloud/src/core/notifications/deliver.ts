/** Hands one message to one browser's push service. */
import { Refusal } from "@handback/protocol/refusal";
import { stillValid } from "../accounts/sign-ins.ts";
import { requireActor } from "../actor.ts";
import { publishChange } from "../changes.ts";
import type { AccountContext } from "../context.ts";
import type { Services } from "../services.ts";
import type { Message } from "./message.ts";
import { ADDRESS_SEAL, type SubscriptionChoice } from "./subscriptions.ts";

/** How a push service says that a subscription is over (RFC 8030). */
const GONE = [404, 410];

const TEST: Message = {
  notification: {
    title: "Notifications work",
    body: "This device will tell you what needs you.",
    path: "/",
    tag: "test",
  },
  seconds: 60,
  isUrgent: true,
};

/** False if there is no such subscription, or none any more. Throws where another try may work. */
export async function deliver(
  services: Services,
  { userId, subscriptionId }: SubscriptionChoice & { userId: string },
  { notification, ...options }: Message,
): Promise<boolean> {
  const { database, push } = services;
  const where = { id: subscriptionId, signIn: stillValid(services.now()) };
  const subscription = await database.asPerson(userId, (db) => db.pushSubscription.findFirst({ where }));
  if (!subscription) return false;
  const address = ADDRESS_SEAL.open(services, subscription.signInId, subscription.sealed);
  const status = address && (await push.send(address, JSON.stringify(notification), options));
  if (status === null || GONE.includes(status)) {
    await database.asPerson(userId, (db) => db.pushSubscription.deleteMany({ where: { id: subscriptionId } }));
    publishChange(services, { kind: "account", userId });
    return false;
  }
  if (status >= 300) throw new Refusal("unavailable", `The browser's push service answered with status ${status}.`);
  return true;
}

/** Not queued, so that whoever asked learns what the push service said. */
export async function sendTestNotification(ctx: AccountContext, { subscriptionId }: SubscriptionChoice): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  if (await deliver(ctx.services, { userId, subscriptionId }, TEST)) return;
  throw new Refusal("not_found", "That device no longer takes notifications. Turn them on there again.");
}
