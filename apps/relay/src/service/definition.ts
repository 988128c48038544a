/** What a service runs, what each platform supplies to install it, and how its tools are run. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { resolveHome } from "@handback/protocol/home";
import { Refusal } from "@handback/protocol/refusal";
import { lastingProgram, type RelayProgram } from "./lasting-program.ts";

/** Soon enough for the tool calls that wait 30 seconds for a relay, and slow enough for a fault that lasts. */
export const RESTART_SECONDS = 5;

export interface Launch {
  /** The program and its arguments. */
  words: string[];
  variables: Record<string, string>;
}

export interface Service {
  name: string;
  /** The file that defines it. It exists for as long as the service is installed. */
  file: string;
  content(launch: Launch): Buffer;
  /** The words of the launch that `content` was given. None if the file is not of that form. */
  wordsIn(content: Buffer): string[];
  /** Fails if this user has no such service manager. */
  probe(): Promise<void>;
  /** How to get one, if the probe fails. */
  whenMissing: string;
  /** Registers the file and starts the service, in place of one that is running. */
  start(): Promise<void>;
  /** Stops the service and has it forgotten. */
  remove(): Promise<void>;
  /** What a logout does to it. */
  afterLogout: string;
}

/** Agents get their variables from the login shell, so only what the relay itself needs is carried over. */
export function ownLaunch(home: string, program: RelayProgram): Launch {
  const { node, script } = lastingProgram(home, program);
  const { NODE_EXTRA_CA_CERTS } = process.env;
  return {
    words: [node, script, "service", "run"],
    variables: { HANDBACK_HOME: home, ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }) },
  };
}

export function nameWithHome(home: string): string {
  return `handback-${createHash("sha256").update(home).digest("hex").slice(0, 8)}`;
}

/** Each home has a service of its own. */
export function serviceName(home: string): string {
  return home === resolveHome({}) ? "handback" : nameWithHome(home);
}

/** Longer than any service manager waits for a process to stop. */
const TOOL_MILLISECONDS = 120_000;

export async function runTool(tool: string, ...args: string[]): Promise<void> {
  try {
    await promisify(execFile)(tool, args, { timeout: TOOL_MILLISECONDS, windowsHide: true });
  } catch (error) {
    const { code, stderr } = error as { code?: string | number; stderr?: string };
    if (code === "ENOENT") throw new Refusal("unavailable", `There is no ${tool} on PATH.`);
    throw new Refusal("unavailable", `\`${tool} ${args.join(" ")}\` failed: ${stderr?.trim() || `code ${code}`}`);
  }
}

/** For a tool's questions, which it answers with its exit code. */
export function succeeds(tool: string, ...args: string[]): Promise<boolean> {
  return runTool(tool, ...args).then(
    () => true,
    () => false,
  );
}
