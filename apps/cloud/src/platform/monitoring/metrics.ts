// What the process counts for Prometheus. Every label comes from a fixed set: none names a person or a workspace.
import type pg from "pg";
import { Counter, Gauge, Histogram, Registry } from "prom-client";

/** In seconds. The last holds a whole wait of `ask_user`. */
const DURATIONS = [0.005, 0.025, 0.1, 0.25, 1, 5, 60];

export interface Metrics {
  registry: Registry;
  requests: Histogram<"route" | "method" | "status">;
  tools: Counter<"tool" | "outcome">;
  sockets: Gauge<"path">;
  limited: Counter<"limit">;
  pruned: Counter<"table">;
}

export function createMetrics(pool: pg.Pool): Metrics {
  const registry = new Registry();
  const about = <Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): { name: string; help: string; labelNames: Label[]; registers: Registry[] } => ({
    name: `handback_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  new Gauge({
    ...about("database_connections", "The pool's connections, and those who wait for one.", "state"),
    collect() {
      this.set({ state: "busy" }, pool.totalCount - pool.idleCount);
      this.set({ state: "idle" }, pool.idleCount);
      this.set({ state: "awaited" }, pool.waitingCount);
    },
  });
  return {
    registry,
    requests: new Histogram({
      ...about("http_request_duration_seconds", "HTTP requests.", "route", "method", "status"),
      buckets: DURATIONS,
    }),
    tools: new Counter(about("tool_calls_total", "Calls to the hosted MCP server's tools.", "tool", "outcome")),
    sockets: new Gauge(about("sockets", "Open WebSockets.", "path")),
    limited: new Counter(about("limited_total", "What a rate limit or a quota refused or held back.", "limit")),
    pruned: new Counter(about("pruned_total", "Old rows and files that were deleted.", "table")),
  };
}
