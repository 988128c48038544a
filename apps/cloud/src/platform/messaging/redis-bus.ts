// The bus between processes. Subscribers in the publishing process hear a message directly.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { Logger } from "../monitoring/log.ts";
import type { Bus } from "./bus.ts";
import { createLocalBus } from "./bus.ts";

/** Each message starts with its sender's mark, so that the sender can drop the echo. */
const MARK_BYTES = 8;
/** A Redis that has gone silent holds a request up for this long at most. */
const SUBSCRIBE_MILLISECONDS = 2000;
/** A connection that is asked nothing never notices that Redis has gone silent. */
const PING_MILLISECONDS = 1000;
/** Says that its sender could not publish for a while. */
const GAP_TOPIC = "gap";

export function createRedisBus(redis: Redis, prefix: string, log: Logger): Bus & { close(): void } {
  const local = createLocalBus(log);
  const mark = randomBytes(MARK_BYTES);
  const channelPrefix = `${prefix}:bus:`;
  const subscriber = redis.duplicate({ enableOfflineQueue: true, maxRetriesPerRequest: null });
  let isDown = false;
  let gaps = 0;
  const countGap = (): void => {
    gaps += 1;
  };
  subscriber.on("close", () => {
    isDown = true;
  });
  subscriber.on("ready", () => {
    // The answer comes after those that renew the subscriptions.
    if (isDown) subscriber.ping().then(countGap, countGap);
    isDown = false;
  });
  const pinging = setInterval(() => {
    if (subscriber.status === "ready") subscriber.ping().catch(() => undefined);
  }, PING_MILLISECONDS).unref();
  subscriber.on("error", (err) => log.debug({ err }, "The bus cannot reach Redis"));
  subscriber.on("messageBuffer", (channel: Buffer, message: Buffer) => {
    if (mark.equals(message.subarray(0, MARK_BYTES))) return;
    local.publish(channel.toString().slice(channelPrefix.length), message.subarray(MARK_BYTES));
  });

  const bus: Bus = {
    isCutOff: () => isDown || redis.status !== "ready",
    gaps: () => gaps,
    send: (topic, payload) => (local.hasSubscribers(topic) ? local : bus).publish(topic, payload),

    publish(topic, payload) {
      local.publish(topic, payload);
      redis
        .publish(channelPrefix + topic, Buffer.concat([mark, payload]))
        .catch((err) => log.debug({ err, topic }, "A message stayed in this process"));
    },

    async subscribe(topic, listener) {
      const leaveLocal = await local.subscribe(topic, listener);
      const leave = (): void => {
        leaveLocal();
        if (local.hasSubscribers(topic)) return;
        subscriber
          .unsubscribe(channelPrefix + topic)
          .catch((err) => log.debug({ err, topic }, "Could not unsubscribe"));
      };
      // While Redis is down it goes on in the background. Those who wait for a change read the database again anyway.
      const subscribed = subscriber
        .subscribe(channelPrefix + topic)
        .catch((err) => log.debug({ err, topic }, "Could not subscribe"));
      if (!isDown) await Promise.race([subscribed, sleep(SUBSCRIBE_MILLISECONDS, undefined, { ref: false })]);
      return leave;
    },
  };
  void bus.subscribe(GAP_TOPIC, countGap);
  redis.on("ready", () => bus.publish(GAP_TOPIC, Buffer.alloc(0)));

  return {
    ...bus,
    close() {
      clearInterval(pinging);
      subscriber.disconnect();
    },
  };
}
