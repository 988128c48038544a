// Reads every row past row-level security, and puts them all back as they were.
import pg from "pg";

/** These change by themselves, or count tries whether or not they were refused. */
const PULSES = ["gateways", "pages", "throttles"];
const COUNTERS = ["last_used_at", "last_seen_at", "outbox_sequence", "outbox_refusals"];
/** A wrong guess is logged for whoever made it, and the notifier marks what it has seen in its own time. */
const BY_THE_WAY = ["failed_sign_in", "notified"];

export async function watchDatabase(superuserUrl: string) {
  const client = new pg.Client(superuserUrl);
  await client.connect();
  // Foreign keys and triggers stay out of a restore.
  await client.query("SET session_replication_role = replica");
  // A restore can deadlock with the notifier. Postgres ends whichever finds that first, and the notifier tries again.
  await client.query("SET deadlock_timeout = '20s'");
  const listed = await client.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  const tables = listed.rows.map(({ tablename }) => tablename).filter((name) => name !== "gateways");
  const each = (statement: (table: string) => string) => client.query(tables.map(statement).join(";"));
  const everyRow = tables
    .filter((table) => !PULSES.includes(table))
    .map((table) => `SELECT '${table}' AS name, to_jsonb(t) - $1::text[] AS value FROM "${table}" t`)
    .join(" UNION ALL ");
  await each((table) => `CREATE TEMP TABLE "saved_${table}" (LIKE "${table}")`);

  return {
    query: async (text: string, values?: unknown[]) => (await client.query(text, values)).rows,
    async rows(): Promise<string[]> {
      const text = `SELECT name || value::text AS text FROM (${everyRow}) rows
        WHERE coalesce(value->>'kind', '') <> ALL($2) ORDER BY 1`;
      const { rows } = await client.query({ name: "every row", text, values: [COUNTERS, BY_THE_WAY] });
      return rows.map((row) => row.text);
    },
    save: () => each((table) => `DELETE FROM "saved_${table}"; INSERT INTO "saved_${table}" TABLE "${table}"`),
    restore: () => each((table) => `DELETE FROM "${table}"; INSERT INTO "${table}" TABLE "saved_${table}"`),
    close: () => client.end(),
  };
}
