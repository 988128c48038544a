/** `handback logs`: prints the end of the log, with or without a running relay. */
import { setTimeout as sleep } from "node:timers/promises";
import { printableLine } from "../printable.ts";
import { LogReader } from "../store/log.ts";
import { type JsonOption, paths, show, warn } from "./context.ts";

export interface LogsOptions extends JsonOption {
  lines: number;
  follow?: boolean;
  keeper?: boolean;
}

const POLL_MILLISECONDS = 250;

function print(lines: string[]): void {
  // Line by line, so that an unfinished escape sequence cannot swallow the lines after it.
  if (lines.length > 0) show({}, null, lines.map(printableLine).join("\n"));
}

export async function logs(options: LogsOptions): Promise<void> {
  const file = options.keeper ? paths.keeperLog : paths.log;
  const reader = new LogReader(file);
  const all = reader.read();
  const lines = all.slice(Math.max(0, all.length - options.lines));
  if (options.json) return show(options, lines, "");
  if (all.length === 0) warn(`Nothing has been logged in ${file} yet.`);
  print(lines);
  if (!options.follow) return;
  process.stdout.once("error", () => process.exit(0));
  while (true) {
    await sleep(POLL_MILLISECONDS);
    print(reader.read());
  }
}
