/** Which kinds of Inbox item a person is notified of, on all their devices. */
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { INBOX_KINDS, type InboxKind } from "../inbox/items.ts";
import { getQuietHours, quietTest } from "./quiet-hours.ts";
import { listSubscriptions } from "./subscriptions.ts";

export function listWantedKinds(ctx: AccountContext): Promise<InboxKind[]> {
  return readAccount(ctx, async ({ db, actor }) => {
    const user = await db.user.findUniqueOrThrow({ where: { id: actor.userId }, select: { mutedKinds: true } });
    return INBOX_KINDS.filter((kind) => !user.mutedKinds.includes(kind));
  });
}

export const preference = z.object({ kind: z.enum(INBOX_KINDS), wanted: z.boolean() });

export function setPreference(ctx: AccountContext, { kind, wanted }: z.output<typeof preference>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db }) => {
    await db.execute`UPDATE users SET muted_kinds = array_remove(muted_kinds, ${kind}) WHERE id = ${userId}::uuid`;
    if (!wanted) await db.user.update({ where: { id: userId }, data: { mutedKinds: { push: kind } } });
  });
}

/** Whether a request that came now would be pushed at once. */
export function isNotifiedOfRequests(ctx: AccountContext): Promise<boolean> {
  return readAccount(ctx, async (tx) => {
    if ((await listSubscriptions(tx)).length === 0 || quietTest(await getQuietHours(tx))(tx.now)) return false;
    return (await listWantedKinds(tx)).includes("request");
  });
}
