/** Files that only the user can read, and that a crash leaves either old or new. */
import { chmodSync, closeSync, fsyncSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** Locks are held for milliseconds, so one this old belongs to a process that was killed. */
const STALE_LOCK_MILLISECONDS = 3000;
const LOCK_RETRIES = { retries: 200, factor: 1, minTimeout: 25, randomize: true };

/** Missing parents get the usual mode, because a private Postgres may have to pass through them as another user. */
export function makePrivateFolder(folder: string): void {
  try {
    mkdirSync(dirname(folder), { recursive: true });
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  } catch (error) {
    throw explainWrite(folder, error);
  }
  chmodSync(folder, PRIVATE_FOLDER);
}

/** The library writes once and does not count the bytes, so on a disk that fills up it would put half a file in place. */
export function replaceFile(path: string, content: string | Uint8Array, mode: number = PRIVATE_FILE): void {
  try {
    writeFileAtomic.sync(path, "", { mode, tmpfileCreated: (draft) => writeFileSync(draft, content) });
  } catch (error) {
    throw explainWrite(path, error);
  }
}

/** When this returns, the file would survive a power cut. */
export function writeVersioned(path: string, version: number, content: unknown): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, `${JSON.stringify({ version, content }, null, 2)}\n`);
  // Windows cannot sync a folder.
  if (process.platform === "win32") return;
  const folder = openSync(dirname(path), "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** Runs the work while no other process does so for the same path. */
export async function whileLocked<Value>(path: string, work: () => Value | Promise<Value>): Promise<Value> {
  makePrivateFolder(dirname(path));
  const options = { realpath: false, stale: STALE_LOCK_MILLISECONDS, retries: LOCK_RETRIES };
  const release = await lock(path, options).catch((error: unknown) => {
    throw explainWrite(path, error);
  });
  try {
    return await work();
  } finally {
    await release();
  }
}

const NO_ROOM = ["ENOSPC", "EDQUOT"];

export function diskIsFull(path: string): string {
  return `The disk that holds ${path} is full. What was stored before is whole.`;
}

/** Says that a disk is full in words that tell what to do. Any other error is given back as it is. */
export function explainWrite(path: string, error: unknown): unknown {
  if (!NO_ROOM.includes((error as NodeJS.ErrnoException).code ?? "")) return error;
  return new Refusal("unavailable", `${diskIsFull(path)} This was not stored: free some space, then try again.`);
}
