/** The payloads of a message's channel, as JSON. The relay says that it is ready, takes one message, and answers it. */

export type MessagePayload =
  /** To the browser, which then knows that the channel is sealed to the right computer. */
  | { type: "ready" }
  | { type: "message"; text: string }
  /** To the browser: why the message was not submitted, or null if it was. */
  | { type: "answer"; problem: string | null };

export function encodeMessage(payload: MessagePayload): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(payload));
}

export function decodeMessage(payload: Uint8Array): MessagePayload {
  return JSON.parse(new TextDecoder().decode(payload));
}
