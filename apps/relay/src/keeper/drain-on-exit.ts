/** Keeps node-pty from dropping the end of a program's output, which it does in two ways on Unix. */
import { closeSync, constants, openSync, readSync } from "node:fs";
import type { Readable } from "node:stream";
import type { IPty } from "@lydell/node-pty";

/** What its typings leave out. The version is pinned, and the keeper's tests fail if these change. */
interface UnixPty extends IPty {
  ptsName: string;
  fd: number;
  _socket: Readable;
}

const READ_BYTES = 4096;
/** Several times what a kernel holds for a terminal. Any more comes from something that the program left running. */
const MOST_READS = 256;

function drain({ fd, _socket: stream }: UnixPty): void {
  try {
    for (let reads = 0; reads < MOST_READS; reads++) {
      const buffer = Buffer.alloc(READ_BYTES);
      const length = readSync(fd, buffer);
      if (length === 0) break;
      stream.push(buffer.subarray(0, length));
    }
  } catch {
    // With nothing left, the read fails instead of waiting.
  }
  while (stream.read() !== null);
}

export function drainOnExit(pty: IPty): void {
  if (process.platform === "win32") return;
  const unix = pty as UnixPty;
  // While the program's side is open here too, its exit does not look like the end of the stream.
  const programSide = openSync(unix.ptsName, constants.O_RDWR | constants.O_NOCTTY);
  const { _socket: stream } = unix;
  const destroy = stream.destroy.bind(stream);
  // node-pty then destroys the stream 200 ms after the exit, whether or not a busy keeper has read it all.
  stream.destroy = (error) => {
    if (!stream.destroyed) {
      if (!stream.readableEnded) drain(unix);
      closeSync(programSide);
    }
    return destroy(error);
  };
}
