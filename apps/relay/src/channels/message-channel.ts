/** Takes one message from a browser over a sealed channel, and says what became of it. */
import { decodeMessage, encodeMessage } from "@handback/protocol/link/message";
import { messageOf } from "../printable.ts";
import type { Channel } from "./channels.ts";

/** The browser sends at once. A server that held the message back could have it typed into a later turn. */
const ARRIVAL_MILLISECONDS = 30_000;

/** `submit` throws the reason why the message was not submitted. */
export function takeMessage(channel: Channel, submit: (text: string) => Promise<void>): void {
  const deadline = setTimeout(() => channel.close(), ARRIVAL_MILLISECONDS).unref();

  async function take(bytes: Uint8Array): Promise<null> {
    const payload = decodeMessage(bytes);
    await submit(payload.type === "message" ? payload.text : "");
    return null;
  }

  channel.onPayload = async (bytes): Promise<void> => {
    channel.onPayload = undefined;
    clearTimeout(deadline);
    channel.send(encodeMessage({ type: "answer", problem: await take(bytes).catch(messageOf) }));
    channel.close();
  };
  channel.send(encodeMessage({ type: "ready" }));
}
