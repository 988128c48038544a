// The demo's one link. Whoever opens it is signed in and sent on to link their browser, by the product's usual routes.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { outputOf } from "../support/program.ts";
import { type Account, signIn } from "../support/sign-in.ts";
import type { System } from "../support/system.ts";

/** A browser shares its cookies between the ports of `localhost`, so those set here count for the dashboard. */
export async function serveSignInLink(system: System, account: Account) {
  const path = `/${randomBytes(18).toString("base64url")}`;
  const server = createServer(async (request, response) => {
    if (request.url !== path) return void response.writeHead(404).end("Open the whole link that the demo printed.");
    try {
      const cookies = await signIn(system, account, request.headers["user-agent"]);
      const { url } = JSON.parse(await outputOf(system.handback(["open", "--no-browser", "--json"])));
      response.writeHead(303, { location: url, "set-cookie": cookies, "cache-control": "no-store" }).end();
    } catch (error) {
      response.writeHead(503, { "content-type": "text/plain" }).end(`The demo could not let you in. ${error}`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    link: `http://localhost:${(server.address() as AddressInfo).port}${path}`,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
