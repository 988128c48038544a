import { once } from "node:events";
import express from "express";
import { collectDefaultMetrics } from "prom-client";
import type { FirstRun, Services } from "../core/services.ts";
import { Closers } from "../platform/closers.ts";
import type { Platform } from "../platform/platform.ts";
import { createServices } from "./create-services.ts";
import { openDashboard } from "./dashboard.ts";
import { listen } from "./listen.ts";
import { pruneUntilStopped } from "./pruning.ts";

export interface ServerOptions {
  firstRun?: FirstRun | undefined;
  /** Compiles pages on demand and reloads them as they change. */
  dev?: boolean;
}

/** Serves everything on the configured port. Closing it drains it first. The platform stays the caller's to close. */
export function startServer(
  platform: Platform,
  { firstRun, dev = false }: ServerOptions = {},
): Promise<{ close(): Promise<void> }> {
  return Closers.guard(async (closers) => {
    const services = { ...createServices(platform), firstRun };
    const dashboard = await openDashboard(services, { dev });
    closers.add(dashboard.close);
    closers.add(await serveMetrics(services));
    const listening = await listen(services, platform.checkReady, dashboard);
    closers.add(listening.close);
    const pruning = pruneUntilStopped(services);
    closers.add(() => Promise.all([listening.drain(services.config.drainSeconds * 1000), pruning]));
    return { close: closers.close };
  });
}

/** Serves Prometheus its metrics, on a port of their own. Gives the way to stop. */
async function serveMetrics({ config, metrics: { registry } }: Services): Promise<() => void> {
  if (!config.metrics) return () => {};
  collectDefaultMetrics({ register: registry });
  const application = express()
    .disable("x-powered-by")
    .get("/metrics", async (_request, response) => {
      response.type(registry.contentType).send(await registry.metrics());
    });
  const server = application.listen(config.metrics.port, config.metrics.host);
  await once(server, "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`Cannot listen on HANDBACK_METRICS_PORT ${config.metrics?.port} (${code}). Choose another.`);
  });
  return () => server.close().closeAllConnections();
}
