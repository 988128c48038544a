// What commands print: results on standard output, everything else on standard error.

import { realpathSync } from "node:fs";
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
