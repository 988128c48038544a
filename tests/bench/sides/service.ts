// What a hosted Handback stands on: a Postgres that syncs to disk, and a Redis that also carries the bus and the rates.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startPrivatePostgres } from "../../../apps/cloud/src/embedded/postgres.ts";
import { startPrivateRedis } from "../../../apps/cloud/src/embedded/redis.ts";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { requireService } from "../../../infra/test-programs.mjs";
import { makeScratchFolder } from "../../support/scratch.ts";
import { processTree } from "../processes.ts";

export async function startService(closers: Closers) {
  const home = makeScratchFolder("service");
  const postgres = await startPrivatePostgres({ home });
  closers.add(postgres.stop);
  const redis = await startPrivateRedis(home, requireService("redis"));
  closers.add(redis.stop);
  const postmaster = Number.parseInt(readFileSync(join(home, "cloud/postgres/data/postmaster.pid"), "utf8"), 10);
  return {
    superuserUrl: Object.assign(new URL(postgres.superuserUrl), { pathname: new URL(postgres.url).pathname }).href,
    postgresProcesses: () => processTree(postmaster),
    /** For the server. It logs each request, and counts it against limits that it cannot reach. */
    environment: {
      DATABASE_URL: postgres.url,
      REDIS_URL: redis.url,
      HANDBACK_LOG_LEVEL: "info",
      HANDBACK_RATE_FACTOR: "1000",
      HANDBACK_DRAIN_SECONDS: "0",
    },
  };
}
