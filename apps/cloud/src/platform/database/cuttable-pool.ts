// A pool that can be told that Postgres is gone. A query to one that is frozen, or cut off, would otherwise wait for ever.
import { Socket } from "node:net";
import pg from "pg";

interface Connections {
  isCut: boolean;
  sockets: Set<Socket>;
}

function fail(socket: Socket): void {
  socket.destroy(new Error("Postgres is out of reach."));
}

function openSocket({ isCut, sockets }: Connections): Socket {
  const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
  sockets.add(socket);
  // By then the driver listens for the error.
  if (isCut) setImmediate(fail, socket);
  return socket;
}

export class CuttablePool extends pg.Pool {
  private readonly connections: Connections;

  constructor(settings: pg.PoolConfig) {
    const connections: Connections = { isCut: false, sockets: new Set() };
    super({ ...settings, stream: () => openSocket(connections) });
    this.connections = connections;
  }

  get isCut(): boolean {
    return this.connections.isCut;
  }

  /** Fails what is under way, and from now on whatever asks for a connection. */
  cut(): void {
    this.connections.isCut = true;
    for (const socket of this.connections.sockets) fail(socket);
  }

  mend(): void {
    this.connections.isCut = false;
  }
}
