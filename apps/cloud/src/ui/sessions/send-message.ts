/** Sends a session one message, over a sealed channel of its own. */
import { decodeMessage, encodeMessage } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import type { WrittenOrder } from "../browser/write-order.ts";
import type { LiveConnection } from "../live/connection.ts";

const UNCONFIRMED =
  "The connection dropped before the computer answered. Look at the terminal before you send it again.";

/** Resolves once the agent has taken the message. `lost` says that the page's connection has ended. */
export function sendMessage(
  connection: LiveConnection,
  order: WrittenOrder,
  text: string,
  lost: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Refusal("unavailable", UNCONFIRMED));
    if (lost.aborted) return giveUp();
    lost.addEventListener("abort", giveUp);
    const channel = connection.openChannel(order, {
      onPayload(bytes): void {
        const payload = decodeMessage(bytes);
        if (payload.type === "ready") channel.send(encodeMessage({ type: "message", text }));
        if (payload.type !== "answer") return;
        if (payload.problem === null) resolve();
        else reject(new Refusal("conflict", payload.problem));
      },
      onClose(refusal): void {
        const wantsProof = refusal?.needs === "code" || refusal?.needs === "passkey";
        reject(new Refusal(wantsProof ? "needs_code" : "refused", refusal?.message ?? UNCONFIRMED));
      },
    });
  });
}
