// A pool that can be told that Postgres is gone. A query to one that is frozen, or cut off, would otherwise wait for ever.
import { Socket } from "node:net";
import pg from "pg";

interface Line {
  isCut: boolean;
  sockets: Set<Socket>;
}

function fail(socket: Socket): void {
  socket.destroy(new Error("Postgres is out of reach."));
}

function openSocket({ isCut, sockets }: Line): Socket {
  const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
  sockets.add(socket);
  // By then the driver listens for the error.
  if (isCut) setImmediate(fail, socket);
  return socket;
}

export class CuttablePool extends pg.Pool {
  private readonly line: Line;

  constructor(settings: pg.PoolConfig) {
    const line: Line = { isCut: false, sockets: new Set() };
    super({ ...settings, stream: () => openSocket(line) });
    this.line = line;
  }

  get isCut(): boolean {
    return this.line.isCut;
  }

  /** Fails what is under way, and from now on whatever asks for a connection. */
  cut(): void {
    this.line.isCut = true;
    for (const socket of this.line.sockets) fail(socket);
  }

  mend(): void {
    this.line.isCut = false;
  }
}
