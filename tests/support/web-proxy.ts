// A proxy on loopback, as a company has. It reaches only the port of loopback that the test gives it.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { onTestFinished } from "vitest";

/** Every tunnel leads to `port`, and takes the `credentials`. Any other request is answered by the proxy itself. */
export async function startWebProxy(tunnels?: { port: number; credentials: string }) {
  /** The method and target of each request. */
  const asked: string[] = [];
  const sockets = new Set<Duplex>();
  const note = ({ method, url }: IncomingMessage) => asked.push(`${method} ${url}`);
  const server = createServer((request, response) => {
    note(request);
    response.end("The proxy answered.");
  });
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  server.on("connect", (request, socket) => {
    note(request);
    if (!tunnels || request.headers["proxy-authorization"] !== `Basic ${btoa(tunnels.credentials)}`) {
      return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    }
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(tunnels.port, "127.0.0.1"), socket, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, asked, close };
}
