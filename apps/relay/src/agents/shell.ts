/** The user's shell: a session's program, and what runs a project's setup. */
import { userInfo } from "node:os";
import type { ProgramToRun } from "../keeper/contract.ts";
import type { Environment, ProgramAdapter } from "./adapter.ts";
import { NEVER_ASKS } from "./autonomy.ts";

const IS_WINDOWS = process.platform === "win32";

export function userShell(environment: Environment): string {
  return IS_WINDOWS ? "powershell.exe" : environment.SHELL || userInfo().shell || "/bin/sh";
}

export function shellCommand(environment: Environment, line: string): ProgramToRun {
  return { program: userShell(environment), args: [IS_WINDOWS ? "-Command" : "-c", line] };
}

export const shell: ProgramAdapter = {
  agent: "shell",
  modes: { predict: () => NEVER_ASKS },
  terminal: {},
  isTrusted: () => true,
  whyUnconnected: () => "A shell has no use for Handback's tools.",
  resultBytes: Number.POSITIVE_INFINITY,
  // Not a login shell: it is given one's environment, and a profile that ran again could undo the startup script.
  invocation: ({ userArguments }) => ({ args: userArguments }),
};
