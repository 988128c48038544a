/**
 * Gives the service a Node and a relay that outlast an upgrade of Node. nvm, fnm, Volta, asdf and mise keep each version
 * in a folder of its own, most of them with its global packages, so the service runs copies of whatever lies there.
 */
import { constants, cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { NODE, SCRIPT } from "../installation.ts";
import { relayPaths } from "../store/paths.ts";

export interface RelayProgram {
  node: string;
  script: string;
}

export const THIS_PROGRAM: RelayProgram = { node: NODE, script: SCRIPT };

const VERSION_FOLDER = /^(.*\/v?\d+\.\d+\.\d+\/)(?:installation\/)?bin\/node$/;
/** File systems keep a copied date to different precisions. */
const DATE_MILLISECONDS = 2000;
/** The one dependency that is not bundled. Its scope also holds the build for this system. */
const NATIVE_SCOPE = "@lydell";

export function lastingProgram(home: string, { node, script }: RelayProgram): RelayProgram {
  const versionFolder = VERSION_FOLDER.exec(node)?.[1];
  if (!versionFolder) return { node, script };
  const copies = relayPaths(home).service;
  return {
    node: join(copies, "node"),
    script: script.startsWith(versionFolder) ? join(copies, "dist", basename(script)) : script,
  };
}

/** A running relay or keeper keeps the files that it has open, since none is written over. */
function replaceWithCopy(source: string, target: string): void {
  const draft = `${target}.new`;
  mkdirSync(dirname(target), { recursive: true });
  rmSync(draft, { recursive: true, force: true });
  const options = { recursive: true, preserveTimestamps: true, dereference: true };
  cpSync(source, draft, { ...options, mode: constants.COPYFILE_FICLONE });
  rmSync(target, { recursive: true, force: true });
  renameSync(draft, target);
}

export function makeCopies(home: string, program: RelayProgram): void {
  const { node, script } = lastingProgram(home, program);
  if (node !== program.node) replaceWithCopy(program.node, node);
  if (script === program.script) return;
  const copies = relayPaths(home).service;
  // The relay's own package holds it, unless the relay came inside the server's package.
  const folders = createRequire(program.script).resolve.paths(NATIVE_SCOPE) ?? [];
  const native = folders.map((folder) => join(folder, NATIVE_SCOPE)).find(existsSync);
  if (native) replaceWithCopy(native, join(copies, "node_modules", NATIVE_SCOPE));
  replaceWithCopy(dirname(program.script), dirname(script));
  writeFileSync(join(copies, "package.json"), '{ "type": "module" }\n');
}

function isSameFile(source: string, copy: string): boolean {
  if (source === copy) return true;
  if (!existsSync(copy)) return false;
  const [one, other] = [statSync(source), statSync(copy)];
  return one.size === other.size && Math.abs(one.mtimeMs - other.mtimeMs) < DATE_MILLISECONDS;
}

export function areCopiesCurrent(home: string, program: RelayProgram): boolean {
  const { node, script } = lastingProgram(home, program);
  return isSameFile(program.node, node) && isSameFile(program.script, script);
}
