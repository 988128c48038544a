/** The one HTTP server, which sends each request to its entry point. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@handback/protocol/refusal";
import express, { type ErrorRequestHandler } from "express";
import { composeMail } from "../core/accounts/compose-mail.ts";
import { noteMailOutcome } from "../core/accounts/mail-outcome.ts";
import { MCP_PATH } from "../core/links.ts";
import { startNotifier } from "../core/notifications/notifier.ts";
import type { Services } from "../core/services.ts";
import { openGateway } from "../gateway/gateway.ts";
import { createMcpEndpoint } from "../mcp/endpoint.ts";
import { Closers } from "../platform/closers.ts";
import { createAddressReader } from "../platform/network/client-address.ts";
import type { Dashboard } from "./dashboard.ts";
import { Draining } from "./draining.ts";
import { answerError } from "./http-errors.ts";
import { nameRoute, observeRequest } from "./observe-request.ts";
import { createOriginSecretReader } from "./origin-secret.ts";
import { createRoutes } from "./routes.ts";

/** How long requests in flight get to finish, once the server takes no more. */
const FINISH_MILLISECONDS = 15_000;
/** Longer than proxies keep an idle connection, so that they end it and never send a request into one that is closing. */
const KEEP_ALIVE_MILLISECONDS = 75_000;

export interface Listening {
  /** Fails `/readyz` and serves on for that long. Then it takes nothing new, and lets what is under way finish. */
  drain(noticeMilliseconds: number): Promise<void>;
  /** Cuts whatever is still open. */
  close(): Promise<void>;
}

function pathOf(request: IncomingMessage): string {
  return (request.url ?? "").replace(/\/?(\?.*)?$/s, "");
}

/** Without a dashboard it serves agents and relays only. */
export function listen(services: Services, checkReady: () => Promise<void>, dashboard?: Dashboard): Promise<Listening> {
  return Closers.guard(async (closers) => {
    if (services.mail)
      closers.add(await services.mail.work(composeMail.bind(null, services), noteMailOutcome.bind(null, services)));
    closers.add(await startNotifier(services));
    const gateway = await openGateway(services);
    const mcp = createMcpEndpoint(services);
    const readAddress = createAddressReader(services.config);
    const readOriginSecret = createOriginSecretReader(services);
    const checkServing = async (): Promise<void> => {
      if (draining.hasBegun) throw new Refusal("unavailable", "This server is shutting down.");
      await checkReady();
    };
    const onError: ErrorRequestHandler = (error, _request, response, _next) => answerError(services, response, error);
    const application = express().disable("x-powered-by").use(createRoutes(services, checkServing));
    if (dashboard) application.use((request, response) => dashboard.handle(request, response));
    application.use(onError);

    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MILLISECONDS }, (request, response) => {
      readAddress(request);
      readOriginSecret(request);
      observeRequest(services, request, response);
      if (pathOf(request) === MCP_PATH) {
        nameRoute(request, MCP_PATH);
        mcp.handle(request, response).catch((error) => answerError(services, response, error));
      } else application(request, response);
    });
    const draining = new Draining(server);
    server.on("upgrade", (request, connection, head) => {
      connection.on("error", () => connection.destroy());
      readAddress(request);
      readOriginSecret(request);
      if (gateway.upgrade(pathOf(request), request, connection, head)) return;
      if (dashboard) dashboard.upgrade(request, connection, head);
      else connection.destroy();
    });
    closers.add(gateway.close);
    closers.add(mcp.close);
    closers.add(() => server.close().closeAllConnections());
    await once(server.listen(services.config.port, services.config.host), "listening");
    return {
      close: closers.close,
      async drain(noticeMilliseconds) {
        draining.begin();
        await sleep(noticeMilliseconds);
        services.stopping.abort();
        const finished = Promise.all([draining.finish(), gateway.drain()]);
        await Promise.race([finished, sleep(FINISH_MILLISECONDS, undefined, { ref: false })]);
      },
    };
  });
}
