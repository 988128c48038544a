/** What both kinds of socket do alike. */
import { isRefusal, type RefusalCode } from "@handback/protocol/refusal";
import type { WebSocket } from "ws";
import { explainFault } from "../core/outage.ts";
import type { Services } from "../core/services.ts";

/** Viewers pace what they are sent, so only one that has stopped reading, or lies, gets this far behind. */
const UNSENT_BYTES = 32 * 1024 * 1024;

export function sendBounded(socket: WebSocket, data: string | Uint8Array): void {
  if (socket.bufferedAmount > UNSENT_BYTES) socket.terminate();
  else socket.send(data);
}

/** Subscribes for as long as the socket is open, and gives the way to stop sooner. */
export async function subscribeWhileOpen(
  { bus }: Services,
  socket: WebSocket,
  topic: string,
  listener: (payload: Buffer) => void,
): Promise<() => void> {
  const unsubscribe = await bus.subscribe(topic, listener);
  if (socket.readyState === socket.CLOSED) unsubscribe();
  else socket.once("close", unsubscribe);
  return unsubscribe;
}

/** A refusal as it is; any other error goes to the log, and the other end hears only to try again. */
export function explainError(
  services: Services,
  error: unknown,
  isForAgent = false,
): { code: RefusalCode; message: string } {
  if (isRefusal(error)) return { code: error.code, message: isForAgent ? error.message : error.forPeople };
  services.log.error({ err: error }, "a socket's message failed");
  return { code: "unavailable", message: explainFault(services) };
}
