// A platform for tests that run the cloud's code in their own process.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { openPlatform, type Platform } from "../../apps/cloud/src/platform/platform.ts";
import { createTestDatabase, type TestDatabase } from "./postgres.ts";
import { findFreePort } from "./scratch.ts";

export interface TestPlatform extends Platform {
  database: TestDatabase;
}

/** On a fresh database, a scratch home and a free port, all removed by `close`. The queue is in Postgres unless `env` has a REDIS_URL. */
export async function openTestPlatform(env: Record<string, string> = {}): Promise<TestPlatform> {
  const database = await createTestDatabase();
  const home = await mkdtemp(join(tmpdir(), "handback-platform-"));
  const port = String(await findFreePort());
  const config = parseConfig({ HANDBACK_HOME: home, PORT: port, DATABASE_URL: database.url, ...env });
  const platform = await openPlatform(config, { log: createLogger().child({}, { level: "error" }) });
  return {
    ...platform,
    database,
    async close() {
      await platform.close();
      await database.drop();
      await rm(home, { recursive: true });
    },
  };
}
