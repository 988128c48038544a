/** The plain HTTP routes that are not pages. */

import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseInput } from "@handback/protocol/input";
import { PAIRING_PATH, pairingRequest } from "@handback/protocol/link/pairing";
import express, { type Router } from "express";
import { pairComputer } from "../core/computers/pairing.ts";
import { SKILL_PATH } from "../core/links.ts";
import type { Services } from "../core/services.ts";
import { RELAY_PROGRAM, SKILL_FILE } from "../installation.ts";
import { createOauthRoutes } from "../oauth/routes.ts";
import { clientAddress } from "../platform/network/client-address.ts";
import { createImageRoutes } from "./image-routes.ts";
import { createPassRoute } from "./origin-secret.ts";
import { createTransferRoutes } from "./transfer-routes.ts";

export function createRoutes(services: Services, checkReady: () => Promise<void>): Router {
  const routes = express.Router().use(createImageRoutes(services), createOauthRoutes(services));
  routes.use(createRelayPackageRoute(), createTransferRoutes(services), createPassRoute(services));
  routes.get(SKILL_PATH, async (_request, response) => {
    response.type("text/markdown").send(await readFile(SKILL_FILE, "utf8"));
  });
  routes.get("/healthz", (_request, response) => {
    response.type("text").send("ok\n");
  });
  routes.get("/readyz", async (_request, response) => {
    await checkReady();
    response.type("text").send("ok\n");
  });
  routes.post(PAIRING_PATH, express.json({ limit: "4kb" }), async (request, response) => {
    response.json(await pairComputer(services, parseInput(pairingRequest, request.body), clientAddress(request)));
  });
  return routes;
}

/** Hands out the relay that was built with this server, for `npm install -g`. */
export function createRelayPackageRoute(file: string = join(dirname(RELAY_PROGRAM), "relay.tgz")): Router {
  return express.Router().get("/relay.tgz", async (_request, response) => {
    const content = await readFile(file);
    // The address outlives an upgrade, and npm would install a copy that it had been allowed to keep.
    response.set("cache-control", "no-store").type("application/gzip").send(content);
  });
}
