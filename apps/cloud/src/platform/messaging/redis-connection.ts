// A connection to Redis that mends itself, and fails commands at once while it is down.
import { once } from "node:events";
import { Redis } from "ioredis";
import { unreachable } from "../monitoring/describe-error.ts";
import type { Logger } from "../monitoring/log.ts";
import type { Keys } from "../secrets/keys.ts";

/** Also covers a server that accepts the connection and says nothing. */
const CONNECT_TIMEOUT_MS = 10_000;
/** A Redis that owes an answer for this long is taken for gone, and connected to afresh. */
const SILENCE_MS = 5_000;

/** Processes of one server share the secret and so the prefix. Another server on the same Redis gets its own. */
export function redisPrefix(keys: Keys): string {
  return `handback:${keys.derive("redis-prefix").toString("hex", 0, 8)}`;
}

export async function connectRedis(url: string, log: Logger): Promise<Redis> {
  const redis = new Redis(url, { enableOfflineQueue: false, maxRetriesPerRequest: 0, socketTimeout: SILENCE_MS });
  let connected = false;
  redis.on("error", (err) => log.debug({ err }, "Cannot reach Redis"));
  redis.on("ready", () => {
    connected = true;
  });
  redis.on("reconnecting", () => {
    if (connected) log.warn("Lost the connection to Redis; reconnecting");
    connected = false;
  });
  const timeout = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  try {
    await once(redis, "ready", { signal: timeout });
  } catch (error) {
    redis.disconnect();
    throw unreachable("REDIS_URL", url, timeout.aborted ? new Error("it does not answer") : error);
  }
  return redis;
}
