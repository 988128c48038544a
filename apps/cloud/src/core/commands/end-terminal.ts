import { randomUUID } from "node:crypto";
import type { Session } from "@handback/db/generated/client";
import { ACTIONS } from "@handback/protocol/commands/actions";
import type { Order } from "@handback/protocol/commands/order";
import type { AccountWork } from "../context.ts";
import { issueCommand } from "./issue-command.ts";

/** Has a session's computer end its process, if it has one. A teammate's computer takes no orders from the actor. */
export async function endTerminal(tx: AccountWork, session: Session): Promise<void> {
  if (!session.live || !session.computerId || session.userId !== tx.actor.userId) return;
  const order: Order = {
    id: randomUUID(),
    computerId: session.computerId,
    expiresAt: tx.now.getTime() + ACTIONS.stop.lifetime.milliseconds,
    action: { type: "stop", sessionId: session.id, run: session.run },
  };
  await issueCommand(tx, { order, text: JSON.stringify(order) });
}
