// A proxy on loopback that keeps all that passes between the server and its browsers and relays, unmasked and uncompressed.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { WebSocket, WebSocketServer } from "ws";
import { findFreePort } from "./scratch.ts";

/** The text as it would look as it is, as hex, and in base64 at each of its three offsets. */
function disguises(text: string) {
  const shifted = [0, 1, 2].map((skip) => Buffer.from(text.slice(skip)).toString("base64url").slice(0, -2));
  return [text, Buffer.from(text).toString("hex"), ...shifted];
}

export async function prepareRecordingProxy() {
  const port = await findFreePort();
  const server = createServer({ keepAliveTimeout: 0 });
  const sockets = new WebSocketServer({ noServer: true });
  /** Each request, response or message, whole. */
  const passed: { path: string; toServer: boolean; isFrame: boolean; chunks: Buffer[] }[] = [];

  function record(path: string, toServer: boolean, first: Buffer, isFrame = false) {
    const chunks = [first];
    passed.push({ path, toServer, isFrame, chunks });
    return (chunk: Buffer) => chunks.push(chunk);
  }

  const recorded = () => passed.map(({ chunks, ...about }) => ({ ...about, bytes: Buffer.concat(chunks) }));

  return {
    url: `http://localhost:${port}`,
    recorded,
    /** The path of each request, response or message that held the text, in any disguise. */
    pathsWith: (text: string) =>
      recorded()
        .filter(({ bytes }) => disguises(text).some((form) => bytes.includes(form)))
        .map(({ path }) => path),
    async start(target: number) {
      server.on("request", (asked, response) => {
        const { method, url: path } = asked;
        const headers = { ...asked.headers, "accept-encoding": "identity" };
        asked.on("data", record(path, true, Buffer.from(JSON.stringify([path, headers]))));
        const onward = request({ host: "127.0.0.1", port: target, method, path, headers }, (answer) => {
          answer.on("data", record(path, false, Buffer.from(JSON.stringify(answer.headers))));
          pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
        });
        asked.pipe(onward.on("error", () => response.destroy()));
      });
      server.on("upgrade", (asked, socket, head) => {
        const kept = Object.entries(asked.headers).filter(([name]) => ["host", "origin", "cookie"].includes(name));
        const far = new WebSocket(
          `ws://127.0.0.1:${target}${asked.url}`,
          asked.headers["sec-websocket-protocol"] ?? [],
          { headers: Object.fromEntries(kept) },
        );
        socket.on("error", () => far.terminate());
        far.on("error", () => socket.destroy());
        far.once("open", () =>
          sockets.handleUpgrade(asked, socket, head, (near) => {
            for (const [from, to] of [
              [near, far],
              [far, near],
            ]) {
              from.on("message", (data: Buffer, binary) => {
                record(asked.url, to === far, data, binary);
                to.send(data, { binary });
              });
              // Codes below 4000 are not the application's, and some may not be sent.
              from.on("error", () => {}).on("close", (code) => to.close(code >= 4000 ? code : undefined));
            }
          }),
        );
      });
      await once(server.listen(port, "127.0.0.1"), "listening");
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
