import { expect, onTestFinished, test } from "vitest";
import { openPool } from "../../apps/cloud/src/platform/database/pool.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { createEmptyDatabase } from "../support/postgres.ts";

test("a connection that Postgres ends is logged, unless the pool is closing anyway", async () => {
  const database = await createEmptyDatabase();
  onTestFinished(database.drop);
  const lines: string[] = [];
  const pool = openPool(
    { connectionString: database.url },
    createLogger("warn", { write: (line) => lines.push(line) }),
  );
  async function endConnection(meanwhile?: () => Promise<void>) {
    const { rows } = await pool.query("SELECT pg_backend_pid() AS pid");
    const closed = new Promise((resolve) => pool.once("remove", resolve));
    process.kill(rows[0].pid, "SIGTERM");
    await Promise.all([meanwhile?.(), closed]);
  }

  await endConnection();
  expect(lines).toEqual([expect.stringContaining("Lost an idle connection")]);
  await endConnection(() => pool.end());
  expect(lines).toHaveLength(1);
});
