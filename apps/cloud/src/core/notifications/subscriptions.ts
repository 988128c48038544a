/** The browsers that take a person's push messages. Each belongs to a sign-in, and ends with it. */
import { ECDH } from "node:crypto";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { isNamedHttps } from "../../platform/network/public-fetch.ts";
import type { PushAddress } from "../../platform/network/web-push.ts";
import { lockAccount } from "../accounts/lock-account.ts";
import { stillValid } from "../accounts/sign-ins.ts";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { id } from "../ids.ts";
import { defineSeal } from "../sealed.ts";

export const ADDRESS_SEAL = defineSeal<PushAddress>("push subscription");

function isCurvePoint(key: string): boolean {
  try {
    ECDH.convertKey(key, "prime256v1", "base64url");
    return true;
  } catch {
    return false;
  }
}

/** As a browser gives it: a point of 65 bytes and a secret of 16 (RFC 8291). */
export const pushAddress = z.object({
  endpoint: text(LIMITS.url).refine(
    (url) => URL.canParse(url) && isNamedHttps(new URL(url)),
    "must be the https address of a push service",
  ),
  keys: z.object({
    p256dh: z.base64url().length(87).refine(isCurvePoint, "is not a P-256 key"),
    auth: z.base64url().length(22),
  }),
});

export interface SubscriptionView {
  id: string;
  signInId: string;
  userAgent: string;
  createdAt: Date;
}

/** Oldest first. */
export function listSubscriptions(ctx: AccountContext): Promise<SubscriptionView[]> {
  return readAccount(ctx, async ({ db, now }) => {
    const rows = await db.pushSubscription.findMany({
      where: { signIn: stillValid(now) },
      select: { id: true, signInId: true, createdAt: true, signIn: { select: { userAgent: true } } },
      orderBy: { createdAt: "asc" },
    });
    return rows.map(({ signIn, ...row }) => ({ ...row, ...signIn }));
  });
}

/** Takes the place of any that this sign-in had. */
export function subscribe(ctx: AccountContext, address: PushAddress): Promise<void> {
  const { userId, signInId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db, services, now }) => {
    await lockAccount(db, userId);
    await db.pushSubscription.deleteMany({ where: { OR: [{ signInId }, { signIn: { NOT: stillValid(now) } }] } });
    if ((await db.pushSubscription.count()) >= LIMITS.pushSubscriptions) {
      throw new Refusal("refused", `${LIMITS.pushSubscriptions} devices have notifications. Turn one off first.`);
    }
    const sealed = ADDRESS_SEAL.close(services, signInId, address);
    await db.pushSubscription.create({ data: { userId, signInId, sealed, createdAt: now } });
  });
}

export const subscriptionChoice = z.object({ subscriptionId: id });
export type SubscriptionChoice = z.output<typeof subscriptionChoice>;

export function unsubscribe(ctx: AccountContext, { subscriptionId }: SubscriptionChoice): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db }) => {
    const { count } = await db.pushSubscription.deleteMany({ where: { id: subscriptionId } });
    if (count === 0) throw new Refusal("not_found", "That device has no notifications.");
  });
}
