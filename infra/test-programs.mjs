// Where the programs that tests need are found. set-up-tests.mjs installs them.
import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { ROOT } from "./checkout.mjs";

export const REPOSITORY_ROOT = ROOT;
export const CLIS_FOLDER = join(REPOSITORY_ROOT, "tests", "clis");
export const CLAUDE_CODE = join(CLIS_FOLDER, "node_modules", ".bin", "claude");
export const CONDA_PREFIX = join(REPOSITORY_ROOT, "infra", ".programs");
export const NODE_PREFIX = join(REPOSITORY_ROOT, "infra", ".node");
export const SERVICES_PREFIX = join(REPOSITORY_ROOT, "infra", ".services");
export const SERVICE_PACKAGES = { weed: "seaweedfs", caddy: "caddy", "docker-compose": "docker-compose" };
export const NEWER_NODE = "22.19";

/** The headless shell comes first: it takes a third of the processor time of the whole browser. */
const BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(names, moreFolders = []) {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...moreFolders];
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isProgram);
}

export function findChromium() {
  const setting = process.env.CHROMIUM_PATH?.trim();
  if (!setting) return findProgram(BROWSERS);
  if (!isProgram(setting)) throw new Error(`CHROMIUM_PATH is "${setting}", which is not a program. Mend or unset it.`);
  return resolve(setting);
}

export function findRedisServer() {
  return findProgram(["redis-server", "valkey-server"], [join(CONDA_PREFIX, "bin")]);
}

export function findService(name) {
  return findProgram([name], [join(SERVICES_PREFIX, "bin")]);
}

export function requireService(name) {
  const program = findService(name);
  if (!program) throw new Error(`${name} is not installed. Run: node infra/set-up-tests.mjs`);
  return program;
}

function isNewerNode(path) {
  const version = spawnSync(path, ["--version"], { encoding: "utf8" }).stdout ?? "";
  return version.slice(1).localeCompare(NEWER_NODE, "en", { numeric: true }) >= 0;
}

export function findNewerNode() {
  return [process.execPath, findProgram(["node"]), join(NODE_PREFIX, "bin", "node")].filter(Boolean).find(isNewerNode);
}
