// Opens everything that a server stands on: keys, database, bus, queue and log.
import { Refusal } from "@handback/protocol/refusal";
import { startPrivateRedis } from "../embedded/redis.ts";
import { Closers } from "./closers.ts";
import type { Config } from "./config/config.ts";
import type { CuttablePool } from "./database/cuttable-pool.ts";
import { takeServerLock } from "./database/server-lock.ts";
import type { FileStore } from "./files/file-store.ts";
import { prepareFileStore } from "./files/open-files.ts";
import { openRates, type Rates } from "./limits/rates.ts";
import { hearAdminCommands } from "./messaging/admin-bus.ts";
import { openPostgresQueue, openRedisQueue } from "./messaging/bullmq-queue.ts";
import type { Bus } from "./messaging/bus.ts";
import { createLocalBus } from "./messaging/bus.ts";
import type { CommandQueue, JobQueue } from "./messaging/queues.ts";
import { createRedisBus } from "./messaging/redis-bus.ts";
import { connectRedis, redisPrefix } from "./messaging/redis-connection.ts";
import type { Logger } from "./monitoring/log.ts";
import type { Keys } from "./secrets/keys.ts";
import { openStorage } from "./storage.ts";

export interface Platform {
  config: Config;
  keys: Keys;
  /** Migrated, and under a role that cannot bypass row-level security. */
  pool: CuttablePool;
  files: FileStore;
  rates: Rates;
  bus: Bus;
  queue: CommandQueue;
  jobs: JobQueue;
  log: Logger;
  /** Rejects while a service is out of reach. */
  checkReady(): Promise<void>;
  close(): Promise<void>;
}

export interface PlatformOptions {
  log: Logger;
  /** A Redis or Valkey program to run when there is no REDIS_URL. With neither, the queue lives in Postgres. */
  redisProgram?: string;
}

/** Why it fails is logged where the connection is lost, and not at every probe. */
async function requireAnswer(service: string, ask: () => Promise<unknown>): Promise<void> {
  await ask().catch(() => {
    throw new Refusal("unavailable", `The server cannot reach ${service}.`);
  });
}

export function openPlatform(config: Config, { log, redisProgram }: PlatformOptions): Promise<Platform> {
  return Closers.guard(async (closers) => {
    const privateRedis =
      !config.redisUrl && redisProgram ? await startPrivateRedis(config.home, redisProgram) : undefined;
    closers.add(() => privateRedis?.stop());
    const redisUrl = config.redisUrl ?? privateRedis?.url;
    const redis = redisUrl ? await connectRedis(redisUrl, log) : undefined;
    closers.add(() => redis?.disconnect());

    const { keys, pool, files, settings, close } = await openStorage(config, "server", log);
    closers.add(close);
    const localBus = createLocalBus(log);
    const lock = await takeServerLock(settings, Boolean(config.redisUrl), keys, pool, log, (client) =>
      hearAdminCommands(client, localBus),
    );
    closers.add(lock.release);
    await prepareFileStore(files, config, log);

    const prefix = redisPrefix(keys);
    const queue = redis && redisUrl ? openRedisQueue(redis, redisUrl, prefix, log) : openPostgresQueue(settings, log);
    closers.add(queue.close);
    // No other process can be listening on a private Redis.
    const sharedBus = redis && config.redisUrl ? createRedisBus(redis, prefix, log) : undefined;
    closers.add(() => sharedBus?.close());
    const rates = openRates(config.rateFactor, redis && config.redisUrl ? { redis, prefix } : undefined);
    closers.add(rates.close);

    async function checkReady(): Promise<void> {
      await Promise.all([
        requireAnswer("Postgres", async () => {
          lock.assertHeld();
          await pool.query("SELECT 1");
        }),
        requireAnswer("Redis", async () => redis?.ping()),
        files.check(),
      ]);
    }
    return {
      config,
      keys,
      pool,
      files,
      rates,
      bus: sharedBus ?? localBus,
      queue,
      jobs: queue.jobs,
      log,
      checkReady,
      close: closers.close,
    };
  });
}
