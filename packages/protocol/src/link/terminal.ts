/** The payloads of a terminal's channel: one byte for the kind, then 32-bit numbers, then bytes. */

export type TerminalMessage =
  /** To the viewer: forget everything and take this size. The screen follows as output. */
  | { type: "reset"; columns: number; rows: number }
  /** To the viewer: UTF-8, which may end inside a character. At most `OUTPUT_CHUNK_BYTES`. */
  | { type: "output"; bytes: Uint8Array }
  /** From the viewer: it has drawn this many more bytes of output. */
  | { type: "drawn"; amount: number }
  /** From any viewer: the size that it would like while nobody types. No columns take that wish back. */
  | { type: "fit"; columns: number; rows: number }
  /** From any viewer: scroll a full-screen agent's history by this many steps of a wheel. Negative steps go back. */
  | { type: "scroll"; steps: number }
  /**
   * From the viewer, after `open_input` and before all else. Without it the cloud could hold that order back until the
   * start of a line had been dropped, and so have only the rest typed.
   */
  | { type: "begin_input" }
  /** From the viewer, after `open_input`: keystrokes. At most `INPUT_CHUNK_BYTES`. */
  | { type: "input"; bytes: Uint8Array }
  /** From the viewer, after `open_input`: the size that it wants. Every viewer then gets a reset. */
  | { type: "resize"; columns: number; rows: number }
  /** From the viewer, after `open_input`: a text to submit if the program would take it. At most `INPUT_CHUNK_BYTES`. */
  | { type: "message"; text: string }
  /** To the viewer, for each message that input was open for: why it was not submitted, or nothing if it was. */
  | { type: "answer"; text: string }
  /** To the viewer: its input is not open, or no longer. What it sent meanwhile was dropped. */
  | { type: "input_closed" };

export const INPUT_CHUNK_BYTES = 64 * 1024;
export const INPUT_IDLE_MILLISECONDS = 15 * 60_000;

export const OUTPUT_CHUNK_BYTES = 256 * 1024;

/** A viewer this far behind gets no more output; once it has caught up, it gets a reset and the screen. */
export const UNDRAWN_BYTES = 4 * 1024 * 1024;

/** Well under the `OUTPUT_CHUNK_BYTES` within which a viewer counts as caught up. */
const UNTOLD_BYTES = 32 * 1024;

/** Gives the function for a viewer to call with each amount that it has drawn. A key's echo is not worth a frame. */
export function countDrawn(send: (payload: Uint8Array) => void): (amount: number) => void {
  let untold = 0;
  return (amount) => {
    untold += amount;
    if (untold < UNTOLD_BYTES) return;
    send(encodeTerminal({ type: "drawn", amount: untold }));
    untold = 0;
  };
}

const KINDS = [
  "reset",
  "output",
  "drawn",
  "input",
  "resize",
  "input_closed",
  "message",
  "answer",
  "begin_input",
  "fit",
  "scroll",
] as const;

function pack(type: TerminalMessage["type"], numbers: number[], bytes: Uint8Array = new Uint8Array()): Uint8Array {
  const payload = new Uint8Array(1 + 4 * numbers.length + bytes.length);
  const view = new DataView(payload.buffer);
  view.setUint8(0, KINDS.indexOf(type));
  for (const [index, number] of numbers.entries()) view.setUint32(1 + 4 * index, number);
  payload.set(bytes, 1 + 4 * numbers.length);
  return payload;
}

export function encodeTerminal(message: TerminalMessage): Uint8Array {
  switch (message.type) {
    case "reset":
    case "resize":
    case "fit":
      return pack(message.type, [message.columns, message.rows]);
    case "output":
    case "input":
      return pack(message.type, [], message.bytes);
    case "message":
    case "answer":
      return pack(message.type, [], new TextEncoder().encode(message.text));
    case "begin_input":
    case "input_closed":
      return pack(message.type, []);
    case "drawn":
      return pack("drawn", [message.amount]);
    case "scroll":
      return pack("scroll", [message.steps]);
  }
}

/** Null for a payload that is none of them. */
export function decodeTerminal(payload: Uint8Array): TerminalMessage | null {
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const type = KINDS[payload[0] ?? -1];
  if (type === "input_closed" || type === "begin_input") return { type };
  if (type === "message" || type === "answer") return { type, text: new TextDecoder().decode(payload.subarray(1)) };
  if (type === "output" || type === "input") return { type, bytes: payload.subarray(1) };
  if ((type === "reset" || type === "resize" || type === "fit") && payload.length === 9)
    return { type, columns: view.getUint32(1), rows: view.getUint32(5) };
  if (type === "drawn" && payload.length === 5) return { type, amount: view.getUint32(1) };
  if (type === "scroll" && payload.length === 5) return { type, steps: view.getInt32(1) };
  return null;
}
