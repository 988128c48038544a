/** Takes an item out of one person's Inbox, and changes nothing else. */

import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, readWorkspace } from "../context.ts";
import { endBurst } from "./alerts.ts";
import { getInbox } from "./get-inbox.ts";
import { addMarks, forgetOldMarks } from "./marks.ts";

export const dismissal = z.object({ key: text(LIMITS.name), dismissed: z.boolean() });

export function setDismissed(ctx: Context, { key, dismissed }: z.output<typeof dismissal>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return readWorkspace(ctx, async (tx) => {
    const inbox = await getInbox(tx);
    const present = [...inbox.items, ...inbox.dismissed];
    const item = present.find((one) => one.key === key);
    if (!item) throw new Refusal("not_found", "That is no longer in your Inbox.");
    if (item.kind === "request") throw new Refusal("refused", "A request leaves once it is allowed or denied.");
    if (dismissed) await addMarks(tx, "dismissed", [key]);
    else await tx.db.inboxMark.deleteMany({ where: { kind: "dismissed", key } });
    if (item.kind === "assignment") await endBurst(tx, key);
    await forgetOldMarks(tx, present);
    tx.emit({ kind: "dismissal", userId });
  });
}
