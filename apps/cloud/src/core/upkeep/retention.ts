/** How long rows are kept. docs/limits.md is made from this list. */
import { identifier, type Statement, sql } from "@handback/db/statement";
import { SIGN_IN_IDLE_SECONDS } from "../accounts/cookie.ts";
import { REPEATABLE_DAYS } from "../repeatable.ts";
import type { Services } from "../services.ts";

export const DAY = 24 * 60 * 60_000;

/** For an entry of a workspace's activity log: as long as one of the security log. */
export const ACTIVITY_DAYS = 365;

export interface Retention {
  /** One that the server's scope sees. */
  table: string;
  /** The moment that the days count from. */
  since: Statement;
  days: number;
  /** The rows and that moment, for the docs. */
  what: string;
}

function keep(table: string, since: Statement, days: number, what: string): Retention {
  return { table, since, days, what };
}

const SPENT_GRANT = sql`CASE WHEN client_id IS NOT NULL
  AND NOT EXISTS (SELECT FROM oauth_tokens WHERE grant_id = agent_tokens.id) THEN created_at END`;

/** Whatever guards against a replay goes only after it has expired, when a replay is refused for that. */
export const RETENTION: Retention[] = [
  keep("commands", sql`expires_at`, 30, "A command, after it expires"),
  keep("queues", sql`changed_at`, 30, "The copy of a computer's queue, after its last change"),
  keep("security_events", sql`at`, 365, "An entry of the security log"),
  keep("sign_ins", sql`last_used_at`, SIGN_IN_IDLE_SECONDS / 86_400 + 1, "A sign-in, after its last use"),
  keep("ended_sign_ins", sql`at`, 30, "The reason why a sign-in was ended"),
  keep("notices", sql`at`, 365, "A notice that was not dismissed"),
  keep("oauth_tokens", sql`expires_at`, 1, "An OAuth token, after it expires"),
  keep("agent_tokens", SPENT_GRANT, 1, "An OAuth grant that has no token left"),
  keep("oauth_codes", sql`expires_at`, 1, "An OAuth authorization code, after it expires"),
  keep("pairing_codes", sql`expires_at`, 1, "A pairing code, after it expires"),
  keep("mailed_links", sql`expires_at`, 1, "A mailed link, after it expires"),
  keep("invitations", sql`expires_at`, 30, "An invitation, after it expires"),
  keep("creations", sql`created_at`, REPEATABLE_DAYS, "The note of a creation, which makes it safe to repeat"),
  keep("pages", sql`open_until`, 1, "The note that a page was open"),
  keep("throttles", sql`to_timestamp(expire / 1000.0)`, 1, "A count of wrong guesses, after it lapses"),
];

/** One short transaction's worth. */
export const BATCH_ROWS = 1000;

/** Deletes what is past its retention. Rows that are in use, or that another process is deleting, are passed over. */
export async function pruneRows(services: Services, batchRows: number = BATCH_ROWS): Promise<void> {
  for (const { table, since, days } of RETENTION) {
    const cutoff = new Date(services.now().getTime() - days * DAY);
    const statement = sql`DELETE FROM ${identifier(table)} WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM ${identifier(table)} WHERE ${since} < ${cutoff}::timestamptz
      LIMIT ${batchRows} FOR UPDATE SKIP LOCKED))`;
    let deleted = batchRows;
    while (deleted === batchRows && !services.stopping.signal.aborted) {
      deleted = await services.database.asServer((db) => db.execute`${statement}`);
      services.metrics.pruned.inc({ table }, deleted);
    }
  }
}
