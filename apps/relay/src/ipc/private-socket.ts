/** Sockets in the relay's private folder. */
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** macOS cuts a socket's path at 104 bytes, Linux at 108. */
const LONGEST_PATH_BYTES = 100;
const RETRY_MILLISECONDS = 15;
const NOBODY_LISTENS = ["ENOENT", "ECONNREFUSED", "ECONNRESET"];

/** On Windows the file holds a pipe's random name. A path that is too long is reached through a link, in a private folder that exists only meanwhile. */
export async function withAddress<Value>(path: string, use: (address: string) => Promise<Value>): Promise<Value> {
  if (process.platform === "win32") return use(`\\\\.\\pipe\\handback-${readFileSync(path, "utf8")}`);
  if (Buffer.byteLength(path) <= LONGEST_PATH_BYTES) return use(path);
  const shortcut = mkdtempSync("/tmp/handback-");
  try {
    symlinkSync(dirname(path), join(shortcut, "to"));
    return await use(join(shortcut, "to", basename(path)));
  } finally {
    rmSync(shortcut, { recursive: true });
  }
}

async function connectOnce(path: string): Promise<Socket | null> {
  if (!existsSync(path)) return null;
  return withAddress(path, async (address) => {
    const socket = connect(address);
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      if (NOBODY_LISTENS.includes((error as NodeJS.ErrnoException).code ?? "")) return null;
      throw error;
    }
  });
}

/** Null if nothing listens there, nor begins to within the timeout. */
export async function connectPrivately(path: string, timeoutMilliseconds: number = 0): Promise<Socket | null> {
  const deadline = performance.now() + timeoutMilliseconds;
  while (true) {
    const socket = await connectOnce(path);
    if (socket || performance.now() >= deadline) return socket;
    await sleep(RETRY_MILLISECONDS);
  }
}
