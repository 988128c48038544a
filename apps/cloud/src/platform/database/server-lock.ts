// Keeps a server that has no shared Redis alone on its database: a second one would not hear the first one's events.
// The connection that holds the lock is also how a server knows whether Postgres is there.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Logger } from "../monitoring/log.ts";
import type { Keys } from "../secrets/keys.ts";
import type { CuttablePool } from "./cuttable-pool.ts";

/** Time for Postgres to notice that the last holder has died. */
const LOCK_TIMEOUT_MS = 2_000;
const RETRY_MS = 500;
const PING_MS = 1_000;
/** Counted in ticks of the timer, so that a process that was itself held up does not blame Postgres. */
const SILENT_TICKS = 5;
/** Postgres frees the lock of a server that was cut off without a word. */
const ABANDONED_MS = 60_000;
/** Any number that no other advisory lock here begins with. */
const SECRET_LOCKS = 4747;
/** The key of the advisory lock that every running server holds. */
export const SERVER_LOCK = "hashtext('handback.server')";
const LOCK_NOT_AVAILABLE = "55P03";

export interface ServerLock {
  assertHeld(): void;
  release(): Promise<void>;
}

/** Each process holds a lock that is named after its secret. With two secrets, every other request would fail. */
export async function requireSameSecret(client: pg.Client, keys: Keys): Promise<void> {
  const mark = keys.derive("seat").readUInt32BE() >>> 1;
  await client.query("SELECT pg_advisory_lock_shared($1, $2)", [SECRET_LOCKS, mark]);
  const others = await client.query(
    `SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = pg_locks.database
     WHERE datname = current_database() AND locktype = 'advisory' AND objsubid = 2 AND classid = $1 AND objid <> $2`,
    [SECRET_LOCKS, mark],
  );
  if (others.rows.length === 0) return;
  throw new Error(
    "Another Handback server on this database has a different secret. Give them all the same HANDBACK_SECRET.",
  );
}

function watchSilence(client: pg.Client, onSilence: () => void): void {
  let unanswered = 0;
  const hear = (): void => {
    unanswered = 0;
  };
  const timer = setInterval(() => {
    unanswered += 1;
    if (unanswered === 1) client.query("SELECT 1").then(hear, hear);
    if (unanswered > SILENT_TICKS) onSilence();
  }, PING_MS).unref();
  client.once("end", () => clearInterval(timer));
}

/** Servers on a shared Redis share the lock. It is taken again after a lost connection, and until then the pool is cut. */
export async function takeServerLock(
  settings: pg.PoolConfig,
  shared: boolean,
  keys: Keys,
  pool: CuttablePool,
  log: Logger,
  onConnect?: (client: pg.Client) => Promise<void>,
): Promise<ServerLock> {
  let holder: pg.Client | undefined;
  let released = false;

  async function take(): Promise<void> {
    const client = new pg.Client({ ...settings, lock_timeout: LOCK_TIMEOUT_MS }).on("error", () => {});
    try {
      await client.connect();
      watchSilence(client, () => {
        log.warn("Postgres has stopped answering");
        pool.cut();
        client.connection.stream.destroy();
      });
      await client.query(`SET idle_session_timeout = ${ABANDONED_MS}`);
      await client.query(`SELECT pg_advisory_lock${shared ? "_shared" : ""}(${SERVER_LOCK})`);
      await requireSameSecret(client, keys);
      await onConnect?.(client);
    } catch (error) {
      await client.end();
      if ((error as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error;
      throw new Error(
        "Another Handback server is using this database. " +
          "To run several, give them all the same REDIS_URL and HANDBACK_SECRET.",
      );
    }
    if (released) return client.end();
    holder = client.once("end", retake);
    if (pool.isCut) log.info("Postgres is back");
    pool.mend();
  }

  async function retake(): Promise<void> {
    holder = undefined;
    let lastProblem = "";
    while (!released && !holder) {
      await take().catch(async (err: Error) => {
        if (!released) pool.cut();
        if (err.message !== lastProblem) log.warn({ err }, "Cannot return to the database yet");
        lastProblem = err.message;
        await sleep(RETRY_MS, undefined, { ref: false });
      });
    }
  }

  await take();
  return {
    assertHeld() {
      if (!holder) throw new Error("This server has lost its place on the database.");
    },
    async release() {
      released = true;
      await holder?.end();
    },
  };
}
