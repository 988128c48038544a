// Marks a data folder as served. The mark is a named pipe held open, so it goes with its process, even after kill -9.
import { execFile } from "node:child_process";
import { closeSync, constants, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { BARE_ENVIRONMENT } from "./bare-environment.ts";
import { makeCloudFolder } from "./cloud-folder.ts";

const pipeOf = (home: string): string => join(home, "cloud", "server.lock");

export function isHomeServed(home: string): boolean {
  try {
    // Opening a pipe to write without waiting succeeds only while it has a reader.
    closeSync(openSync(pipeOf(home), constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}

/** Holds the mark until this process ends. */
export async function lockHome(home: string): Promise<void> {
  await makeCloudFolder(home);
  const pipe = pipeOf(home);
  if (!existsSync(pipe)) await promisify(execFile)("mkfifo", ["-m", "600", pipe], { env: BARE_ENVIRONMENT });
  if (isHomeServed(home)) {
    throw new Error(`Handback is already running for ${home}. Stop it first, or set another HANDBACK_HOME and PORT.`);
  }
  openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
}
