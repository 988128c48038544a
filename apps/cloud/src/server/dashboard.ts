/** Runs the Next application inside this process. */
import { EventEmitter } from "node:events";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { LIMITS } from "@handback/protocol/limits";
import next from "next";
import type { Services } from "../core/services.ts";
import { ADDRESS_HEADER, shareServices } from "../core/shared-services.ts";
import { CLOUD_FOLDER } from "../installation.ts";
import { directUrl } from "../platform/config/direct-url.ts";
import { clientAddress } from "../platform/network/client-address.ts";
import { nameRoute } from "./observe-request.ts";
import { askForOriginSecret } from "./origin-secret.ts";
import { needsDatabase, sendOutagePage } from "./outage-page.ts";
import { redirectToOwnAddress } from "./own-address.ts";

export interface Dashboard {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): void;
  close(): Promise<void>;
}

/** Next reads a body whole before it looks at it. */
function bodyProblem({ headers }: IncomingMessage): number | null {
  if (headers["transfer-encoding"]) return 411;
  return Number(headers["content-length"] ?? 0) > LIMITS.messageBytes ? 413 : null;
}

/** Next prints how long its configuration took to load, whatever its `quiet` option says. */
async function withoutConfigTiming(prepare: () => Promise<void>): Promise<void> {
  const { log } = console;
  console.log = (...parts: unknown[]): void => {
    if (!parts.join(" ").includes("Running next.config")) log(...parts);
  };
  await prepare().finally(() => {
    console.log = log;
  });
}

export async function openDashboard(services: Services, { dev }: { dev: boolean }): Promise<Dashboard> {
  const { url, port } = services.config;
  const own = new URL(url);
  shareServices(services);
  process.env.NEXTAUTH_URL = url;
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  // In place of the build's key, which is public.
  process.env.NEXT_SERVER_ACTIONS_ENCRYPTION_KEY = services.keys.derive("server-actions").toString("base64");
  const routeOf = dev ? (): string => "page" : await readPageRoutes();
  // Next would close any socket whose path it knows, so it hears only the upgrades that are passed to it.
  const upgrades = new EventEmitter();
  const application = next({ dev, dir: CLOUD_FOLDER, port, hostname: own.hostname, httpServer: upgrades as Server });
  await withoutConfigTiming(() => application.prepare());
  // After an action that redirects, Next fetches the next page from here, with the user's cookies.
  process.env.__NEXT_PRIVATE_ORIGIN = directUrl(services.config);
  const render = application.getRequestHandler();

  return {
    async handle(request, response) {
      nameRoute(request, routeOf(request.url ?? ""));
      const problem = bodyProblem(request);
      if (problem) return void response.writeHead(problem, { connection: "close" }).end();
      if (redirectToOwnAddress(request, response, own)) return;
      if (services.isDatabaseAway() && needsDatabase(request)) return sendOutagePage(response);
      if (askForOriginSecret(services, request, response)) return;
      request.headers[ADDRESS_HEADER] = clientAddress(request);
      // Server actions compare the origin with this, which a proxy may not pass on and a client must not choose.
      request.headers["x-forwarded-host"] = own.host;
      await render(request, response);
    },
    upgrade(request, connection, head) {
      if (!dev || !upgrades.emit("upgrade", request, connection, head)) connection.destroy();
    },
    close: () => application.close(),
  };
}

/** Which of the dashboard's routes a path belongs to, by the build's own list. */
type Routes = { page: string; regex: string }[];

export async function readPageRoutes(): Promise<(url: string) => string> {
  const text = await readFile(join(CLOUD_FOLDER, ".next/routes-manifest.json"), "utf8");
  const { staticRoutes, dynamicRoutes }: Record<"staticRoutes" | "dynamicRoutes", Routes> = JSON.parse(text);
  const routes = [{ page: "/_next/static", regex: "^/_next/static/" }, ...staticRoutes, ...dynamicRoutes].map(
    ({ page, regex }) => ({ page, pattern: new RegExp(regex) }),
  );
  return (url) => {
    const [path = ""] = url.split("?", 1);
    return routes.find(({ pattern }) => pattern.test(path))?.page ?? "other";
  };
}
