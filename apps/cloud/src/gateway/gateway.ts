/** The two WebSocket endpoints. */
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { SERVER_RESTARTS } from "@handback/protocol/link/heartbeat";
import { LINK_PATH } from "@handback/protocol/link/messages";
import { isRefusal } from "@handback/protocol/refusal";
import { type WebSocket, WebSocketServer } from "ws";
import { DATABASE_AWAY } from "../core/outage.ts";
import type { Services } from "../core/services.ts";
import { LIVE_PATH } from "./browser-messages.ts";
import { serveBrowser } from "./browser-socket.ts";
import type { ChangeFeeds } from "./change-feed.ts";
import { openRelayGateway } from "./relay-gateway.ts";

/** A launched agent's largest call travels with its copy of the task. */
const RELAY_MESSAGE_BYTES = 2 * LIMITS.messageBytes;
/** A page sends only small orders and acknowledgements. */
const BROWSER_MESSAGE_BYTES = 256 * 1024;
/** Sockets are closed over this long, so that they do not all reach the next process at once. */
const SPREAD_MILLISECONDS = { each: 5, all: 5000 };
/** A sleeping laptop never answers the close, and is not waited for. */
const CLOSE_WAIT_MILLISECONDS = 5000;
/** The close code for a passing fault of the server's (IANA). */
const TRY_AGAIN_LATER = 1013;

export interface Gateway {
  /** False if the path is neither endpoint's. */
  upgrade(path: string, request: IncomingMessage, connection: Duplex, head: Buffer): boolean;
  /** Tells every socket to connect again, and resolves once they have gone. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

interface Endpoint {
  server: WebSocketServer;
  /** Browsers send cookies along with any site's request, and always say which site. Relays name none. */
  origin: string | undefined;
  serve(socket: WebSocket, request: IncomingMessage): Promise<void>;
  askToReconnect(socket: WebSocket): void;
}

export async function openGateway(services: Services): Promise<Gateway> {
  const relays = await openRelayGateway(services);
  const feeds: ChangeFeeds = new Map();
  const serving = new Set<Promise<void>>();
  const listen = (maxPayload: number): WebSocketServer => new WebSocketServer({ noServer: true, maxPayload });
  const endpoints = new Map<string, Endpoint>([
    [
      LINK_PATH,
      {
        server: listen(RELAY_MESSAGE_BYTES),
        origin: undefined,
        serve: relays.serve,
        askToReconnect: relays.askToReconnect,
      },
    ],
    [
      LIVE_PATH,
      {
        server: listen(BROWSER_MESSAGE_BYTES),
        origin: services.config.url,
        serve: (socket, request) => serveBrowser(services, feeds, socket, request),
        askToReconnect: (socket) => socket.close(SERVER_RESTARTS.code, SERVER_RESTARTS.reason),
      },
    ],
  ]);

  function serve(path: string, endpoint: Endpoint, socket: WebSocket, request: IncomingMessage): void {
    services.metrics.sockets.inc({ path });
    socket.once("close", () => services.metrics.sockets.dec({ path }));
    socket.on("error", (error) => services.log.debug({ err: error }, "a socket broke"));
    const served = endpoint.serve(socket, request).catch((error) => {
      if (!isRefusal(error)) services.log.warn({ err: error }, "could not serve a socket");
      // A paused socket would not read the other end's answer to the close.
      socket.resume();
      if (services.isDatabaseAway()) socket.close(TRY_AGAIN_LATER, DATABASE_AWAY);
      else socket.terminate();
    });
    serving.add(served);
    void served.then(() => serving.delete(served));
  }

  return {
    upgrade(path, request, connection, head) {
      const endpoint = endpoints.get(path);
      if (!endpoint) return false;
      const refuse = (status: string): unknown =>
        connection.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => connection.destroy());
      if (request.headers.origin !== endpoint.origin) refuse("403 Forbidden");
      else if (services.stopping.signal.aborted) refuse("503 Service Unavailable");
      else {
        endpoint.server.handleUpgrade(request, connection, head, (socket) => serve(path, endpoint, socket, request));
      }
      return true;
    },
    async drain() {
      const spread = Math.min(serving.size * SPREAD_MILLISECONDS.each, SPREAD_MILLISECONDS.all);
      for (const { server, askToReconnect } of endpoints.values()) {
        for (const socket of server.clients) {
          setTimeout(() => askToReconnect(socket), Math.random() * spread);
        }
      }
      await Promise.race([Promise.all(serving), sleep(spread + CLOSE_WAIT_MILLISECONDS, undefined, { ref: false })]);
    },
    async close() {
      for (const { server } of endpoints.values()) {
        server.close();
        for (const socket of server.clients) socket.terminate();
      }
      await Promise.all(serving);
      await relays.close();
    },
  };
}
