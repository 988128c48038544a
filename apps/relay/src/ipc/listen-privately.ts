/** Listening on a private socket is also the lock that keeps a second process out. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import writeFileAtomic from "write-file-atomic";
import { PRIVATE_FILE, whileLocked } from "../store/private-files.ts";
import { connectPrivately, withAddress } from "./private-socket.ts";

/** Null if another process listens there. A socket that a killed process left behind is replaced. */
export function listenPrivately(path: string, accept: (socket: Socket) => void): Promise<Server | null> {
  return whileLocked(path, async () => {
    const other = await connectPrivately(path);
    other?.destroy();
    if (other) return null;
    rmSync(path, { force: true });
    if (process.platform === "win32") writeFileAtomic.sync(path, randomUUID(), { mode: PRIVATE_FILE });
    const server = createServer(accept);
    await withAddress(path, (address) => once(server.listen(address), "listening"));
    if (process.platform !== "win32") chmodSync(path, PRIVATE_FILE);
    return server;
  });
}
