/** How the relay and the command line reach the keeper. */
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { Refusal } from "@handback/protocol/refusal";
import { NODE } from "../installation.ts";
import { Peer } from "../ipc/peer.ts";
import { connectPrivately } from "../ipc/private-socket.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../store/private-files.ts";
import type { KeeperMethods } from "./contract.ts";

export type KeeperPeer = Peer<KeeperMethods>;

/** It takes a tenth of a second on a computer that is not busy. */
const START_MILLISECONDS = 10_000;
/** The keeper makes only short-lived garbage, so a small nursery saves memory and costs no speed. */
const NODE_FLAGS = ["--max-semi-space-size=2"];

export async function connectToKeeper(paths: Paths, timeoutMilliseconds: number = 0): Promise<KeeperPeer | null> {
  const socket = await connectPrivately(paths.keeperSocket, timeoutMilliseconds);
  return socket && new Peer(socket, "keeper");
}

export async function requireKeeper(paths: Paths): Promise<KeeperPeer> {
  const keeper = await connectToKeeper(paths);
  if (!keeper) throw new Refusal("not_found", "That session's terminal has ended.");
  return keeper;
}

/** The keeper gets a session of its own and next to no environment, since it outlives whatever started the relay. */
export async function startKeeper(paths: Paths, script: string): Promise<KeeperPeer> {
  makePrivateFolder(paths.folder);
  const log = openSync(paths.keeperLog, "a", PRIVATE_FILE);
  const child = spawn(NODE, [...NODE_FLAGS, script, paths.home], {
    cwd: paths.folder,
    env: { PATH: process.env.PATH },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  let problem = `${paths.keeperLog} may say why.`;
  child.once("error", (error) => {
    problem = error.message;
  });
  const keeper = await connectToKeeper(paths, START_MILLISECONDS);
  if (keeper) return keeper;
  throw new Refusal("unavailable", `The keeper, which holds this computer's terminals, did not start. ${problem}`);
}
