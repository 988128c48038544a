/** File names as people read them. Git's are bytes, held here as "raw" strings of one character for each. */

import { isUtf8 } from "node:buffer";
import { spellEach, spellOutLookAlikes } from "@handback/protocol/review/look-alikes";
import { spellOutHidden } from "@handback/protocol/wording";

/** As many as fit in a sentence. */
const NAMES_SHOWN = 5;

/** A character of UTF-8 beyond ASCII, or else one byte that is part of none. */
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Reads UTF-8. Any other byte goes through `spell`, since decoding would turn them all into the same character. */
export function decode(bytes: Buffer, spell: (byte: number) => string): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(SEQUENCE, (raw) => {
    const sequence = Buffer.from(raw, "latin1");
    return isUtf8(sequence) ? sequence.toString() : [...sequence].map(spell).join("");
  });
}

/** One line, in which nothing is invisible, and which no other name gives. */
export function readablePath(raw: string): string {
  const spell = (code: string): string => `\\u{${code}}`;
  const escaped = raw.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  const text = decode(Buffer.from(escaped, "latin1"), (byte) => `\\x${byte.toString(16)}`);
  // A page draws several spaces as one, and a space at the edge of a name as none.
  const spaced = text.replace(/(?<=^|[/ ]) | (?=$|\/)/g, (space) => spellEach(space, spell));
  return spellOutLookAlikes(spellOutHidden(spaced, spell), spell, { isName: true });
}

export function someOf(rawPaths: string[]): string {
  const names = rawPaths.slice(0, NAMES_SHOWN).map(readablePath).join(", ");
  return rawPaths.length > NAMES_SHOWN ? `${names} and ${rawPaths.length - NAMES_SHOWN} more` : names;
}
