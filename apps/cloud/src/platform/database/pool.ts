// Opens the pool of Postgres connections, always under a role that row-level security binds.
import { LEDGER_TABLE } from "@handback/db/migrate";
import pg from "pg";
import { OLDEST_POSTGRES } from "../../embedded/postgres-programs.ts";
import type { Logger } from "../monitoring/log.ts";
import { cannotConnect, NO_POOLER, readConnectionUrl } from "./connection-url.ts";
import { CuttablePool } from "./cuttable-pool.ts";
import { findPlainRole, grantsFor, type Login } from "./plain-role.ts";

/** Bounds both connecting and waiting for a free connection. */
const CONNECT_TIMEOUT_MS = 10_000;
/** A new connection has to learn the schema and plan every statement again, so a pause in the work should not cost one. */
const IDLE_TIMEOUT_MS = 60_000;

interface Session extends Login {
  bypasses: boolean;
  major: number;
  isInUtc: boolean;
  /** Handback's tables are there, or the role may make them. */
  hasRoom: boolean;
}

/** Settings for connections to this database that cannot bypass row-level security. */
export async function safeConnectionSettings(url: string): Promise<pg.PoolConfig> {
  const settings: pg.PoolConfig = {
    ...readConnectionUrl(url),
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    // A connection that drops while checked out fails its next query. Unheard, it would end the process.
    onConnect: (client) => void client.on("error", () => {}),
  };
  const login = await withClient(settings, async (client) => {
    await refuseSharedSession(client, settings);
    return describeSession(client);
  });
  if (login.major < OLDEST_POSTGRES) {
    throw new Error(`DATABASE_URL names Postgres ${login.major}. Handback needs ${OLDEST_POSTGRES} or later.`);
  }
  let session = login;
  if (login.superuser || login.bypasses) {
    const role = await withClient(settings, (client) => findPlainRole(client, login));
    settings.options += ` -c role=${role.replace(/[\\\s]/g, "\\$&")}`;
    session = await withClient(settings, describeSession);
    if (session.role === role && (session.superuser || session.bypasses)) {
      throw new Error(`The role ${role} can bypass row-level security. Drop it, and Handback makes it anew.`);
    }
  }
  if (session.superuser || session.bypasses || !session.isInUtc) {
    throw new Error(`Something at DATABASE_URL drops the time zone or the role that Handback asks for. ${NO_POOLER}`);
  }
  if (!session.hasRoom) {
    const problem = `The role ${session.role} may not create tables in DATABASE_URL. As the database's owner, run:`;
    throw new Error([problem, ...grantsFor(session.role, session)].join("\n  "));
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
      throw cannotConnect(settings.connectionString ?? "", error);
    });
    return await use(client);
  } finally {
    await client.end();
  }
}

async function backendOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>("SELECT pg_backend_pid() AS pid")).rows[0]?.pid;
}

/** A pooler in transaction mode lends one session to two clients, or moves a client to another session. */
async function refuseSharedSession(client: pg.Client, settings: pg.PoolConfig): Promise<void> {
  const first = await backendOf(client);
  // Only Postgres itself greets a client with the id of the session's process.
  if (first === (client as pg.Client & { processID?: number }).processID) return;
  const other = await withClient(settings, backendOf);
  if (other !== first && (await backendOf(client)) === first) return;
  throw new Error(`DATABASE_URL leads to a pooler in transaction mode. ${NO_POOLER}`);
}

async function describeSession(client: pg.Client): Promise<Session> {
  const { rows } = await client.query<Session>(
    `SELECT rolname AS role, rolsuper AS superuser, rolbypassrls AS bypasses,
            current_database() AS database, current_schema() AS schema,
            current_setting('server_version_num')::int / 10000 AS major,
            current_setting('timezone') ~ '^(Etc/)?(UTC|GMT)$' AS "isInUtc",
            to_regclass($1) IS NOT NULL OR has_schema_privilege(current_schema(), 'CREATE') AS "hasRoom"
     FROM pg_roles WHERE rolname = current_user`,
    [LEDGER_TABLE],
  );
  return rows[0] as Session;
}
