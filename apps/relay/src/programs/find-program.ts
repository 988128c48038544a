/** Finds an agent's CLI as the user's shell would. */
import { statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import type { Environment } from "../agents/adapter.ts";
import { isBatchFile, readShim } from "../agents/npm-shim.ts";
import { expandHome } from "../store/project-folders.ts";

/** Only real programs and npm's shims count. Unlike Windows itself, this never looks in the current folder. */
export function findOnWindows(command: string, environment: Environment): string | undefined {
  const names = /\.(exe|cmd)$/i.test(command) ? [command] : [`${command}.exe`, `${command}.cmd`];
  const folders = /[\\/]/.test(command) ? [""] : (environment.PATH ?? "").split(delimiter);
  const canRun = (path: string): boolean => {
    try {
      return statSync(path).isFile() && (!isBatchFile(path) || readShim(path, environment) !== undefined);
    } catch {
      return false;
    }
  };
  return folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter(isAbsolute)
    .find(canRun);
}

/** On Windows the result may be a shim, so a CLI is spawned through `toRun`. */
export function findProgram(command: string, environment: Environment): string | undefined {
  if (process.platform === "win32") return findOnWindows(expandHome(command), environment);
  const found = which.sync(expandHome(command), { path: environment.PATH, nothrow: true });
  return found && isAbsolute(found) ? found : undefined;
}

export function notFound(command: string, { PATH = "" }: Environment): string {
  const batch = process.platform === "win32" ? " A batch file counts only if it is a shim that npm wrote." : "";
  if (/[\\/]/.test(command)) return `${command} is not a program that can be run.${batch}`;
  return `There is no program "${command}" in: ${PATH.split(delimiter).join(", ")}.${batch}`;
}
