// `npm run bench -- [NAME…] [--brief] [--json] [--no-hapi]`. docs/performance.md has the results.
import { parseArgs } from "node:util";
import { Closers } from "../../apps/cloud/src/platform/closers.ts";
import type { Bench } from "./measure.ts";
import { MEASURES } from "./measures.ts";
import { describeMachine, formatTable, judge, type Result } from "./report.ts";
import { startHandback } from "./sides/handback.ts";
import { startHapi } from "./sides/hapi.ts";

const USAGE = `Usage: npm run bench -- [${Object.keys(MEASURES).join("|")}]… [--brief] [--json] [--no-hapi]`;
/** Several times the longest measure, so that one which hangs is ended with all that it started. */
const MEASURE_MS = 300_000;

function refuse(problem: string): never {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const flag = { type: "boolean" } as const;
  try {
    return parseArgs({ options: { brief: flag, json: flag, "no-hapi": flag }, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}

const { values: options, positionals: named } = readArguments();
const unknown = named.find((name) => !Object.hasOwn(MEASURES, name));
if (unknown) refuse(`There is no measure "${unknown}".`);
if (process.platform !== "linux") refuse("The benchmark reads /proc, so it runs only on Linux.");

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => interruption.abort(new Error("The run was interrupted.")));
}
process.on("uncaughtException", (error) => interruption.abort(error));

function cutShort(): Promise<never> {
  return new Promise((_, reject) => {
    interruption.signal.addEventListener("abort", () => reject(interruption.signal.reason));
    setTimeout(() => reject(new Error(`It took more than ${MEASURE_MS / 1000} seconds.`)), MEASURE_MS).unref();
  });
}

const machine = describeMachine();
const results: Result[] = [];
const shared = new Closers();
const sides: Omit<Bench, "closers"> = {
  size: (full, brief) => (options.brief ? brief : full),
  handback: once(() => startHandback(shared)),
  hapi: once(async () => (options["no-hapi"] ? undefined : startHapi(shared))),
};

function fail(what: string, error: unknown): void {
  console.error(`${what} failed:`, error);
  process.exitCode = 1;
}

for (const [name, measure] of Object.entries(MEASURES)) {
  if (interruption.signal.aborted) break;
  if (named.length > 0 && !named.includes(name)) continue;
  console.error(`Measuring ${name}…`);
  const closers = new Closers();
  try {
    const figures = await Promise.race([measure({ ...sides, closers }), cutShort()]);
    if (figures.length === 0 || !figures.every(({ handback }) => Number.isFinite(handback))) {
      throw new Error(`A figure is missing: ${JSON.stringify(figures)}`);
    }
    results.push(...figures.map((figure) => judge(name, figure)));
  } catch (error) {
    fail(`The measure ${name}`, error);
  }
  await closers.close().catch((error) => fail(`Tidying up after ${name}`, error));
}
await shared.close().catch((error) => fail("Tidying up", error));

const report = options.json ? JSON.stringify({ machine, results }, null, 2) : formatTable(machine, results);
process.stdout.write(`${report}\n`, () => process.exit());
