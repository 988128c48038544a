/** The keeper's connection to the relay, which may be restarting at any moment. */
import { EventEmitter, once } from "node:events";
import { Refusal } from "@handback/protocol/refusal";
import type { Peer } from "../ipc/peer.ts";
import type { McpRequest, McpResponse, RelayMethods } from "./contract.ts";

/** Longer than a restart, and shorter than any CLI waits for a tool. */
const TIMEOUT_MILLISECONDS = 30_000;

const NO_RELAY =
  "The Handback relay on this computer is not running, so the call was not made. " +
  "Go on with your work and try again later. If it stays down, tell the user.";
const INTERRUPTED =
  "The Handback relay restarted during the call, which may or may not have taken effect. " +
  "start_task and finish_task are safe to repeat.";

function readCall(body: string): { id?: unknown; method?: unknown } {
  try {
    return JSON.parse(body) ?? {};
  } catch {
    return {};
  }
}

/** A JSON-RPC error rather than an HTTP error, so that the agent reads it and its CLI keeps the connection. */
function failure(body: string, message: string): McpResponse {
  const { id = null } = readCall(body);
  return {
    status: id === null ? 503 : 200,
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32603, message } }),
  };
}

export class RelayConnection {
  peer: Peer<RelayMethods> | undefined;
  private readonly events = new EventEmitter().setMaxListeners(0);

  connect(relay: Peer<RelayMethods>): void {
    this.peer = relay;
    this.events.emit("connected");
  }

  disconnect(peer: Peer<RelayMethods>): void {
    if (this.peer === peer) this.peer = undefined;
  }

  require(): Peer<RelayMethods> {
    if (!this.peer) throw new Refusal("unavailable", "The relay is not running.");
    return this.peer;
  }

  async forward(request: McpRequest, signal: AbortSignal): Promise<McpResponse> {
    const relay = this.peer ?? (await this.nextRelay());
    signal.throwIfAborted();
    if (!relay) return failure(request.body, NO_RELAY);
    try {
      return await relay.call("mcp", request, signal);
    } catch {
      // Only a tool can have had an effect. Anything else is safe to send to the next relay.
      const isSafe = readCall(request.body).method !== "tools/call" && this.peer !== relay;
      return isSafe ? this.forward(request, signal) : failure(request.body, INTERRUPTED);
    }
  }

  private async nextRelay(): Promise<Peer<RelayMethods> | undefined> {
    await once(this.events, "connected", { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) }).catch(() => undefined);
    return this.peer;
  }
}
