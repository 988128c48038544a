/** A whole transaction in one round trip, for the few paths that run thousands of times a second. */
import pg from "pg";
import { compile, type Statement, type Value } from "./statement.ts";

type RowsOf<Statements> = {
  [Index in keyof Statements]: Statements[Index] extends Statement<infer Row> ? Row[] : never;
};

/** The first statement takes the scope. All commit together, and each sees what was committed before it began. */
export type OneTrip = <Statements extends [Statement, Statement, ...Statement[]]>(
  ...statements: Statements
) => Promise<RowsOf<Statements>>;

/** A plan that was kept from a small workspace could read the whole of a large one. */
const PLAN_EACH_TIME = "SET LOCAL plan_cache_mode = force_custom_plan";

function literal(value: Value): string {
  if (value === null) return "NULL";
  if (value instanceof Date) return pg.escapeLiteral(value.toISOString());
  if (typeof value !== "object") return pg.escapeLiteral(String(value));
  const items = value.map((item) => (item === null ? "NULL" : `"${String(item).replace(/["\\]/g, "\\$&")}"`));
  return pg.escapeLiteral(`{${items.join()}}`);
}

export function openOneTrip(pool: pg.Pool): OneTrip {
  const preparedOn = new WeakMap<pg.PoolClient, Map<string, string>>();

  /** The driver sends several statements at once only as plain text, so values travel as the arguments of EXECUTE. */
  async function callOf(client: pg.PoolClient, statement: Statement): Promise<string> {
    const { text, values } = compile(statement);
    const names = preparedOn.get(client) ?? new Map<string, string>();
    if (!names.has(text)) {
      const name = `trip_${names.size}`;
      await client.query(`PREPARE ${name} AS ${text}`);
      preparedOn.set(client, names.set(text, name));
    }
    return `EXECUTE ${names.get(text)}${values.length > 0 ? `(${values.map(literal).join(", ")})` : ""}`;
  }

  return async (...statements) => {
    const client = await pool.connect();
    try {
      const calls = [];
      for (const statement of statements) calls.push(await callOf(client, statement));
      if (!statements.slice(1).every(({ keepsPlan }) => keepsPlan)) calls.splice(1, 0, PLAN_EACH_TIME);
      const results = (await client.query(calls.join("; "))) as unknown as pg.QueryResult[];
      client.release();
      return results.filter(({ command }) => command !== "SET").map(({ rows }) => rows) as RowsOf<typeof statements>;
    } catch (error) {
      client.release(true);
      throw error;
    }
  };
}
