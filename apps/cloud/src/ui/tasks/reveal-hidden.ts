/** Spells out characters that an agent would read but a person would not see. */
import { spellOutHidden } from "@handback/protocol/wording";

export function codePointMark(hexadecimal: string): string {
  return `‹U+${hexadecimal.toUpperCase().padStart(4, "0")}›`;
}

export function revealHidden(text: string): string {
  return spellOutHidden(text, codePointMark);
}
