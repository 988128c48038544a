/** Queues a check of the Inboxes that each of this process's changes may alter. No operation waits for that. */

import { readChange, topicOf } from "../changes.ts";
import type { Services } from "../services.ts";
import { TOPICS } from "../topics.ts";
import { NOTIFICATION_JOBS, queueInboxChecks, type Recipients, runNotificationJob } from "./notify.ts";

/** Changes come in bursts, and what is dealt with at once needs no notification. */
const GATHER_MILLISECONDS = 1000;
/** After a restart, every computer's account changes within seconds. */
const ACCOUNTS_AT_ONCE = 1000;

/** Runs until the returned function is called. */
export async function startNotifier(services: Services): Promise<() => Promise<void>> {
  const stopWorking = await services.jobs.work(NOTIFICATION_JOBS, (data) => runNotificationJob(services, data));
  // The queue may have lost its jobs while no process ran.
  const changed = new Map<string, Recipients>([["everyone", {}]]);
  let queueing: Promise<void> | undefined;

  /** What fails stays for the next try. */
  async function queueTogether(entries: [topic: string, Recipients][], recipients: Recipients): Promise<void> {
    for (const [topic] of entries) changed.delete(topic);
    await queueInboxChecks(services, recipients).catch((error: unknown) => {
      for (const entry of entries) changed.set(...entry);
      throw error;
    });
  }

  async function queueChanged(): Promise<void> {
    const accounts = [...changed].filter(([, { userIds }]) => userIds);
    const others = [...changed].filter(([, { userIds }]) => !userIds);
    for (const entry of others) await queueTogether([entry], entry[1]);
    while (accounts.length > 0) {
      const entries = accounts.splice(0, ACCOUNTS_AT_ONCE);
      await queueTogether(entries, { userIds: entries.flatMap(([, { userIds = [] }]) => userIds) });
    }
  }

  const unsubscribe = await services.bus.subscribe(TOPICS.notifier, (payload) => {
    const change = readChange(payload);
    changed.set(
      topicOf(change),
      "userId" in change ? { userIds: [change.userId] } : { workspaceId: change.workspaceId },
    );
  });
  const timer = setInterval(() => {
    queueing ??= queueChanged()
      .catch((error: unknown) => services.log.debug({ err: error }, "notifications wait for the queue"))
      .finally(() => {
        queueing = undefined;
      });
  }, GATHER_MILLISECONDS);

  return async () => {
    clearInterval(timer);
    unsubscribe();
    await queueing;
    await stopWorking();
  };
}
