/** Where this copy of the program is, and the line that runs it from any folder. */

import { existsSync, realpathSync } from "node:fs";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { resolveHome } from "@handback/protocol/home";
import { quoted } from "@handback/protocol/shell-word";
import which from "which";
import manifest from "../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** The program's bundled parts all lie in one folder. */
export const SCRIPT: string = fileURLToPath(new URL("handback.js", import.meta.url));
export const KEEPER_SCRIPT: string = fileURLToPath(new URL("keeper.js", import.meta.url));

/** Homebrew and Snap delete a version's folder after an upgrade, but keep a link that leads to the newest. */
export function linkedNode(path: string): string {
  const link = path
    .replace(/\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/, "/opt/$1/bin/node")
    .replace(/\/snap\/node\/\d+\//, "/snap/node/current/");
  return existsSync(link) ? link : path;
}

export const NODE: string = linkedNode(process.execPath);

/** PATH without the folders that npm and npx add for the length of one command. */
export function lastingPath(path: string = ""): string[] {
  return path.split(delimiter).filter((folder) => folder && !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder));
}

function isOnPath(): boolean {
  const found = which.sync("handback", { path: lastingPath(process.env.PATH).join(delimiter), nothrow: true });
  return found !== null && [SCRIPT, realpathSync(process.argv[1] ?? SCRIPT)].includes(realpathSync(found));
}

export function programLine(home: string): string {
  const program = isOnPath() ? "handback" : `node ${quoted(SCRIPT)}`;
  if (home === resolveHome({})) return program;
  return process.platform === "win32"
    ? `$env:HANDBACK_HOME='${home.replaceAll("'", "''")}'; ${program}`
    : `HANDBACK_HOME=${quoted(home)} ${program}`;
}
