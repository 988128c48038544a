import type { Logger } from "../monitoring/log.ts";
/** Publish and subscribe between the parts of the cloud, in one process or several. Nothing is stored. */
export interface Bus {
  /** Reaches each current subscriber once, in the order published by this process. Never throws. */
  publish(topic: string, payload: Buffer): void;
  /** The same for a topic that has one subscriber. If that is in this process, no other process hears of it. */
  send(topic: string, payload: Buffer): void;
  /** Resolves, with the way to unsubscribe, once every later message on the topic will be heard, or it is clear that Redis is down. */
  subscribe(topic: string, listener: (payload: Buffer) => void): Promise<() => void>;
  /** While true, what other processes publish is not heard. */
  isCutOff(): boolean;
  /** Goes up whenever messages between processes may have been lost. */
  gaps(): number;
}

/** The bus within one process. */
interface Subscription {
  listener(payload: Buffer): void;
}

export interface LocalBus extends Bus {
  hasSubscribers(topic: string): boolean;
}

export function createLocalBus(log: Logger): LocalBus {
  const topics = new Map<string, Set<Subscription>>();
  const bus: LocalBus = {
    hasSubscribers: (topic) => topics.has(topic),
    isCutOff: () => false,
    gaps: () => 0,
    send: (topic, payload) => bus.publish(topic, payload),

    publish(topic, payload) {
      const subscriptions = topics.get(topic);
      for (const subscription of subscriptions ?? []) {
        // Deferred, so that what a listener publishes cannot overtake the message it is answering.
        queueMicrotask(() => {
          try {
            if (subscriptions?.has(subscription)) subscription.listener(payload);
          } catch (err) {
            log.error({ err, topic }, "A subscriber failed");
          }
        });
      }
    },

    async subscribe(topic, listener) {
      const subscription = { listener };
      const subscriptions = topics.get(topic) ?? new Set();
      topics.set(topic, subscriptions.add(subscription));
      return () => {
        if (subscriptions.delete(subscription) && subscriptions.size === 0) topics.delete(topic);
      };
    },
  };
  return bus;
}
