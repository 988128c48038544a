/** Runs the user's own git or gh, with their credentials and config, where it can ask nobody anything. */
import { spawn } from "node:child_process";
import { findProgram } from "../programs/find-program.ts";
import type { Environment } from "../worktrees/git.ts";

/** Two such programs fit in the lifetime of a push's order. */
export const PROGRAM_MILLISECONDS = 4 * 60_000;
/** Their verdict is at the end of what they print. */
const KEPT_CHARACTERS = 64 * 1024;

/** gh's exit code for a missing sign-in. */
export const GH_SIGNED_OUT = 4;

const NEVER_ASK = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
  NO_COLOR: "1",
  // Their messages are read here.
  LANGUAGE: "en",
};
/** Left by whatever started the relay, these would aim git at another repository. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE)$/;

export interface Ran {
  /** Null if it was ended for taking too long. */
  status: number | null;
  /** Both streams. A hook may print code, so none of this is passed on. */
  printed: string;
  /** The end of its standard output alone. */
  output: string;
}

interface RunOptions {
  folder: string;
  environment: Environment;
  input?: string | undefined;
  /** How many characters of `output` to keep. */
  keep?: number;
  milliseconds?: number;
}

export function findGh(environment: Environment): string | undefined {
  return findProgram("gh", { PATH: environment.PATH ?? "" });
}

export function runAsUser(
  program: string,
  args: string[],
  { folder, environment, input, keep = KEPT_CHARACTERS, milliseconds = PROGRAM_MILLISECONDS }: RunOptions,
): Promise<Ran> {
  const kept = Object.entries(environment).filter(([name]) => !REDIRECTING.test(name));
  const env = { ...Object.fromEntries(kept), ...NEVER_ASK } as NodeJS.ProcessEnv;
  // In a session of its own it has no terminal to ask on, and can be ended with all that it started.
  const isGroup = process.platform !== "win32";
  const child = spawn(program, args, { cwd: folder, env, detached: isGroup, windowsHide: true });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      printed = (printed + text).slice(-KEPT_CHARACTERS);
    });
  }
  let output = "";
  child.stdout.on("data", (text: string) => {
    output = (output + text).slice(-keep);
  });
  child.stdin.on("error", () => undefined).end(input);
  let deadline: NodeJS.Timeout;
  return new Promise<Ran>((resolve, reject) => {
    deadline = setTimeout(() => {
      if (child.pid && child.exitCode === null && child.signalCode === null) {
        process.kill(isGroup ? -child.pid : child.pid, "SIGKILL");
      }
      resolve({ status: child.exitCode, printed, output });
    }, milliseconds);
    child.once("error", reject);
    child.once("close", (status) => resolve({ status, printed, output }));
  }).finally(() => clearTimeout(deadline));
}
