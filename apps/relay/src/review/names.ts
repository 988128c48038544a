/** File names as people read them. Git's are bytes, held here as "raw" strings of one character for each. */
import { isUtf8 } from "node:buffer";
import { spellOutHidden } from "@handback/protocol/wording";

/** As many as fit in a sentence. */
const NAMES_SHOWN = 5;

/** One line, in which nothing is invisible. */
export function readablePath(raw: string): string {
  const bytes = Buffer.from(raw, "latin1");
  const text = isUtf8(bytes)
    ? bytes.toString()
    : raw.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  return spellOutHidden(text.replaceAll("\n", "\\n").replaceAll("\t", "\\t"), (code) => `\\u{${code}}`);
}

export function someOf(rawPaths: string[]): string {
  const names = rawPaths.slice(0, NAMES_SHOWN).map(readablePath).join(", ");
  return rawPaths.length > NAMES_SHOWN ? `${names} and ${rawPaths.length - NAMES_SHOWN} more` : names;
}
