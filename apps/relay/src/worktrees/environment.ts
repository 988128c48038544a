/** The environment of whatever runs in a session's folder: the login shell's, the startup script's, direnv's, and its ports. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, sep } from "node:path";
import { promisify } from "node:util";
import { quoted } from "@handback/protocol/shell-word";
import { z } from "zod";
import type { Environment } from "../agents/adapter.ts";
import type { Environments } from "../programs/environment.ts";
import { findProgram } from "../programs/find-program.ts";
import type { Paths } from "../store/paths.ts";
import type { Settings } from "../store/settings.ts";
import { WORKTREES_FOLDER } from "./list.ts";
import { firstPortOf } from "./ports.ts";
import { findRepository } from "./repository.ts";

/** An `.envrc` may build a Nix shell, but every other launch waits for it. */
const DIRENV_MILLISECONDS = 120_000;
/** With direnv's own variables, its hook in a shell would unload the others at the first prompt. */
const LEFT_OUT = /^(DIRENV_(DIR|FILE|DIFF|WATCHES)|HANDBACK_.*)$/;
const changesSchema = z.record(z.string(), z.string().nullable());

type Parts = { environments: Pick<Environments, "forLaunch">; settings: Pick<Settings, "startupScript"> };
/** `usersFolder` is the project's or the task's own folder, of which `folder` may be a worktree's copy. */
export type Folders = { folder: string; usersFolder: string };

/** The one that direnv would load there. */
export function findEnvrc(folder: string): string | undefined {
  const file = join(folder, ".envrc");
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : findEnvrc(dirname(folder));
}

function without(environment: Record<string, string | null | undefined>, names: RegExp): Environment {
  const kept = Object.entries(environment).filter(([name, value]) => typeof value === "string" && !names.test(name));
  return Object.fromEntries(kept) as Environment;
}

/** Undefined if direnv is not installed. */
export async function askDirenv(args: string[], folder: string, environment: Environment): Promise<string | undefined> {
  const direnv = findProgram("direnv", environment);
  if (!direnv) return undefined;
  const env = { ...without(environment, LEFT_OUT), PWD: folder } as NodeJS.ProcessEnv;
  const run = promisify(execFile)(direnv, args, { cwd: folder, env, timeout: DIRENV_MILLISECONDS, windowsHide: true });
  run.child.stdin?.end();
  return (await run).stdout;
}

/** Points a value's paths into the worktree, but for git's folder, direnv's cache and the worktrees themselves. */
function moved(value: string, from: string, to: string): string {
  const [first = "", ...rests] = value.split(from);
  const isMoved = (rest: string): boolean => /^($|[/:;,\s"'])(?!\.(git|direnv|claude\/worktrees)($|[/:]))/.test(rest);
  return first + rests.map((rest) => (isMoved(rest) ? to : from) + rest).join("");
}

/**
 * Direnv runs in the user's own checkout, and so loads only an `.envrc` that they have allowed there. Nothing of the
 * worktree's is run: an agent can write its `.envrc`, and also any file that an unchanged one sources.
 */
async function withDirenv(environment: Environment, { folder, usersFolder }: Folders): Promise<Environment> {
  const changes = changesSchema.parse(
    JSON.parse((await askDirenv(["export", "json"], usersFolder, environment)) || "{}"),
  );
  const [from, to] = await Promise.all([usersFolder, folder].map((each) => findRepository(each, environment)));
  for (const [name, value] of Object.entries(changes)) {
    if (value && from && to && from.common === to.common) changes[name] = moved(value, from.top, to.top);
  }
  const loaded = without({ ...environment, ...changes }, LEFT_OUT);
  return { ...loaded, PATH: (loaded.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter) };
}

/** It runs the user's scripts, so it is only for what they have allowed to start. `remarks` say what it lacks. */
export async function loadEnvironment(
  { environments, settings }: Parts,
  folders: Folders,
): Promise<{ environment: Environment; remarks: string[] }> {
  const environment = await environments.forLaunch(folders.folder, settings.startupScript());
  const envrc = findEnvrc(folders.usersFolder);
  try {
    return { environment: envrc ? await withDirenv(environment, folders) : environment, remarks: [] };
  } catch {
    // What the file printed may hold a secret.
    const mend = `direnv exec ${quoted(folders.usersFolder)} true`;
    return { environment, remarks: [`direnv did not load ${envrc}. To see why, run:\n${mend}`] };
  }
}

/** For a program that is about to run. `HANDBACK_PORT` is the first of the folder's ten ports. */
export async function environmentIn(
  parts: Parts & { paths: Paths },
  folders: Folders,
): ReturnType<typeof loadEnvironment> {
  const [{ environment, remarks }, port] = await Promise.all([
    loadEnvironment(parts, folders),
    firstPortOf(parts.paths, folders.folder),
  ]);
  return { environment: { ...environment, HANDBACK_PORT: String(port) }, remarks };
}

/** For finding a program that the relay itself starts, which must not be one that an agent wrote into its worktree. */
export function outsideWorktrees(environment: Environment): Environment {
  const folders = (environment.PATH ?? "")
    .split(delimiter)
    .filter((each) => !each.includes(sep + WORKTREES_FOLDER + sep));
  return { ...environment, PATH: folders.join(delimiter) };
}
