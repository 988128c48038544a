// The demo's one link. Whoever opens it is signed in and sent on to link their browser, by the product's usual routes.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { ORIGIN_SECRET } from "../../apps/cloud/src/core/accounts/origin-secret.ts";
import { forwardTo } from "../support/forward.ts";
import { outputOf } from "../support/program.ts";
import { type Account, signIn } from "../support/sign-in.ts";
import type { System } from "../support/system.ts";

/** Only a page of the dashboard's own origin can store the origin secret. So the link's server stands in front of the system, at `url`. */
export async function serveSignInLink(system: System, account: Account) {
  const path = `/${randomBytes(18).toString("base64url")}`;

  async function letIn(request: IncomingMessage, response: ServerResponse) {
    try {
      const secret = randomUUID();
      const headers = { "user-agent": request.headers["user-agent"] ?? "", [ORIGIN_SECRET]: secret };
      const cookies = await signIn(system, account, headers);
      const { url } = JSON.parse(await outputOf(system.handback(["open", "--no-browser", "--json"])));
      response.writeHead(200, { "content-type": "text/html", "set-cookie": cookies, "cache-control": "no-store" });
      response.end(
        `<script>localStorage.setItem("${ORIGIN_SECRET}", "${secret}"); location.replace("${url}")</script>`,
      );
    } catch (error) {
      response.writeHead(503, { "content-type": "text/plain" }).end(`The demo could not let you in. ${error}`);
    }
  }

  const forward = forwardTo(system.port);
  const server = createServer((request, response) =>
    (request.url === path ? letIn : forward.request)(request, response),
  );
  const sockets = new Set<Duplex>();
  server.on("upgrade", forward.upgrade).on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://localhost:${(server.address() as AddressInfo).port}`;
  return {
    url,
    link: url + path,
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
