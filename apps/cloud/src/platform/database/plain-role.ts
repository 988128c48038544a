// Finds a role that row-level security binds, for a DATABASE_URL whose own role can bypass it.
import { LEDGER_TABLE } from "@handback/db/migrate";
import pg from "pg";

/** The role that stands in for a superuser. */
const FOR_SUPERUSER = "handback_app";
/** Leaves room for the suffix in the 63 bytes of a name. */
const NAME_CHARACTERS = 24;
const INSUFFICIENT_PRIVILEGE = "42501";

export interface Login {
  role: string;
  superuser: boolean;
  database: string;
  schema: string | null;
}

/** The grants that let a role make Handback's tables, and the queue's schema. */
export function grantsFor(role: string, { database, schema }: Login): string[] {
  const name = pg.escapeIdentifier;
  return [
    `GRANT CREATE ON DATABASE ${name(database)} TO ${name(role)};`,
    `GRANT USAGE, CREATE ON SCHEMA ${name(schema ?? "public")} TO ${name(role)};`,
  ];
}

function refusal({ role }: Login, mend: string, statements: string[], cause?: unknown): Error {
  const problem = `The role ${role} in DATABASE_URL can bypass row-level security, which keeps workspaces apart.`;
  return new Error([`${problem} ${mend}`, ...statements].join("\n  "), { cause });
}

/** Makes the role if it is missing, and lets the login act as it. A managed database's owner has the right to both. */
async function prepareRole(client: pg.Client, login: Login, role: string, isOwner: boolean): Promise<void> {
  await client.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('handback.role'))");
  const { rows } = await client.query<{ maySet: boolean }>(
    `SELECT pg_has_role(oid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END)
       AS "maySet" FROM pg_roles WHERE rolname = $1`,
    [role],
  );
  const [plain, own] = [pg.escapeIdentifier(role), pg.escapeIdentifier(login.role)];
  const statements = [
    ...(rows[0] ? [] : [`CREATE ROLE ${plain};`]),
    ...(rows[0]?.maySet || login.superuser ? [] : [`GRANT ${plain} TO ${own};`]),
    ...(isOwner ? [] : grantsFor(role, login)),
  ];
  try {
    // A server on another database of the cluster may be making the same role.
    const tolerant = (statement: string): string =>
      `BEGIN ${statement} EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END;`;
    await client.query(`DO ${pg.escapeLiteral(`BEGIN ${statements.map(tolerant).join(" ")} END`)}; COMMIT`);
  } catch (error) {
    if ((error as pg.DatabaseError).code !== INSUFFICIENT_PRIVILEGE) throw error;
    const mend =
      "It lacks the right to set up a plain role to act as. Use a role without BYPASSRLS, " +
      "or run this as your provider's admin user, who need not be a superuser:";
    throw refusal(login, mend, statements, error);
  }
}

/** Whoever owns Handback's tables already, or else a role that may make them. */
export async function findPlainRole(client: pg.Client, login: Login): Promise<string> {
  const { rows } = await client.query<{ name: string; isPlain: boolean }>(
    `SELECT rolname AS name, NOT (rolsuper OR rolbypassrls) AS "isPlain"
     FROM pg_class JOIN pg_roles ON pg_roles.oid = relowner WHERE pg_class.oid = to_regclass($1)`,
    [LEDGER_TABLE],
  );
  const [owner] = rows;
  // Other logins share a cluster with strangers, so each gets a role of its own.
  const standIn = login.superuser ? FOR_SUPERUSER : `${login.role.slice(0, NAME_CHARACTERS)}_handback`;
  const role = owner?.isPlain ? owner.name : standIn;
  await prepareRole(client, login, role, role === owner?.name);
  if (!owner || owner.isPlain) return role;
  const mend =
    `Handback's tables belong to ${owner.name}, which can too. Load them again as a plain role (pg_restore --no-owner ` +
    `--role=${role}), or give that role all that ${owner.name} owns here, and its databases:`;
  const [from, to] = [owner.name, role].map(pg.escapeIdentifier);
  throw refusal(login, mend, [`REASSIGN OWNED BY ${from} TO ${to};`]);
}
