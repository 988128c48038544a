/**
 * On Windows, npm installs a program as a .cmd file. cmd.exe would read the arguments as commands, so the relay runs
 * what the file names instead.
 */
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { ProgramToRun } from "../keeper/contract.ts";
import type { Environment } from "./adapter.ts";

/** The line that ends a shim of npm, pnpm or Yarn: perhaps Node and its flags, then a path from the shim's folder. */
const CALL = /(?:(?:"%_prog%"|node(?:\.exe")?) +((?:-\S+ +)*))?"%(?:~dp0|dp0%)\\([^"]+)" +%\*/;

export function isBatchFile(path: string): boolean {
  return /\.(cmd|bat)$/i.test(path);
}

/** Undefined for a batch file that is no shim, or whose target is gone or needs another interpreter than Node. */
export function readShim(shim: string, { PATH = "" }: Environment): ProgramToRun | undefined {
  const text = readFileSync(shim, "utf8");
  const [, flags = "", path] = CALL.exec(text) ?? [];
  const target = path && join(dirname(shim), ...path.split("\\"));
  if (!target || !existsSync(target)) return undefined;
  if (/\.exe$/i.test(target)) return { program: target, args: [] };
  if (!text.includes("\\node.exe")) return undefined;
  const nodes = [dirname(shim), ...PATH.split(delimiter)].filter(isAbsolute).map((folder) => join(folder, "node.exe"));
  return { program: nodes.find(existsSync) ?? process.execPath, args: [...flags.split(" ").filter(Boolean), target] };
}

/** What to spawn for a program that `findProgram` gave. */
export function toRun(executable: string, args: string[], environment: Environment): ProgramToRun {
  if (!isBatchFile(executable)) return { program: executable, args };
  const shim = readShim(executable, environment);
  if (!shim) throw new Error(`${executable} is a batch file, which could run its arguments as commands.`);
  return { program: shim.program, args: [...shim.args, ...args] };
}
