/** Gives each folder that programs run in ten ports of its own, which it keeps for as long as it exists. */
import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFile } from "../store/stored-file.ts";

const PORTS_PER_FOLDER = 10;
/** Browsers block no port above 10080, and by default no system picks one below 32768 for a connection. */
const USUAL = { from: 20_000, below: 30_000 };
const ANY = { from: 10_090, below: 65_530 };
const LINUX_EPHEMERAL_RANGE = "/proc/sys/net/ipv4/ip_local_port_range";

/** The first port of each folder. */
function portsFile(paths: Paths): StoredFile<Record<string, number>> {
  return new StoredFile(paths.ports, { version: 1, schema: z.record(z.string(), z.int()) });
}

function blocksIn({ from, below }: typeof USUAL): number[] {
  return Array.from({ length: (below - from) / PORTS_PER_FOLDER }, (_, index) => from + index * PORTS_PER_FOLDER);
}

/** The first ports of the blocks to choose from. Linux's ephemeral range can be widened, so it is read. */
export function usableBlocks(ephemeralRange: string): number[] {
  const [low = 49_152, high = 65_535] = ephemeralRange.match(/\d+/g)?.map(Number) ?? [];
  const isOutside = (first: number): boolean => first + PORTS_PER_FOLDER <= low || first > high;
  const choices = [USUAL, ANY].map((range) => blocksIn(range).filter(isOutside));
  return choices.find((blocks) => blocks.length > 0) ?? blocksIn(USUAL);
}

function isTakenOn(port: number, host: string | undefined): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    // Any other error says that the computer lacks the address, as one without IPv6 does.
    server.once("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE" || code === "EACCES"));
    server.listen({ port, host }, () => server.close(() => resolve(false)));
  });
}

/** On macOS and Windows, a listener on one address does not stop a bind to all of them, so loopback is tried as well. */
async function isTaken(port: number): Promise<boolean> {
  for (const host of [undefined, "127.0.0.1", "::1"]) if (await isTakenOn(port, host)) return true;
  return false;
}

function whichAreTaken(first: number): Promise<boolean[]> {
  return Promise.all(Array.from({ length: PORTS_PER_FOLDER }, (_, index) => isTaken(first + index)));
}

export async function firstFreePort(first: number): Promise<number> {
  const index = (await whichAreTaken(first)).indexOf(false);
  if (index >= 0) return first + index;
  throw new Refusal("conflict", `All ten ports from ${first} are in use. End a server that listens on one.`);
}

/** The blocks are tried from a random one on, since another user's relay on this computer has a list of its own. */
function shuffledBlocks(): number[] {
  const blocks = usableBlocks(existsSync(LINUX_EPHEMERAL_RANGE) ? readFileSync(LINUX_EPHEMERAL_RANGE, "utf8") : "");
  return [...blocks.splice(randomInt(blocks.length)), ...blocks];
}

/** The first of the folder's ports. Those of folders that have gone are given back whenever a block is handed out. */
export async function firstPortOf(paths: Paths, folder: string, blocks?: number[]): Promise<number> {
  const file = portsFile(paths);
  const known = file.read()?.[folder];
  if (known) return known;
  for (const first of blocks ?? shuffledBlocks()) {
    if ((await whichAreTaken(first)).includes(true)) continue;
    const held = await file.update((current = {}) => {
      const kept = Object.fromEntries(Object.entries(current).filter(([other]) => existsSync(other)));
      return Object.values(kept).includes(first) ? kept : { [folder]: first, ...kept };
    });
    if (held[folder]) return held[folder];
  }
  throw new Refusal("conflict", "This computer has no ten free ports left. Delete some worktrees.");
}
