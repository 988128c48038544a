import { setMaxListeners } from "node:events";
import { openDatabase } from "@handback/db/database";
import type { Services } from "../core/services.ts";
import { createPoolShares } from "../platform/database/pool-shares.ts";
import { createThrottle } from "../platform/limits/throttle.ts";
import { openOutbox } from "../platform/mail/outbox.ts";
import { createMetrics } from "../platform/monitoring/metrics.ts";
import { createPushSender } from "../platform/network/web-push.ts";
import type { Platform } from "../platform/platform.ts";

export function createServices(platform: Omit<Platform, "checkReady" | "close">): Services {
  const { config, keys, pool, files, rates, bus, queue, jobs, log } = platform;
  const now = (): Date => new Date();
  const database = openDatabase(pool);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  return {
    config,
    keys,
    bus,
    queue,
    jobs,
    log,
    now,
    database,
    isDatabaseAway: () => pool.isCut,
    mail: config.mail && openOutbox(config.mail, database, platform),
    files,
    rates,
    stopping,
    push: createPushSender(keys, config.url),
    poolShares: createPoolShares(Math.floor(config.databaseConnections / 2)),
    metrics: createMetrics(pool),
    throttle: createThrottle(pool, keys),
  };
}
