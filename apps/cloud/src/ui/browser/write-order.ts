/** Writes and signs an order, from what the page shows. */
import {
  ACTIONS,
  isViewing,
  ORDER_VERSION,
  opensChannel,
  TOUCHED_MILLISECONDS,
} from "@handback/protocol/commands/actions";
import type { Action, Order, OrderProofs } from "@handback/protocol/commands/order";
import { orderDigest } from "@handback/protocol/commands/signed-text";
import { type EphemeralKey, makeEphemeralKey } from "@handback/protocol/link/key-agreement";
import { ensureKey, findViewingKey, keepViewingKey, makeKey, signOrder } from "./browser-key.ts";
import { cloudTime } from "./cloud-clock.ts";
import { touchPasskey } from "./touch-passkey.ts";

export interface WrittenOrder {
  id: string;
  computerId: string;
  expiresAt: number;
  signed: { order: string } & OrderProofs;
  /** For one that opens a channel. Only its public half leaves the page. */
  channelKey?: EphemeralKey | undefined;
}

async function write(userId: string, fields: Omit<Order, "id" | "expiresAt">, lifetime: number): Promise<WrittenOrder> {
  const id = crypto.randomUUID();
  const expiresAt = Math.round(cloudTime()) + lifetime;
  const channelKey = opensChannel(fields.action) ? await makeEphemeralKey() : undefined;
  const order = JSON.stringify({
    version: ORDER_VERSION,
    id,
    expiresAt,
    ...fields,
    channelKey: channelKey?.publicKey,
  } satisfies Order);
  const browser = await signOrder(await ensureKey(userId), order);
  return { id, computerId: fields.computerId, expiresAt, channelKey, signed: { order, browser } };
}

/** It asks the user for nothing. One that only views also draws on the latest touch. */
export async function writeOrder(userId: string, computerId: string, action: Action): Promise<WrittenOrder> {
  const written = await write(userId, { computerId, action }, ACTIONS[action.type].lifetime.milliseconds);
  const viewingKey = isViewing(action) ? await findViewingKey(userId, computerId) : undefined;
  const viewing = viewingKey && (await signOrder(viewingKey, written.signed.order));
  return { ...written, signed: { ...written.signed, viewing } };
}

/** Asks for a touch of one of those passkeys, over this order and no other. */
export async function writeTouchedOrder(
  userId: string,
  computerId: string,
  action: Action,
  credentialIds: string[],
): Promise<WrittenOrder> {
  const viewingKey = await makeKey();
  const lifetime = Math.max(ACTIONS[action.type].lifetime.milliseconds, TOUCHED_MILLISECONDS);
  const written = await write(userId, { computerId, action, viewingKey: viewingKey.publicKey }, lifetime);
  const passkey = await touchPasskey(await orderDigest(written.signed.order), credentialIds);
  await keepViewingKey(userId, computerId, viewingKey);
  return { ...written, signed: { ...written.signed, passkey } };
}
