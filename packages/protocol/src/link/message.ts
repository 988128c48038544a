/**
 * A message's channel, and what pages are told of the messages that a relay keeps. The relay says that it is ready, takes
 * one message in parts, and answers once that is on its disk. Pages load this file, so it imports no zod.
 */
import { LIMITS } from "../limits.ts";

export interface MessageFile {
  name: string;
  type: string;
  bytes: Uint8Array;
}

export interface SentMessage {
  /** A UUID from the sender. The relay takes a second message with the same id as a repeat, and ignores it. */
  id: string;
  /** It may be empty if there are files. */
  text: string;
  files: MessageFile[];
}

/** What the relay sends, as JSON. */
export type MessagePayload =
  /** The browser then knows that the channel is sealed to the right computer, and sends the first parts. */
  | { type: "ready" }
  /** A part has arrived, so the browser may send another. */
  | { type: "more" }
  /** Why the message was not kept, or null if it was. */
  | { type: "answer"; problem: string | null };

/** For the text and all the files of one message, which the relay holds in memory until the last part has come. */
export const WHOLE_MESSAGE_BYTES = 3 * LIMITS.attachmentBytes;
export const MESSAGE_TOO_LARGE = `A message and its files may have ${WHOLE_MESSAGE_BYTES / 1024 ** 2} MB at most.`;
/** So many parts may be on their way at once. */
export const PARTS_AHEAD = 8;
/** Half of what a page's socket takes in one frame. */
const PART_BYTES = 128 * 1024;

export function encodeMessage(payload: MessagePayload): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(payload));
}

export function decodeMessage(payload: Uint8Array): MessagePayload {
  return JSON.parse(new TextDecoder().decode(payload));
}

/** Each part begins with a byte that is 1 in the last. The rest adds up to a line of JSON, and then the bytes of each file. */
export function splitMessage({ id, text, files }: SentMessage): Uint8Array[] {
  const described = files.map(({ name, type, bytes }) => ({ name, type, size: bytes.length }));
  const head = new TextEncoder().encode(`${JSON.stringify({ id, text, files: described })}\n`);
  const pieces = [head, ...files.map(({ bytes }) => bytes)].flatMap((bytes) =>
    Array.from({ length: Math.ceil(bytes.length / PART_BYTES) }, (_, index) =>
      bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES),
    ),
  );
  return pieces.map((piece, index) => {
    const part = new Uint8Array(1 + piece.length);
    part[0] = Number(index === pieces.length - 1);
    part.set(piece, 1);
    return part;
  });
}

/** What a message can wait for. */
export const WAIT_WORDS = {
  not_ready: "It waits until the agent is ready.",
  working: "It waits for the end of the agent's turn.",
  permission: "It waits until the permission prompt is answered.",
  trust: "It waits until you have said whether to trust the folder.",
  dialog: "It waits until the dialog in the terminal is closed.",
  half_typed: "It waits until the text in the terminal's input box is sent or cleared.",
  earlier: "It waits for an earlier message.",
  step: "The agent reads it after its present step.",
} as const;
export type MessageWait = keyof typeof WAIT_WORDS;

export const SENDER_KINDS = ["person", "agent", "handback"] as const;

export interface MessageSender {
  kind: (typeof SENDER_KINDS)[number];
  name?: string;
}

/** It reaches a page only through a sealed channel. */
export interface WaitingMessage {
  id: string;
  /** Its first `LIMITS.summary` characters. */
  text: string;
  fileNames: string[];
  from: MessageSender;
  /** Milliseconds since 1970, by the computer's clock. */
  sentAt: number;
  state: "waiting" | "read" | "undelivered";
  /** Set while it is waiting. */
  waitsFor?: MessageWait;
  /** Why it is undelivered. */
  problem?: string;
  /** Whether `withdraw_message` would work now. It also clears away an undelivered message. */
  canWithdraw: boolean;
  /** Whether `send_message_now` would work now. It interrupts the turn, or sends an undelivered message again. */
  canSendNow: boolean;
}
