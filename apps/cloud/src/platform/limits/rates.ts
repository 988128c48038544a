// Rate limits. A process counts in memory, so no request waits for Redis, and adds its counts to the others' there.

import type { Redis } from "ioredis";
import pLimit from "p-limit";

export const RATES = {
  /** Fifty a second, where a busy agent makes one. */
  token: { allowed: 3000, seconds: 60 },
  /** All of one person's hosted agents, so that more tokens or workspaces gain them little. */
  agents: { allowed: 12_000, seconds: 60 },
  workspace: { allowed: 30_000, seconds: 60 },
  /** Past this a relay is slowed and not refused. The window is short, so that it does not take the link for dead. */
  computers: { allowed: 3000, seconds: 10 },
  actions: { allowed: 1200, seconds: 60 },
  /** Sockets opened, and terminals opened on them. */
  sockets: { allowed: 1200, seconds: 60 },
} as const;
export type RateKind = keyof typeof RATES;

/** How long what other processes let through can go unnoticed. */
const SHARE_MILLISECONDS = 250;

export interface Rates {
  /** Counts one use against each and gives 0, or counts nothing and gives the milliseconds to wait. */
  spend(payers: Partial<Record<RateKind, string>>): number;
}

export interface OpenRates extends Rates {
  /** Exchanges counts with the other processes now. */
  share(): Promise<void>;
  close(): void;
}

interface Window {
  key: string;
  used: number;
  /** The part of `used` that Redis has not been told of. */
  unshared: number;
  endsAt: number;
}

/** Without Redis, or while it is down, each process holds the limits by its own counts. */
export function openRates(factor: number, shared?: { redis: Redis; prefix: string }): OpenRates {
  const windows = new Map<string, Window>();
  const touched = new Set<Window>();
  const oneAtATime = pLimit(1);

  function windowOf(kind: RateKind, payer: string, now: number): Window {
    const key = `${kind}:${payer}`;
    const current = windows.get(key);
    if (current && current.endsAt > now) return current;
    const fresh = { key, used: 0, unshared: 0, endsAt: now + RATES[kind].seconds * 1000 };
    windows.set(key, fresh);
    return fresh;
  }

  async function shareOne(window: Window): Promise<void> {
    const left = Math.ceil(window.endsAt - performance.now());
    if (!shared || left <= 0) return;
    const key = `${shared.prefix}:rate:${window.key}`;
    const told = window.unshared;
    window.unshared = 0;
    const replies = await shared.redis.multi().set(key, 0, "PX", left, "NX").incrby(key, told).pttl(key).exec();
    const [, total, sharedLeft] = replies?.map(([, reply]) => reply) ?? [];
    if (typeof total !== "number" || typeof sharedLeft !== "number") return;
    // A Redis that was emptied neither frees anyone nor makes them wait longer.
    window.used = Math.max(window.used, total + window.unshared);
    window.endsAt = Math.min(window.endsAt, performance.now() + sharedLeft);
  }

  function share(): Promise<void> {
    return oneAtATime(async () => {
      const due = [...touched];
      touched.clear();
      await Promise.allSettled(due.map(shareOne));
    });
  }

  const timer = setInterval(() => {
    const now = performance.now();
    for (const window of windows.values()) {
      if (window.endsAt > now) continue;
      windows.delete(window.key);
      touched.delete(window);
    }
    // A Redis that has gone silent is not sent more.
    if (oneAtATime.activeCount === 0) void share();
  }, SHARE_MILLISECONDS).unref();

  return {
    share,
    close: () => clearInterval(timer),
    spend(payers) {
      const now = performance.now();
      let wait = 0;
      const charged = (Object.entries(payers) as [RateKind, string][]).map(([kind, payer]) => {
        const window = windowOf(kind, payer, now);
        if (window.used >= RATES[kind].allowed * factor) wait = Math.max(wait, window.endsAt - now);
        return window;
      });
      if (wait > 0) return Math.ceil(wait);
      for (const window of charged) {
        window.used += 1;
        window.unshared += 1;
        touched.add(window);
      }
      return 0;
    },
  };
}
