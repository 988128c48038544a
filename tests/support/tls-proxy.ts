// A reverse proxy on loopback that ends TLS, with a certificate made for the test.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { findFreePort, makeScratchFolder } from "./scratch.ts";

/** Browsers keep any name under localhost on this computer. */
const NAME = "handback.localhost";

/** What becomes of Host: passed on, rewritten with the original in X-Forwarded-Host, or rewritten without a trace. */
export type HostHandling = "kept" | "forwarded" | "hidden";

/** `certificate` is a file for NODE_EXTRA_CA_CERTS, and `options` are for a server. */
export function makeCertificate() {
  const folder = makeScratchFolder("tls");
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const subject = ["-subj", `/CN=${NAME}`, "-addext", `subjectAltName=DNS:${NAME},IP:127.0.0.1`];
  const files = ["-keyout", key, "-out", certificate];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], { stdio: "pipe" });
  return { certificate, options: { key: readFileSync(key), cert: readFileSync(certificate) } };
}

export async function prepareTlsProxy() {
  let handling: HostHandling = "kept";
  const { certificate, options } = makeCertificate();
  const port = await findFreePort();
  const server = createServer(options);
  const sockets = new Set<Duplex>();
  server.on("connection", (socket) => sockets.add(socket));

  return {
    url: `https://${NAME}:${port}`,
    /** For Node, which may not resolve the name. */
    numericUrl: `https://127.0.0.1:${port}`,
    certificate,
    handleHost(next: HostHandling) {
      handling = next;
    },
    async start(target: number) {
      const headersOf = ({ headers }: IncomingMessage) => ({
        ...headers,
        ...(handling !== "kept" && { host: `127.0.0.1:${target}` }),
        ...(handling !== "hidden" && { "x-forwarded-host": headers.host, "x-forwarded-proto": "https" }),
      });
      server.on("request", (asked, response) => {
        const { method, url: path } = asked;
        const onward = request({ host: "127.0.0.1", port: target, method, path, headers: headersOf(asked) }, (answer) =>
          pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
        );
        asked.pipe(onward.on("error", () => response.destroy()));
      });
      server.on("upgrade", (asked, socket) => {
        const onward = connect(target, "127.0.0.1");
        const lines = Object.entries(headersOf(asked)).map(([name, value]) => `${name}: ${value}\r\n`);
        onward.write(`GET ${asked.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
        pipeline(socket, onward, socket, () => {});
      });
      await once(server.listen(port, "127.0.0.1"), "listening");
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
