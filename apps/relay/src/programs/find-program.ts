/** Finds an agent's CLI as the user's shell would. */
import { delimiter, isAbsolute } from "node:path";
import which from "which";
import type { Environment } from "../agents/adapter.ts";
import { expandHome } from "../store/project-folders.ts";

/** On Windows a .cmd file would hand the arguments to a shell, so only real programs count. */
const WINDOWS_EXTENSIONS = ".EXE";

export function findProgram(command: string, environment: Environment): string | undefined {
  const found = which.sync(expandHome(command), { path: environment.PATH, pathExt: WINDOWS_EXTENSIONS, nothrow: true });
  return found && isAbsolute(found) ? found : undefined;
}

export function notFound(command: string, { PATH = "" }: Environment): string {
  if (/[\\/]/.test(command)) return `${command} is not a program that can be run.`;
  return `There is no program "${command}" in: ${PATH.split(delimiter).join(", ")}.`;
}
