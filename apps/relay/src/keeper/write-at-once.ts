/** node-pty has another thread write each key, and that thread has to be woken first. On Unix this one can do it. */
import { writeSync } from "node:fs";
import type { Readable } from "node:stream";
import type { IPty } from "@lydell/node-pty";

/** What its typings leave out. The version is pinned, and the keeper's tests fail if these change. */
interface UnixPty extends IPty {
  fd: number;
  _socket: Readable;
  _writeStream: { _writeQueue: unknown[] };
}

/** How many of the bytes the terminal took. None overtakes what node-pty has yet to write. */
function offer({ fd, _socket: stream, _writeStream: writer }: UnixPty, bytes: Buffer): number {
  if (stream.destroyed || writer._writeQueue.length > 0) return 0;
  try {
    return writeSync(fd, bytes);
  } catch {
    // With no room, the write fails instead of waiting.
    return 0;
  }
}

export function writeAtOnce(pty: IPty, text: string): void {
  const bytes = Buffer.from(text);
  const taken = process.platform === "win32" ? 0 : offer(pty as UnixPty, bytes);
  if (taken < bytes.length) pty.write(bytes.subarray(taken));
}
