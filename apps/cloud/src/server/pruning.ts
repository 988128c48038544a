/** Prunes now and then, in whichever process gets to it first. */
import { setTimeout as sleep } from "node:timers/promises";
import { stopExpiredGrants } from "../core/oauth/grants.ts";
import type { Services } from "../core/services.ts";
import { pruneActivity, pruneDeletions } from "../core/upkeep/prune-activity.ts";
import { pruneUploads } from "../core/upkeep/prune-uploads.ts";
import { DAY, pruneRows } from "../core/upkeep/retention.ts";

const LOOK_MILLISECONDS = 5 * 60_000;
const CHORES = [
  { name: "grants", every: DAY / 24, run: stopExpiredGrants },
  { name: "rows", every: DAY / 24, run: pruneRows },
  { name: "deletions", every: DAY, run: pruneDeletions },
  { name: "uploads", every: DAY, run: pruneUploads },
  { name: "activity", every: DAY, run: pruneActivity },
];

/** True for one caller in each period. This only saves work: the chores are safe to run at once. */
async function isDue(services: Services, name: string, every: number): Promise<boolean> {
  const now = services.now().getTime();
  const taken = await services.database.asServer(
    (db) => db.execute`INSERT INTO throttles (key, expire) VALUES (${`prune ${name}`}, ${now + every}::bigint)
      ON CONFLICT (key) DO UPDATE SET expire = excluded.expire WHERE throttles.expire <= ${now}::bigint`,
  );
  return taken > 0;
}

export async function pruneIfDue(services: Services): Promise<void> {
  for (const { name, every, run } of CHORES) {
    try {
      if (await isDue(services, name, every)) await run(services);
    } catch (error) {
      services.log.warn({ err: error, chore: name }, "could not prune");
    }
  }
}

/** Resolves once the server is stopping and the batch in hand is done. */
export async function pruneUntilStopped(services: Services): Promise<void> {
  const { signal } = services.stopping;
  while (await sleep(LOOK_MILLISECONDS, true, { signal }).catch(() => false)) await pruneIfDue(services);
}
