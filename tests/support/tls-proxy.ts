// A reverse proxy on loopback that ends TLS, with a certificate made for the test.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { forwardTo } from "./forward.ts";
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
  const server = createServer({ ...options, keepAliveTimeout: 0 });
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
      const forward = forwardTo(target, headersOf);
      server.on("request", forward.request).on("upgrade", forward.upgrade);
      await once(server.listen(port, "127.0.0.1"), "listening");
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
