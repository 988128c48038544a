import { ACTIONS, opensChannel } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type AccountContext, readAccount } from "../context.ts";
import type { WrittenOrder } from "./issue-command.ts";
import { awaitOutcome, placeOrder } from "./send-order.ts";
import type { CommandView } from "./view-command.ts";

/**
 * Asks a computer for a channel, and gives its answer. `listen` runs when the order is known to be the
 * actor's own and new, and before it leaves: so no first byte is missed, and nobody joins a channel that is open.
 */
export async function openChannel(
  ctx: AccountContext,
  written: WrittenOrder,
  listen: () => Promise<void>,
): Promise<CommandView> {
  requireActor(ctx.actor, "person");
  const { id, action } = written.order;
  if (!opensChannel(action)) throw new Refusal("invalid_input", "That order opens no channel.");
  await readAccount(ctx, async (tx) => {
    if (!(await placeOrder(tx, written))) throw new Refusal("conflict", "That order has been used.");
    await listen();
  });
  return awaitOutcome(ctx, id, ACTIONS[action.type].lifetime.milliseconds);
}
