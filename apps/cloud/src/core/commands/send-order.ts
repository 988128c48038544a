/** Takes an order that a browser wrote or an agent asked for, and hears what came of it. */
import { ACTIONS, opensChannel } from "@handback/protocol/commands/actions";
import {
  type Order,
  order,
  orderProofs,
  type SignedCommand,
  type StartAction,
} from "@handback/protocol/commands/order";
import { parseJsonInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount, readAccount, type Work } from "../context.ts";
import { TOPICS } from "../topics.ts";
import { waitFor } from "../wait-for.ts";
import { checkRoomToWait, checkSubject, findRecipient } from "./check-order.ts";
import { withdrawApprovals } from "./end-work.ts";
import { issueCommand, type WrittenOrder } from "./issue-command.ts";
import { type CommandWithResult, VIEWED_COLUMNS } from "./view-command.ts";

/** After this long the sender is told that it is still pending. */
const OUTCOME_WAIT_MILLISECONDS = 5000;

/** `order` is the JSON of an `Order`. */
export const sentOrder = orderProofs.extend({ order: text(LIMITS.messageBytes) });
export type SentOrder = z.output<typeof sentOrder>;

export function readOrder(sent: SentOrder): WrittenOrder {
  return { order: parseJsonInput(order, sent.order), text: sent.order, proofs: orderProofs.parse(sent) };
}

/** Orders to one computer go one at a time, so that a double click and the cap on waiting starts are both seen. */
async function takeTurn({ db, actor }: AccountWork, { computerId }: Order): Promise<void> {
  await db.execute`SELECT pg_advisory_xact_lock(hashtextextended(${actor.userId + computerId}, 0))`;
}

/** Null if an order with this id was placed before, in which case nothing more is done. */
export async function placeOrder(tx: AccountWork, written: WrittenOrder): Promise<SignedCommand | null> {
  await takeTurn(tx, written.order);
  if (await tx.db.command.findUnique({ where: { id: written.order.id }, select: { id: true } })) return null;
  const { gatewayId } = await findRecipient(tx, written.order);
  await checkSubject(tx, written.order);
  // A computer goes on taking a passkey until it is removed there too.
  const credentialId = written.proofs?.passkey?.credentialId;
  if (credentialId && !(await tx.db.passkey.findUnique({ where: { credentialId } }))) {
    throw new Refusal("refused", "That passkey is not on this account.");
  }
  if (written.order.action.type === "stop_queue" && !gatewayId) await withdrawApprovals(tx, written.order.computerId);
  return issueCommand(tx, written, gatewayId);
}

/** For a start that this same transaction wrote from the task and checked, so there is no copy to compare. */
export async function placeFreshStart(tx: Work, start: Order & { action: StartAction }): Promise<void> {
  await takeTurn(tx, start);
  const { gatewayId } = await findRecipient(tx, start);
  await checkRoomToWait(tx, start.computerId, start.action.task);
  await issueCommand(tx, { order: start, text: JSON.stringify(start) }, gatewayId);
}

export function awaitOutcome(
  ctx: AccountContext,
  id: string,
  milliseconds = OUTCOME_WAIT_MILLISECONDS,
): Promise<CommandWithResult> {
  const select = { ...VIEWED_COLUMNS, result: true };
  return waitFor(ctx.services, {
    topic: TOPICS.command(id),
    milliseconds,
    read: () => readAccount(ctx, ({ db }) => db.command.findUniqueOrThrow({ where: { id }, select })),
    isSettled: (command) => command.state !== "pending",
  });
}

export interface OrderAnswer extends CommandWithResult {
  /** It is pending for a computer that is offline, so no outcome will come soon. */
  isKept: boolean;
}

/** Sending the same order again does nothing new, and waits again for its outcome. */
export async function sendOrder(ctx: AccountContext, sent: SentOrder): Promise<OrderAnswer> {
  requireActor(ctx.actor, "person");
  const written = readOrder(sent);
  if (opensChannel(written.order.action)) {
    throw new Refusal("invalid_input", "A terminal or a diff is opened over the page's socket.");
  }
  await changeAccount(ctx, (tx) => placeOrder(tx, written));
  const { id, computerId, action } = written.order;
  const command = await awaitOutcome(ctx, id);
  if (command.state !== "pending" || !ACTIONS[action.type].lifetime.waitsOffline) return { ...command, isKept: false };
  const offline = await readAccount(ctx, ({ db }) => db.computer.count({ where: { id: computerId, gatewayId: null } }));
  return { ...command, isKept: offline > 0 };
}
