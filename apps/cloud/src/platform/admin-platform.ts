// What a short command stands on, beside a running server or without one.

import { Closers } from "./closers.ts";
import type { Config } from "./config/config.ts";
import { openRates } from "./limits/rates.ts";
import { createAdminBus } from "./messaging/admin-bus.ts";
import { openPostgresQueue, openRedisQueue } from "./messaging/bullmq-queue.ts";
import { createRedisBus } from "./messaging/redis-bus.ts";
import { connectRedis, redisPrefix } from "./messaging/redis-connection.ts";
import type { Logger } from "./monitoring/log.ts";
import type { Platform } from "./platform.ts";
import { openStorage } from "./storage.ts";

/** Servers hear its announcements through a shared Redis. Without one, the one server hears them through Postgres. */
export function openAdminPlatform(config: Config, log: Logger): Promise<Omit<Platform, "checkReady">> {
  return Closers.guard(async (closers) => {
    const { keys, pool, files, settings, close } = await openStorage(config, "admin", log);
    closers.add(close);
    const { redisUrl } = config;
    // Locking someone out must not wait for Redis to come back.
    const redis = redisUrl
      ? await connectRedis(redisUrl, log).catch((err) => log.warn({ err }, "Going on without Redis"))
      : undefined;
    // Unlike disconnecting, this lets what was published go out first.
    closers.add(() => redis?.quit().catch(() => redis.disconnect()));
    const prefix = redisPrefix(keys);
    const queue = redis && redisUrl ? openRedisQueue(redis, redisUrl, prefix, log) : openPostgresQueue(settings, log);
    closers.add(queue.close);
    const bus = redis ? createRedisBus(redis, prefix, log) : createAdminBus(pool, log);
    closers.add(() => bus.close());
    const rates = openRates(config.rateFactor);
    closers.add(rates.close);
    return { config, keys, pool, files, bus, queue, jobs: queue.jobs, rates, log, close: closers.close };
  });
}
