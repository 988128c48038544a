/** Turns a text into pastes that a program takes as one message, and recognises that text on the screen. */
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { normalized } from "@handback/protocol/wording";
import type { Obstacle, TerminalRules } from "./contract.ts";

/** Put before a text that a CLI would run as a command, or read as a file's name. */
export const MESSAGE_PREFIX = "Message: ";

/** A paste this short passes for typed text. */
const SHORT_PASTE = /[^\n]{1,300}\n?|\n/gu;

/** For a session that is in the middle of a turn. With a minute's wait for the user, it fits in one tool call. */
export const TURN_MILLISECONDS = 30_000;

export const OBSTACLE_WORDS: Record<Obstacle, string> = {
  permission: "It is at a permission prompt, which only the user answers.",
  trust: "It asks whether to trust the folder, which only the user answers.",
  dialog: "A dialog is open in it, which only the user answers.",
  half_typed: "Someone has begun to type in it, and their text would be sent too.",
  working: "It is working. Try again when it is idle.",
  not_ready: "It is not ready for a message.",
  unconfirmed: "The text was pasted, but its input box did not show that it was taken. Read its output.",
  pasted: "A dialog opened while the text was being pasted.",
  ended: "Its process has ended.",
};

export function notSent(obstacle: Obstacle): Refusal {
  return new Refusal("conflict", `The message was not sent. ${OBSTACLE_WORDS[obstacle]}`);
}

/** The text as it will be typed. Refuses one that cannot be. */
export function checkMessage(text: string): string {
  if (text.length > LIMITS.document) {
    throw new Refusal("invalid_input", `A message may have ${LIMITS.document} characters at most.`);
  }
  const message = text.replaceAll("\r\n", "\n");
  if (/(?![\n\t])\p{Control}/u.test(message)) {
    throw new Refusal("invalid_input", "A message cannot have control characters, other than line ends and tabs.");
  }
  if (!message.trim()) throw new Refusal("invalid_input", "A message cannot be blank.");
  return message.trim();
}

/** Compiles one of a program's patterns. A missing pattern matches nothing. */
export function compile(pattern: string = "(?!)"): RegExp {
  return new RegExp(pattern, "iu");
}

export function asMessage(text: string, { commandPattern, openWordPattern }: TerminalRules): string {
  const message = checkMessage(text);
  const prefix = compile(commandPattern).test(message) ? MESSAGE_PREFIX : "";
  const lastWord = message.split(/\s/).at(-1) ?? "";
  return `${prefix}${message}${compile(openWordPattern).test(lastWord) ? " " : ""}`;
}

export function asPastes(message: string, { needsShortPastes }: TerminalRules): string {
  const pieces = needsShortPastes ? (message.match(SHORT_PASTE) ?? []) : [message];
  return pieces.map((piece) => `\x1b[200~${piece}\x1b[201~`).join("");
}

/** What survives wrapping, indenting and a box's own marks. */
export function lettersOf(text: string): string {
  return normalized(text, "NFC").replace(/[^\p{Letter}\p{Number}]/gu, "");
}

/** Whether an input box shows this message, or its end, and nothing else. */
export function showsMessage(box: string, message: string, { placeholderPattern }: TerminalRules): boolean {
  const letters = lettersOf(message);
  const parts = box.split(compile(placeholderPattern)).map(lettersOf);
  const end = parts.at(-1) ?? "";
  if (parts.length > 1) return letters.includes(parts[0] ?? "") && letters.endsWith(end);
  return end === "" ? letters === "" : letters.endsWith(end);
}
