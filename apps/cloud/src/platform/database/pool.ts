// Opens the pool of Postgres connections, always under a role that row-level security binds.
import { LEDGER_TABLE } from "@handback/db/migrate";
import pg from "pg";
import { OLDEST_POSTGRES } from "../../embedded/postgres-programs.ts";
import { unreachable } from "../monitoring/describe-error.ts";
import type { Logger } from "../monitoring/log.ts";
import { CuttablePool } from "./cuttable-pool.ts";

/** Bounds both connecting and waiting for a free connection. */
const CONNECT_TIMEOUT_MS = 10_000;
/** A new connection has to learn the schema and plan every statement again, so a pause in the work should not cost one. */
const IDLE_TIMEOUT_MS = 60_000;
/** The role that stands in for a superuser. */
const PLAIN_ROLE = "handback_app";

interface Session {
  role: string;
  superuser: boolean;
  bypasses: boolean;
  major: number;
}

/** Settings for connections to this database that cannot bypass row-level security. */
export async function safeConnectionSettings(url: string): Promise<pg.PoolConfig> {
  const settings: pg.PoolConfig = {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    options: "-c timezone=UTC",
    // A connection that drops while checked out fails its next query. Unheard, it would end the process.
    onConnect: (client) => void client.on("error", () => {}),
  };
  let session = await withClient(settings, describeSession);
  if (session.major < OLDEST_POSTGRES) {
    throw new Error(`DATABASE_URL names Postgres ${session.major}. Handback needs ${OLDEST_POSTGRES} or later.`);
  }
  if (session.superuser) {
    const role = await withClient(settings, preparePlainRole);
    settings.options += ` -c role=${role.replace(/[\\\s]/g, "\\$&")}`;
    session = await withClient(settings, describeSession);
  }
  if (session.superuser || session.bypasses) {
    throw new Error(
      `The role ${session.role} in DATABASE_URL can bypass row-level security, which keeps workspaces apart. ` +
        `Use a plain role that owns the database, or run: ALTER ROLE ${pg.escapeIdentifier(session.role)} NOSUPERUSER NOBYPASSRLS`,
    );
  }
  return settings;
}

export function openPool(settings: pg.PoolConfig, log: Logger): CuttablePool {
  const pool = new CuttablePool({ ...settings, idleTimeoutMillis: IDLE_TIMEOUT_MS });
  return pool.on("error", (err) => {
    // `end` returns before its connections have closed, and a private Postgres is stopped right after it.
    if (!pool.ending) log.warn({ err }, "Lost an idle connection to Postgres");
  });
}

export async function withClient<Result>(
  settings: pg.PoolConfig,
  use: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client(settings).on("error", () => {});
  try {
    await client.connect().catch((error: unknown) => {
      throw unreachable("DATABASE_URL", settings.connectionString ?? "", error);
    });
    return await use(client);
  } finally {
    await client.end();
  }
}

async function describeSession(client: pg.Client): Promise<Session> {
  const { rows } = await client.query<Session>(
    `SELECT rolname AS role, rolsuper AS superuser, rolbypassrls AS bypasses,
            current_setting('server_version_num')::int / 10000 AS major
     FROM pg_roles WHERE rolname = current_user`,
  );
  return rows[0] as Session;
}

/** Whoever owns Handback's tables already, or else a new role that may make them. */
async function preparePlainRole(client: pg.Client): Promise<string> {
  const owner = await client.query<{ name: string }>(
    "SELECT pg_get_userbyid(relowner) AS name FROM pg_class WHERE oid = to_regclass($1)",
    [LEDGER_TABLE],
  );
  if (owner.rows[0]) return owner.rows[0].name;
  await client.query(`DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('handback.role'));
    BEGIN
      CREATE ROLE ${PLAIN_ROLE};
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
    END;
    EXECUTE format('GRANT CREATE ON DATABASE %I TO ${PLAIN_ROLE}', current_database());
    GRANT USAGE, CREATE ON SCHEMA public TO ${PLAIN_ROLE};
  END $$`);
  return PLAIN_ROLE;
}
