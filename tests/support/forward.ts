// Makes a server pass its requests and sockets on to another port of loopback.
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";

/** Gives the listeners for a server's `request` and `upgrade`. */
export function forwardTo(port: number, headersOf = (asked: IncomingMessage) => asked.headers) {
  return {
    request(asked: IncomingMessage, response: ServerResponse) {
      const { method, url: path } = asked;
      const onward = request({ host: "127.0.0.1", port, method, path, headers: headersOf(asked) }, (answer) =>
        pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
      );
      asked.pipe(onward.on("error", () => response.destroy()));
    },
    upgrade(asked: IncomingMessage, socket: Duplex) {
      const onward = connect(port, "127.0.0.1");
      const lines = Object.entries(headersOf(asked)).map(([name, value]) => `${name}: ${value}\r\n`);
      onward.write(`GET ${asked.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
      pipeline(socket, onward, socket, () => {});
    },
  };
}
