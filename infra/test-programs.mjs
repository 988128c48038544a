// Where the programs that tests need are found. set-up-tests.mjs installs them.
import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { ROOT } from "./checkout.mjs";

export const REPOSITORY_ROOT = ROOT;
export const CLIS_FOLDER = join(REPOSITORY_ROOT, "tests", "clis");
export const CLAUDE_CODE = join(CLIS_FOLDER, "node_modules", ".bin", "claude");
const NEWER_NODE = "22.19";

export const SERVICES = {
  redis: {
    title: "Redis",
    programs: ["redis-server", "valkey-server"],
    debian: "redis-server",
    conda: "valkey-server",
  },
  zsh: { title: "zsh", programs: ["zsh"], debian: "zsh", conda: "zsh" },
  fish: { title: "fish", programs: ["fish"], debian: "fish", conda: "fish" },
  tcsh: { title: "tcsh", programs: ["tcsh"], debian: "tcsh", conda: "tcsh" },
  nu: { title: "Nushell", programs: ["nu"], conda: "nushell" },
  weed: { title: "SeaweedFS", programs: ["weed"], conda: "seaweedfs" },
  caddy: { title: "Caddy", programs: ["caddy"], conda: "caddy" },
  "docker-compose": { title: "docker-compose", programs: ["docker-compose"], conda: "docker-compose" },
  "git-lfs": { title: "Git LFS", programs: ["git-lfs"], debian: "git-lfs", conda: "git-lfs" },
  "git-crypt": { title: "git-crypt", programs: ["git-crypt"], debian: "git-crypt" },
  gh: { title: "the GitHub CLI", programs: ["gh"], conda: "gh" },
  direnv: { title: "direnv", programs: ["direnv"], debian: "direnv", conda: "direnv" },
  gpg: { title: "GnuPG", programs: ["gpg"], debian: "gnupg", conda: "gnupg" },
  "ssh-keygen": { title: "OpenSSH", programs: ["ssh-keygen"], debian: "openssh-client", conda: "openssh" },
  node: { title: `Node ${NEWER_NODE} or later`, conda: `nodejs>=${NEWER_NODE}` },
};

export function serviceFolder(name) {
  return join(REPOSITORY_ROOT, "infra", name === "node" ? ".node" : ".services");
}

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

function isNewerNode(path) {
  const version = spawnSync(path, ["--version"], { encoding: "utf8" }).stdout ?? "";
  return version.slice(1).localeCompare(NEWER_NODE, "en", { numeric: true }) >= 0;
}

export function findService(name) {
  const fetched = join(serviceFolder(name), "bin");
  if (name !== "node") return findProgram(SERVICES[name].programs, [fetched]);
  return [process.execPath, findProgram(["node"]), join(fetched, "node")].filter(Boolean).find(isNewerNode);
}

export function requireService(name) {
  // This keeps a test that needs a service out of `npm test`, even on a computer that has the service.
  if (process.env.HANDBACK_TESTS === "without-services") {
    throw new Error(`This test needs ${SERVICES[name].title}, so give it the tag "services".`);
  }
  const program = findService(name);
  if (!program) throw new Error(`${SERVICES[name].title} is not installed. Run: node infra/set-up-tests.mjs services`);
  return program;
}
