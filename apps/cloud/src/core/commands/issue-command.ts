import type { Command } from "@handback/db/generated/client";
import { opensChannel, summarize } from "@handback/protocol/commands/actions";
import type {
  Action,
  Order,
  OrderProofs,
  RequestedAction,
  Sender,
  SignedCommand,
} from "@handback/protocol/commands/order";
import { signCommand } from "@handback/protocol/commands/signatures";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { type Actor, isAgent } from "../actor.ts";
import type { AccountWork } from "../context.ts";

export interface WrittenOrder {
  order: Order;
  /** Exactly what the sender wrote, and their browser signed. */
  text: string;
  proofs?: OrderProofs;
}

/** Room for the message around a command. */
const ENVELOPE_BYTES = 1024;
/** Prisma's code. */
const DUPLICATE_KEY = "P2002";

type LookupColumns = Pick<Command, "type" | "summary" | "taskId" | "sessionId" | "questionId">;

/** `taskId` is set for launches only. */
export function lookupColumns(action: Action | RequestedAction): LookupColumns {
  return {
    type: action.type,
    summary: summarize(action),
    taskId: ("task" in action && action.task?.id) || null,
    sessionId: "sessionId" in action ? action.sessionId : null,
    questionId: "questionId" in action ? action.questionId : null,
  };
}

function senderOf(actor: Actor, proofs: OrderProofs | undefined): Sender {
  if (isAgent(actor)) return { kind: "agent", name: actor.name };
  const authenticator = (actor.kind === "person" && actor.factor?.authenticator) || undefined;
  return { kind: "person", name: actor.name, ...proofs, authenticator };
}

async function findGateway({ services, actor }: AccountWork, computerId: string): Promise<string | null | undefined> {
  const computer = await services.database.asPerson(actor.userId, (db) =>
    db.computer.findUnique({ where: { id: computerId }, select: { gatewayId: true } }),
  );
  return computer?.gatewayId;
}

/**
 * A computer that was offline is looked up again now: one that connects later than this finds the command by itself.
 * One that changed gateways during the transaction gets it from the sweep.
 */
async function queueDelivery(tx: AccountWork, { id, computerId }: Order, seen: string | null): Promise<void> {
  const gatewayId = seen ?? (await findGateway(tx, computerId));
  if (gatewayId) await tx.services.queue.add(gatewayId, { commandId: id });
}

/**
 * Signs an order in the actor's name and stores it with whatever else the transaction changes. This is the only place
 * that signs one. The caller has checked that the actor may send it, and may have seen which gateway holds the computer.
 */
export async function issueCommand(
  tx: AccountWork,
  { order, text, proofs }: WrittenOrder,
  gatewayId: string | null = null,
): Promise<SignedCommand> {
  const { actor, services } = tx;
  const { action } = order;
  const sender = senderOf(actor, proofs);
  const signed = signCommand(services.keys.signing, { order: text, sender });
  if (Buffer.byteLength(JSON.stringify(signed)) > LIMITS.messageBytes - ENVELOPE_BYTES) {
    throw new Refusal("invalid_input", "That is too much text to send to a computer. Shorten it.");
  }
  const data = {
    ...signed,
    id: order.id,
    userId: actor.userId,
    computerId: order.computerId,
    sentBy: actor.name,
    ...lookupColumns(action),
    createdAt: tx.now,
    expiresAt: new Date(order.expiresAt),
  };
  // Prisma compiles a `createMany` anew each time, which costs more than the insert.
  await tx.db.command.create({ data, select: { id: true } }).catch((error: { code?: string }) => {
    if (error.code !== DUPLICATE_KEY) throw error;
    throw new Refusal("conflict", "That order's id is in use. Send it again with a new one.");
  });
  if (!opensChannel(action))
    tx.emit({ kind: "command", userId: actor.userId, taskId: data.taskId, sessionId: data.sessionId });
  tx.afterCommit(() => {
    queueDelivery(tx, order, gatewayId).catch((error) =>
      services.log.warn({ err: error }, "left a command to the sweep"),
    );
  });
  return signed;
}
