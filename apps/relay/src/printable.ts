/** Makes other people's text safe to print in a terminal or a log. */

import { stripVTControlCharacters } from "node:util";
import { spellOutHidden } from "@handback/protocol/wording";

/** Control characters, and those that reverse the direction of what follows. */
const UNPRINTABLE = /(?!\n)[\p{Control}\u202A-\u202E\u2066-\u2069]/gu;

export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, " ");
}

export function printableLine(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

/** For text that someone is to approve: whatever a terminal would obey or hide is spelled out instead of dropped. */
export function revealed(text: string): string {
  return spellOutHidden(text.replaceAll("\r\n", "\n"), (code) => `\\u{${code}}`);
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
