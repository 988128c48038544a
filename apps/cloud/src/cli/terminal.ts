// What commands print and read. Results go to standard output, and everything else to standard error.

import { realpathSync } from "node:fs";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { posixQuoted } from "@handback/protocol/shell-word";
import which from "which";

export interface OutputOptions {
  json?: boolean;
}

export function printResult(options: OutputOptions, data: object, text: string): void {
  process.stdout.write(`${options.json ? JSON.stringify(data) : text}\n`);
}

/** A line that runs this program again when it is pasted into another terminal. */
export function commandLine(args: string, home: string): string {
  const script = realpathSync(process.argv[1] as string);
  const isOnPath = (which.sync("handback-cloud", { all: true, nothrow: true }) ?? []).some(
    (path) => !path.includes("node_modules/.bin") && realpathSync(path) === script,
  );
  const setting = process.env.HANDBACK_HOME?.trim() ? `HANDBACK_HOME=${posixQuoted(home)} ` : "";
  return `${setting}${isOnPath ? "handback-cloud" : `node ${posixQuoted(script)}`} ${args}`;
}

// Reads a password from standard input: its first line, unseen if it is typed.

export async function readPassword(label = "Password"): Promise<string> {
  const terminal = Boolean(process.stdin.isTTY);
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: nowhere, terminal });
  if (terminal) process.stderr.write(`${label}: `);
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (terminal) process.stderr.write("\n");
  const password = (value ?? "").replace(/^\uFEFF/, "");
  if (!password) throw new Error(`No ${label.toLowerCase()} was given. Put it on the first line of standard input.`);
  return password;
}
