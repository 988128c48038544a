/** Holds the relays' sockets in this process, and gets each command to its computer at least once. */

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SERVER_RESTARTS, watchHeartbeat } from "@handback/protocol/link/heartbeat";
import type { WebSocket } from "ws";
import { expireCommands, findPending, type Pending } from "../core/commands/delivery.ts";
import { dropGateways, markLost, reportGateway } from "../core/computers/presence.ts";
import { requireRate } from "../core/rate-limits.ts";
import type { Services } from "../core/services.ts";
import { authenticateRelay } from "./relay-handshake.ts";
import { RelayLink } from "./relay-link.ts";

/** How often the gateway reports that it lives, and looks for commands whose job was lost. */
const SWEEP_MILLISECONDS = 5000;
/** A command that was sent and has no outcome is sent again after this long. */
const RESEND_MILLISECONDS = 30_000;

export interface RelayGateway {
  /** Resolves when the socket has closed and its computer is marked offline. */
  serve(socket: WebSocket, request: IncomingMessage): Promise<void>;
  /** Closes the socket once what it has asked for is answered. */
  askToReconnect(socket: WebSocket): void;
  /** Call once its sockets have been served to their end. */
  close(): Promise<void>;
}

export async function openRelayGateway(services: Services): Promise<RelayGateway> {
  const gatewayId = randomUUID();
  const links = new Map<string, RelayLink>();
  /** The connections being served, from before each is written. */
  const serving = new Set<string>();
  const linkOf = new WeakMap<WebSocket, RelayLink>();
  const sentAt = new Map<string, number>();
  const closing = new AbortController();

  async function deliver(which: Pending, except?: string[]): Promise<void> {
    for (const { id, computerId, command } of await findPending(services, which, except)) {
      const link = links.get(computerId);
      link?.deliver(command);
      if (link) sentAt.set(id, services.now().getTime());
    }
  }

  /** Makes up for a removal that was not heard, and for a disconnection that could not be written. */
  async function reconcile(): Promise<void> {
    const opened = [...links.values()];
    const counted = await reportGateway(services, gatewayId);
    for (const link of opened) if (!counted.has(link.connectionId)) link.drop();
    const lost = [...counted].filter((connectionId) => !serving.has(connectionId));
    await markLost(services, gatewayId, lost);
  }

  async function sweep(): Promise<void> {
    const now = services.now().getTime();
    await reconcile();
    await dropGateways(services, gatewayId);
    await expireCommands(services);
    for (const [id, time] of sentAt) if (now - time > RESEND_MILLISECONDS) sentAt.delete(id);
    await deliver({ gatewayId }, [...sentAt.keys()]);
  }

  async function sweepUntilClosed(): Promise<void> {
    while (await sleep(SWEEP_MILLISECONDS, true, { signal: closing.signal }).catch(() => false)) {
      await sweep().catch((error) => services.log.warn({ err: error }, "the sweep failed"));
    }
  }

  async function serve(socket: WebSocket, request: IncomingMessage): Promise<void> {
    const closed = new Promise((resolve) => socket.once("close", resolve));
    watchHeartbeat(socket);
    const handshake = await authenticateRelay(services, socket, request.socket);
    if (!handshake) return;
    requireRate(services, handshake.actor, "sockets");
    const { computerId } = handshake.actor;
    const link = new RelayLink(services, socket, handshake);
    linkOf.set(socket, link);
    serving.add(link.connectionId);
    try {
      await link.open(gatewayId);
      links.set(computerId, link);
      await deliver({ computerId });
      await closed;
    } finally {
      if (links.get(computerId) === link) links.delete(computerId);
      await link.finish().finally(() => serving.delete(link.connectionId));
    }
  }

  await sweep();
  const stopWorking = await services.queue.work(gatewayId, ({ commandId }) => deliver({ id: commandId }));
  const sweeping = sweepUntilClosed();
  return {
    serve,
    askToReconnect(socket) {
      const link = linkOf.get(socket);
      if (link) link.leave();
      else socket.close(SERVER_RESTARTS.code, SERVER_RESTARTS.reason);
    },
    async close() {
      closing.abort();
      await sweeping;
      await stopWorking();
      await dropGateways(services, gatewayId, { isLeaving: true });
    },
  };
}
