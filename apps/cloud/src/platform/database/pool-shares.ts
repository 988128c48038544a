// Keeps any one user of the database pool to a share of it, so that their backlog waits outside the pool's own queue.
import pLimit, { type LimitFunction } from "p-limit";

/** As long as a transaction waits for a connection. */
const WAIT_MILLISECONDS = 15_000;

export interface PoolShares {
  /** Runs the work once the holder has fewer than their share under way. First come, first served. */
  run<Result>(holder: string, work: () => Promise<Result>): Promise<Result>;
}

export function createPoolShares(share: number, timeout: number = WAIT_MILLISECONDS): PoolShares {
  const holders = new Map<string, { limit: LimitFunction; unfinished: number }>();
  return {
    run: (holder, work) =>
      new Promise((resolve, reject) => {
        const queue = holders.get(holder) ?? { limit: pLimit(share), unfinished: 0 };
        holders.set(holder, queue);
        queue.unfinished += 1;
        let hasGivenUp = false;
        const timer = setTimeout(() => {
          hasGivenUp = true;
          // No refusal: a relay's entry that is refused is never sent again.
          reject(new Error("Gave up waiting for a share of the database's connections."));
        }, timeout);
        queue
          .limit(async () => {
            clearTimeout(timer);
            if (!hasGivenUp) resolve(await work());
          })
          .catch(reject)
          .finally(() => --queue.unfinished === 0 && holders.delete(holder));
      }),
  };
}
