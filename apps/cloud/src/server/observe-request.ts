/** A line in the log and a count for each request. They name the route's pattern: a path or a query may hold a token. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Services } from "../core/services.ts";
import { clientAddress } from "../platform/network/client-address.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"];
const PROBES = ["/healthz", "/readyz"];
/** As nginx logs a client that left before the answer. */
const CLIENT_LEFT = 499;

const routeNames = new WeakMap<IncomingMessage, string>();

/** For a request that no Express route answers. The name must come from a fixed set. */
export function nameRoute(request: IncomingMessage, pattern: string): void {
  routeNames.set(request, pattern);
}

/** Express notes the route that it took, or else the fixed path at which the handler is mounted. */
function routeOf(request: IncomingMessage & { route?: { path: unknown }; baseUrl?: string }): string {
  const pattern = routeNames.get(request) ?? request.baseUrl?.toLowerCase().replace(/\/+$/, "");
  return pattern || String(request.route?.path ?? "other");
}

export function observeRequest({ log, metrics }: Services, request: IncomingMessage, response: ServerResponse): void {
  const began = performance.now();
  response.once("close", () => {
    const milliseconds = performance.now() - began;
    const route = routeOf(request);
    const method = METHODS.find((known) => known === request.method) ?? "other";
    const status = response.headersSent ? response.statusCode : CLIENT_LEFT;
    metrics.requests.observe({ route, method, status }, milliseconds / 1000);
    const line = { method, route, status, ms: Math.round(milliseconds), address: clientAddress(request) };
    log[status === 200 && PROBES.includes(route) ? "debug" : "info"](line, "request");
  });
}
