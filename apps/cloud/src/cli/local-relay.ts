// The relay that `up` runs for this computer, driven only through its own command line.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Refusal } from "@handback/protocol/refusal";
import type { RemoteStart } from "@handback/protocol/trust/settings";
import { RELAY_PROGRAM } from "../installation.ts";
import type { Config } from "../platform/config/config.ts";
import type { Logger } from "../platform/monitoring/log.ts";

/** What `handback run` exits with when this home has a relay already. */
const ALREADY_RUNNING = 3;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** Enough of a crashed relay's output for its error and stack. */
const LAST_WORDS_LENGTH = 2_000;
/** Someone is waiting on the first-run page meanwhile. */
const CONNECT_TIMEOUT_MS = 30_000;
const CONNECT_POLL_MS = 100;

/** The server's own settings, and npm's. Agents inherit what the relay has. */
const WITHHELD =
  /^(HOST|PORT|INIT_CWD|(DATABASE|REDIS|S3|SMTP)_URL|HANDBACK_(SECRET|URL|SIGNUP)|HANDBACK_(GITHUB|OIDC)_.*|SMTP_FROM|PG[A-Z_]+|NEXT(AUTH)?_.*|npm_.*)$/;

export function relayEnvironment(config: Config, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !WITHHELD.test(name));
  return { ...Object.fromEntries(kept), HANDBACK_HOME: config.home } as unknown as NodeJS.ProcessEnv;
}

/** Runs the relay until the returned function is called. It also ends when this process does, by losing its IPC channel. */
export function keepRelayRunning(env: NodeJS.ProcessEnv, log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  let child: ChildProcess | undefined;

  function runOnce(): Promise<{ code: number | null; lastWords: string }> {
    // In its own process group it misses the terminal's Ctrl-C, which would look like a crash.
    child = spawn(process.execPath, [RELAY_PROGRAM, "run"], {
      env,
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let lastWords = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      lastWords = (lastWords + text).slice(-LAST_WORDS_LENGTH);
    });
    return new Promise((resolve) => {
      child?.once("exit", (code) => resolve({ code, lastWords }));
      child?.on("error", (error) => resolve({ code: null, lastWords: error.message }));
    });
  }

  async function supervise(): Promise<void> {
    let pause = FIRST_PAUSE_MS;
    while (!stopping.signal.aborted) {
      const startedAt = Date.now();
      const { code, lastWords } = await runOnce();
      if (code === 0 || stopping.signal.aborted) return;
      // The relay that holds the home may be the last start's, on its way out. So that too is tried again.
      if (code !== ALREADY_RUNNING) log.error({ code, lastWords }, "The relay stopped; starting it again");
      pause = Date.now() - startedAt > LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(pause * 2, LONGEST_PAUSE_MS);
      await sleep(pause, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  const supervised = supervise();
  return () => {
    stopping.abort();
    child?.kill("SIGTERM");
    return supervised;
  };
}

export interface ComputerChoice {
  pairingCode: string;
  remoteStart: RemoteStart;
}

/** Pairs this computer, waits for its link, and returns the address that links a browser to it. */
export async function connectComputer(url: string, env: NodeJS.ProcessEnv, choice: ComputerChoice): Promise<string> {
  const handback = (...args: string[]): Promise<string> => runRelayCommand(args, env);
  await handback("pair", "--remote-start", choice.remoteStart, "--", url, choice.pairingCode);
  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  while (
    !(await handback("status").then(
      () => true,
      () => false,
    ))
  ) {
    if (Date.now() > deadline)
      throw new Refusal("unavailable", "This computer is paired, but its relay did not connect.");
    await sleep(CONNECT_POLL_MS);
  }
  return JSON.parse(await handback("open", "--no-browser", "--json")).url;
}

async function runRelayCommand(args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  try {
    const options = { env, timeout: CONNECT_TIMEOUT_MS };
    return (await promisify(execFile)(process.execPath, [RELAY_PROGRAM, ...args], options)).stdout;
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim();
    throw new Refusal("unavailable", said || `\`handback ${args[0]}\` failed on this computer.`);
  }
}
