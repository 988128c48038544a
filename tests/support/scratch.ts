// Scratch folders and free ports for tests, whichever runner they are under.
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { chmodSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A Unix socket's path ends near 100 bytes, and macOS's own temporary folder uses up half of them. */
const PARENT = process.platform === "win32" ? tmpdir() : "/tmp";

const folders = new Set<string>();

/** Makes an empty folder that other users can enter, since Postgres runs as one when the tests run as root. */
export function makeScratchFolder(label = "test"): string {
  const folder = realpathSync(mkdtempSync(join(PARENT, `hb-${label}-`)));
  chmodSync(folder, 0o755);
  folders.add(folder);
  return folder;
}

const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

/** For Vitest, which kills its workers. A killed relay's git may still be writing, and `rm` lists a folder anew at each try. */
export async function removeScratchFolders(): Promise<void> {
  for (const folder of folders) await rm(folder, REMOVAL);
  folders.clear();
}

process.once("exit", () => {
  for (const folder of folders) rmSync(folder, REMOVAL);
});

/** Above those that browsers block, and below those that relays and systems hand out, so that nothing takes one before its server does. */
const PORTS = { first: 10_100, end: 20_000 };

/** A free loopback port. Its UDP twin stays bound while this process lives, which keeps other workers from choosing it. */
export async function findFreePort(): Promise<number> {
  for (;;) {
    const port = randomInt(PORTS.first, PORTS.end);
    const reservation = createSocket("udp4").unref();
    try {
      await once(reservation.bind(port, "127.0.0.1"), "listening");
      const server = createServer().listen(port, "127.0.0.1");
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      reservation.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}
