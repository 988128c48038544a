/** Runs one check's line, and ends everything that it started. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CheckResult } from "@handback/protocol/checks/results";
import type { Environment } from "../agents/adapter.ts";
import { shellCommand } from "../agents/shell.ts";
import { SESSION_VARIABLE } from "../keeper/contract.ts";
import { endProcesses } from "../keeper/end-processes.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { KEPT_CHARACTERS, type Output } from "./output.ts";

/** A check that prints more than `KEPT_CHARACTERS` in this time is made to wait, so that it cannot hold up the relay. */
const FLUSH_MILLISECONDS = 100;
/** A process that could not be found, or could not be ended, may hold the pipes open. */
const DRAIN_MILLISECONDS = 2000;
const COMMAND_NOT_FOUND = 127;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches a colour code or a line end that is still arriving.
const UNFINISHED = /(\x1b(\[[\d;?]{0,30})?|\r)$/;

export interface LineToRun {
  line: string;
  folder: string;
  environment: Environment;
  minutes: number;
  output: Output;
  signal: AbortSignal;
}

type Ending = Pick<CheckResult, "result" | "cause" | "milliseconds">;

/** Ends what the checks of an earlier relay left running. */
export async function endLeftChecks({ runningChecks }: Pick<Paths, "runningChecks">): Promise<void> {
  for (const mark of existsSync(runningChecks) ? readdirSync(runningChecks) : []) {
    await endProcesses(mark);
    rmSync(join(runningChecks, mark), { force: true });
  }
}

/** Throws if it cannot be started, and when `signal` fires. */
export async function runLine(
  { runningChecks }: Pick<Paths, "runningChecks">,
  { line, folder, environment, minutes, output, signal }: LineToRun,
): Promise<Ending> {
  signal.throwIfAborted();
  // The mark finds its processes, and makes `handback` refuse to act as the owner for them. It opens no session's tools.
  const mark = randomUUID();
  makePrivateFolder(runningChecks);
  writeFileSync(join(runningChecks, mark), "");
  const { program, args } = shellCommand(environment, line);
  const began = performance.now();
  const child = spawn(program, args, {
    cwd: folder,
    env: { ...environment, PWD: folder, TERM: "dumb", [SESSION_VARIABLE]: mark },
    stdio: ["ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const streams = [child.stdout, child.stderr];
  let pending = "";
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      pending += text;
      if (pending.length > KEPT_CHARACTERS) stream.pause();
    });
  }
  const flushing = setInterval(() => {
    const end = UNFINISHED.exec(pending)?.index ?? pending.length;
    if (end > 0) output.add(pending.slice(0, end));
    pending = pending.slice(end);
    for (const stream of streams) stream.resume();
  }, FLUSH_MILLISECONDS);
  const endWithRelay = (): void => {
    if (child.pid && child.exitCode === null && child.signalCode === null) {
      process.kill(process.platform === "win32" ? child.pid : -child.pid, "SIGKILL");
    }
  };
  process.once("exit", endWithRelay);
  const timeout = AbortSignal.timeout(Math.ceil(minutes * 60_000));
  const took = (): number => Math.round(performance.now() - began);
  let note: string | undefined;
  try {
    const [code, killer] = await once(child, "exit", { signal: AbortSignal.any([signal, timeout]) });
    if (code !== 0) note = killer ? `It was ended by ${killer}.` : `It exited with code ${code}.`;
    if (code === COMMAND_NOT_FOUND) return { result: "failed", cause: "unstarted", milliseconds: took() };
    return { result: code === 0 ? "passed" : "failed", milliseconds: took() };
  } catch (error) {
    if (signal.aborted || !timeout.aborted) throw error;
    note = `It was ended because it ran for longer than check-timeout, which is ${minutes} min.`;
    return { result: "failed", cause: "timeout", milliseconds: took() };
  } finally {
    await endProcesses(mark, child.pid).catch(() => child.kill("SIGKILL"));
    await Promise.race([closed, sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
    process.off("exit", endWithRelay);
    clearInterval(flushing);
    for (const stream of streams) stream.destroy();
    output.add(pending);
    if (note) output.note(note);
    rmSync(join(runningChecks, mark), { force: true });
  }
}
