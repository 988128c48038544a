/** Finds out whether something on this computer listens on a port, and whether other computers could reach it. */
import { connect } from "node:net";
import { networkInterfaces } from "node:os";

const CONNECT_MILLISECONDS = 2000;

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: CONNECT_MILLISECONDS });
    const end = (isAccepted: boolean): void => {
      socket.destroy();
      resolve(isAccepted);
    };
    socket.on("connect", () => end(true));
    socket.on("error", () => end(false));
    socket.on("timeout", () => end(false));
  });
}

async function anyAccepts(hosts: string[], port: number): Promise<boolean> {
  return (await Promise.all(hosts.map((host) => accepts(host, port)))).includes(true);
}

/** This computer's own addresses on its networks. A link-local one is in no link that a browser opens. */
function ownAddresses(): string[] {
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return all.filter(({ internal, scopeid }) => !internal && !scopeid).map(({ address }) => address);
}

/** Loopback is tried first, so that a server that begins to listen everywhere in between is not taken for loopback's alone. */
export async function probe(port: number): Promise<"loopback" | "listening" | undefined> {
  const isOnLoopback = await anyAccepts(["127.0.0.1", "::1"], port);
  if (await anyAccepts(ownAddresses(), port)) return "listening";
  return isOnLoopback ? "loopback" : undefined;
}
