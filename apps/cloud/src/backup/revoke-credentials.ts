// What must not come back with a backup. This runs on the backup's own schema, which may be any release's.
import type pg from "pg";

/** Their rows are not loaded: credentials that may have been revoked since, and what held only for that moment. */
export const UNRESTORED_TABLES = [
  "sign_ins",
  "ended_sign_ins",
  "agent_tokens",
  "oauth_codes",
  "oauth_tokens",
  "pairing_codes",
  "invitations",
  "mailed_links",
  "letters",
  "push_subscriptions",
  "gateways",
  "pages",
  "prompts",
  "throttles",
];

/** More runs than a task can have had since. If a number came twice, the old run's end would end the new one. */
const RUNS_SKIPPED = 1000;
const RESTORED = "The server was restored from a backup.";

/**
 * A computer tells of a process's end once, and may have done so since. So no terminal is taken to be open. An agent
 * that does still work can check in and hand back from `stopped`.
 */
async function stopSessions(client: pg.ClientBase): Promise<void> {
  await client.query(
    `WITH stopped AS (
       UPDATE sessions SET state = 'stopped', changed_at = now(), state_if_failed = NULL, status_if_failed = NULL
       WHERE place = 'terminal' AND state IN ('starting', 'running') RETURNING workspace_id, id
     )
     INSERT INTO session_events (workspace_id, session_id, type, text, "by", at)
     SELECT workspace_id, id, 'stopped', $1, 'Handback', now() FROM stopped`,
    [RESTORED],
  );
  await client.query("UPDATE sessions SET live = false, activity = NULL WHERE live");
  await client.query(
    "UPDATE questions SET expires_at = now() WHERE at_relay AND answer IS NULL AND expires_at > now()",
  );
}

/** The caller has lifted row-level security. An outbox's number stays, since a later entry is taken across any gap. */
export async function revokeCredentials(client: pg.ClientBase, madeAt: string): Promise<void> {
  await client.query("UPDATE commands SET state = 'expired', reason = $1 WHERE state IN ('pending', 'waiting')", [
    RESTORED,
  ]);
  await client.query("UPDATE tasks SET last_run = last_run + $1", [RUNS_SKIPPED]);
  await stopSessions(client);
  await client.query("INSERT INTO security_events (user_id, kind, text, at) SELECT id, 'token', $1, now() FROM users", [
    `The server was restored to ${madeAt}, which ended your sign-ins and tokens. ` +
      "Your password, factors and computers are as they were then.",
  ]);
}

/** Before the foreign keys return, since the gateways are not loaded. */
export async function clearPresence(client: pg.ClientBase): Promise<void> {
  await client.query("UPDATE computers SET gateway_id = NULL, connection_id = NULL");
}
