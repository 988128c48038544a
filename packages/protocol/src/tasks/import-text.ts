/** What the page and the command share about an import: the checks of a file before it is sent, and the words after. */

import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import { count, formatSize, listSome } from "../wording.ts";
import type { ImportResult, UndoResult } from "./import.ts";

/** For the rest of the message that carries the text. */
const ENVELOPE_BYTES = 4096;

const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

export function checkImportSize(name: string, bytes: number): void {
  if (bytes <= LIMITS.importBytes) return;
  const limit = formatSize(LIMITS.importBytes);
  throw new Refusal(
    "invalid_input",
    `An import takes up to ${limit}, and there is more in ${name}. Import it in parts.`,
  );
}

function notUtf8(name: string, sign = ""): Refusal {
  const mend = "Save it as UTF-8 (from a spreadsheet, as CSV UTF-8), and import that.";
  return new Refusal("invalid_input", `${name} is not UTF-8 text${sign}. ${mend}`);
}

export function checkImportText(name: string, text: string): void {
  checkImportSize(name, bytesIn(text));
  if (/[\0\p{Surrogate}]/u.test(text)) throw notUtf8(name, ": it has a NUL or half of a character");
  // Each quote, tab and line end takes two bytes on the way.
  if (bytesIn(JSON.stringify(text)) > LIMITS.messageBytes - ENVELOPE_BYTES) {
    throw new Refusal("invalid_input", `There is too much in ${name} to send at once. Import it in parts.`);
  }
}

export function decodeImport(name: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw notUtf8(name);
  }
}

export function describeUndo({ deleted, kept }: UndoResult): string {
  const rest = kept.length > 0 ? ` Kept what has been worked on since: ${listSome(kept)}.` : "";
  return `Removed ${count(deleted, "imported task")}.${rest}`;
}

/** A sentence about the items that are tasks already, if any are. */
export function describePresent({ tasks }: ImportResult): string[] {
  const keys = tasks.flatMap(({ key, isNew }) => (key && !isNew ? key : []));
  return keys.length > 0 ? [`Already here, and left unchanged: ${listSome(keys)}.`] : [];
}
