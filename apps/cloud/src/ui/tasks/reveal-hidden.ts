/** Spells out characters that an agent would read but a person would not see. */
import { spellOutHidden } from "@handback/protocol/wording";

export function revealHidden(text: string): string {
  return spellOutHidden(text, (code) => `‹U+${code.toUpperCase().padStart(4, "0")}›`);
}
