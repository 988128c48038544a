/** What every command needs: the home, ways to print, and the guard for commands that count as the owner. */
import { resolveHome } from "@handback/protocol/home";
import { Refusal } from "@handback/protocol/refusal";
import { programLine } from "../installation.ts";
import { SESSION_VARIABLE } from "../keeper/contract.ts";
import { printable, printableLine, revealed } from "../printable.ts";
import { type Paths, relayPaths } from "../store/paths.ts";

export const paths: Paths = relayPaths(resolveHome(process.env));

export interface JsonOption {
  json?: boolean;
}

/** A line that runs this program with these words when pasted. */
export function commandLine(words: string): string {
  return `${programLine(paths.home)} ${words}`;
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function asJson(data: unknown, indent?: number): string {
  // JSON escapes only the first block of control characters, and none of the marks that reverse what follows.
  const escaped = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(data, null, indent).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped);
}

/** Prints the data with `--json`, else the text. */
export function show({ json }: JsonOption, data: unknown, text: string): void {
  process.stdout.write(`${json ? asJson(data, 2) : printable(text)}\n`);
}

/** Anything but a yes is a no. */
export async function askYesOrNo(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

export function quote(text: string): string {
  return revealed(text).replace(/^/gm, "  | ");
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(printableLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  return lines.map((line) => line.trimEnd()).join("\n");
}

/** Keeps an agent from acting as its owner by accident. */
export function requireOwner(): void {
  if (!process.env[SESSION_VARIABLE]) return;
  throw new Refusal(
    "refused",
    "This command acts as the computer's owner, so it does not run inside a session that Handback launched. " +
      "The owner can run it in a terminal of their own.",
  );
}

/** Finds the item that the user named by the start of its id. `listing` is the command that lists the choices. */
export function pick<Item extends { id: string }>(items: Item[], typed: string, noun: string, listing: string): Item {
  const start = typed.trim().toLowerCase();
  const [found, other] = items.filter(({ id }) => start !== "" && id.startsWith(start));
  const mend = `To list them: ${commandLine(listing)}`;
  if (!found) throw new Refusal("not_found", `There is no ${noun} "${typed}". ${mend}`);
  if (other) throw new Refusal("invalid_input", `More than one ${noun} starts with "${typed}". ${mend}`);
  return found;
}
