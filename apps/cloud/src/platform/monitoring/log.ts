// The server's log: lines of JSON on standard error.

import { stripVTControlCharacters } from "node:util";
import { type DestinationStream, type Logger, pino } from "pino";
import { describeError, ownWords } from "./describe-error.ts";

export type { Logger };

export function createLogger(level = "info", destination: DestinationStream = process.stderr): Logger {
  const describe = (error: unknown): object => describeError(error);
  return pino({ level, base: undefined, serializers: { err: describe, error: describe } }, destination);
}

/** Next and next-auth report on the console, with whole errors and parts of requests. This puts that through the log. */
const LEVELS = { debug: "debug", log: "info", info: "info", warn: "warn", error: "error", trace: "error" } as const;

export function sendConsoleToLog(log: Logger): void {
  for (const [method, level] of Object.entries(LEVELS)) {
    console[method as keyof typeof LEVELS] = (...parts: unknown[]): void => {
      const texts = parts.filter((part) => typeof part === "string").map(stripVTControlCharacters);
      // Next begins with a symbol of its own.
      const words = texts.find((text) => /\w/.test(text)) ?? "A library reported an error";
      log[level]({ source: "console", err: parts.find((part) => part instanceof Error) }, "%s", ownWords(words));
    };
  }
}
