/** The little that the keeper needs to know of escape sequences beyond what the screen does with them. */
import type { ProgramStatus } from "./contract.ts";

const ESC = "\x1b";
const BEL = "\x07";
const BODY = `[^${BEL}${ESC}]*`;
const END = `(?:${BEL}|${ESC}\\\\)`;

/** Longer than any query. A sequence that goes on past it, such as an image, is passed on in pieces. */
const LONGEST_HELD = 4096;

const UNFINISHED = new RegExp(`${ESC}(?:\\[[0-?]*[ -/]*|[\\]P_]${BODY}${ESC}?|[ -/]*)$`);

const QUERIES = new RegExp(
  [
    // Device attributes, status and cursor reports, modes, version, target protocols, window sizes.
    `\\[(?:[>=]?\\d*c|\\??[\\d;]+n|\\??\\d+\\$p|>\\d*q|\\?u|\\?\\d+m|(?:1[13-689]|2[01])(?:;\\d+)?t)`,
    // Settings and capabilities.
    `P[$+]q${BODY}${END}`,
    // Program status, and questions about colours or the clipboard.
    `\\](?:7501;${BODY}|${BODY};\\?)${END}`,
    // Support for images.
    `_G(?=${BODY}a=q)${BODY}${END}`,
  ]
    .map((pattern) => ESC + pattern)
    .join("|"),
  "g",
);

/** Splits off an escape sequence that the output ends in the middle of. */
export function splitUnfinished(output: string): [whole: string, unfinished: string] {
  const unfinished = UNFINISHED.exec(output.slice(-LONGEST_HELD))?.[0] ?? "";
  return [output.slice(0, output.length - unfinished.length), unfinished];
}

/** The keeper's screen answers queries. If viewers saw them, each viewer's terminal would answer again. */
export function withoutQueries(output: string): string {
  return output.replace(QUERIES, "");
}

/** Reads the body of an OSC 7501 sequence. */
export function parseStatus(record: string): ProgramStatus | undefined {
  const fields = new Map(record.split(":").map((field) => field.split("=", 2) as [string, string | undefined]));
  const state = fields.get("state");
  // A record with an id is about one part of the program, such as a subagent.
  return state && !fields.has("id") ? { state, kind: fields.get("kind") } : undefined;
}
