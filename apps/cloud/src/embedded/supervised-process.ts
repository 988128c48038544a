// Runs a private service so that it cannot outlive this process, however this process ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BARE_ENVIRONMENT } from "../platform/home/bare-environment.ts";

/** Long enough for Postgres to replay its log on a slow disk. */
const START_TIMEOUT_MS = 120_000;
const START_POLL_MS = 25;
/** Keeps a service that cannot come back from spinning. */
const RESTART_PAUSE_MS = 1_000;

export interface SystemUser {
  uid: number;
  gid: number;
}

export interface ServiceLaunch {
  program: string;
  args: string[];
  /** Given on standard input, where other users cannot read it as they can arguments. */
  input?: string;
  user?: SystemUser;
  logFile: string;
  stopSignal: "INT" | "TERM";
  isReady(pid: number): Promise<boolean>;
}

export interface SupervisedProcess {
  stop(): Promise<void>;
}

interface Run extends SupervisedProcess {
  ended: Promise<void>;
}

/** Resolves once the service is ready, or fails with its last words, and all that was logged as the cause. Should it end later, it is started again. */
export async function startSupervised(launch: ServiceLaunch): Promise<SupervisedProcess> {
  let run = await runOnce(launch);
  let stopping = false;
  async function keepRunning(): Promise<void> {
    await run.ended;
    while (!stopping) {
      await sleep(RESTART_PAUSE_MS);
      // Why a restart failed is in the service's own log.
      if (!stopping) run = await runOnce(launch).catch(() => run);
      await (stopping ? run.stop() : run.ended);
    }
  }
  const kept = keepRunning();
  return {
    async stop() {
      stopping = true;
      await run.stop();
      await kept;
    },
  };
}

async function runOnce(launch: ServiceLaunch): Promise<Run> {
  const log = openSync(launch.logFile, "a", 0o600);
  const logStart = fstatSync(log).size;
  // In its own process group it misses the terminal's Ctrl-C, so the server can close first.
  const child = spawn(launch.program, launch.args, {
    ...launch.user,
    cwd: "/",
    env: BARE_ENVIRONMENT,
    detached: true,
    stdio: ["pipe", log, log],
  });
  closeSync(log);
  await once(child, "spawn");
  child.stdin?.on("error", () => {}).end(launch.input);

  // The kernel closes the watcher's input when this process dies, even by SIGKILL.
  const watcher = spawn("/bin/sh", ["-c", `read -r line; kill -s ${launch.stopSignal} ${child.pid}`], {
    cwd: "/",
    env: BARE_ENVIRONMENT,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  let running = true;
  const ended = once(child, "exit").then(() => {
    running = false;
    watcher.kill("SIGKILL");
  });
  const stop = (): Promise<void> => {
    child.kill(`SIG${launch.stopSignal}`);
    return ended;
  };

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (running && Date.now() < deadline) {
    if (await launch.isReady(child.pid as number)) return { ended, stop };
    await sleep(START_POLL_MS);
  }
  await stop();
  const logged = readFileSync(launch.logFile).subarray(logStart).toString().trim();
  const lastWords = logged.split("\n").slice(-5).join("\n");
  throw new Error(`${launch.program} did not start. From ${launch.logFile}:\n${lastWords}`, { cause: logged });
}
