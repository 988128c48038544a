/**
 * A channel carries bytes between one browser and one relay. The cloud reads only the channel's id: the rest is sealed.
 * On both WebSockets a binary frame is that id, as 36 ASCII characters, then the payload.
 */

const ID_LENGTH = 36;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function joinFrame(channel: string, payload: Uint8Array): Uint8Array<ArrayBuffer> {
  const frame = new Uint8Array(ID_LENGTH + payload.length);
  encoder.encodeInto(channel, frame.subarray(0, ID_LENGTH));
  frame.set(payload, ID_LENGTH);
  return frame;
}

export function splitFrame(frame: Uint8Array): { channel: string; payload: Uint8Array } {
  return { channel: decoder.decode(frame.subarray(0, ID_LENGTH)), payload: frame.subarray(ID_LENGTH) };
}
