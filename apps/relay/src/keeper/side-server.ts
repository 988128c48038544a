/** Starts the server that a program's screen will connect to. It has no terminal, and ends with the rest of its session. */
import { spawn } from "node:child_process";
import { lstatSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { SideServer } from "./contract.ts";

/** It takes a tenth of a second on a computer that is not busy. */
const START_MILLISECONDS = 30_000;
const POLL_MILLISECONDS = 15;

/** False if it did not come to listen, and has been told to end. Otherwise `onExit` is called when it ends. */
export async function startSideServer(
  program: string,
  { args, link }: SideServer,
  place: { cwd: string; env: Record<string, string> },
  onExit: () => void,
): Promise<boolean> {
  // What it prints may quote the conversation. The program prints the same faults when it starts without a server.
  const server = spawn(program, args, { ...place, detached: true, stdio: "ignore" });
  let hasEnded = false;
  for (const event of ["error", "exit"]) {
    server.on(event, () => {
      hasEnded = true;
    });
  }
  const deadline = performance.now() + START_MILLISECONDS;
  while (!hasEnded && performance.now() < deadline) {
    const found = lstatSync(link, { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) {
      server.once("exit", onExit);
      return true;
    }
    if (found) break;
    await sleep(POLL_MILLISECONDS);
  }
  server.kill();
  rmSync(link, { force: true });
  return false;
}
