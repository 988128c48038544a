/** Sends a session one message, over a sealed channel of its own. */
import {
  decodeMessage,
  MESSAGE_TOO_LARGE,
  PARTS_AHEAD,
  type SentMessage,
  splitMessage,
  WHOLE_MESSAGE_BYTES,
} from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import type { WrittenOrder } from "../browser/write-order.ts";
import type { LiveConnection } from "../live/connection.ts";

const UNCONFIRMED = "The connection dropped before the computer answered. Send it again: it will not arrive twice.";

/**
 * Resolves once the computer has the message on its disk. After a failure, send it again with the same id. `lost` says that
 * the page's connection has ended, and `onProgress` hears which share has arrived, from 0 to 1.
 */
export function sendMessage(
  connection: LiveConnection,
  order: WrittenOrder,
  message: SentMessage,
  lost: AbortSignal,
  onProgress?: (share: number) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Refusal("unavailable", UNCONFIRMED));
    if (lost.aborted) return giveUp();
    const parts = splitMessage(message);
    const total = parts.length;
    if (parts.reduce((sum, { length }) => sum + length, 0) > WHOLE_MESSAGE_BYTES) {
      return reject(new Refusal("invalid_input", MESSAGE_TOO_LARGE));
    }
    let arrived = 0;
    lost.addEventListener("abort", giveUp);
    const channel = connection.openChannel(order, {
      onPayload(bytes): void {
        const payload = decodeMessage(bytes);
        if (payload.type === "more") onProgress?.(++arrived / total);
        if (payload.type !== "answer") {
          for (const part of parts.splice(0, payload.type === "ready" ? PARTS_AHEAD : 1)) channel.send(part);
        } else if (payload.problem === null) resolve();
        else reject(new Refusal("conflict", payload.problem));
      },
      onClose(refusal): void {
        const wantsProof = refusal?.needs === "code" || refusal?.needs === "passkey";
        reject(new Refusal(wantsProof ? "needs_code" : "refused", refusal?.message ?? UNCONFIRMED));
      },
    });
  });
}
