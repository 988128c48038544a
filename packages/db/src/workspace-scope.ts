/** Kept apart from database.ts so that code which Next bundles can import it without Prisma's runtime. */
import type { Transaction } from "./database.ts";
import type { Role } from "./generated/enums.ts";
import { SERVER_SCOPE, type Statement, sql } from "./statement.ts";

type Entry = { role: Role | null };

/** Opens the workspace's rows to the transaction. The role is null for someone who is no member, and then it stays closed. */
export function workspaceScope(userId: string, workspaceId: string): Statement<Entry> {
  return sql`SELECT enter_workspace(${userId}::uuid, ${workspaceId}::uuid) AS role`;
}

function lockKey(workspaceId: string): Statement {
  return sql`uuid_hash_extended(${workspaceId}::uuid, 0)`;
}

export async function enterWorkspace(db: Transaction, userId: string, workspaceId: string): Promise<Role | null> {
  const [row] = await db.query<Entry>`${workspaceScope(userId, workspaceId)}`;
  return row?.role ?? null;
}

/** Every change takes a shared lock on its workspace. A change of members takes it alone, and so overlaps no other. */
export async function holdWorkspace(db: Transaction, workspaceId: string, how: "shared" | "alone"): Promise<void> {
  if (how === "alone") await db.execute`SELECT pg_advisory_xact_lock(${lockKey(workspaceId)})`;
  else await db.execute`SELECT pg_advisory_xact_lock_shared(${lockKey(workspaceId)})`;
}

/** Takes the shared lock and then enters the workspace, in one round trip. */
export async function enterToChange(db: Transaction, userId: string, workspaceId: string): Promise<Role | null> {
  const [row] = await db.query<Entry>`
    ${workspaceScope(userId, workspaceId)} FROM pg_advisory_xact_lock_shared(${lockKey(workspaceId)})`;
  return row?.role ?? null;
}

/**
 * Also sees what `asServer` sees, for the length of `work`, so each query in it needs its own `where`. It is for the
 * few changes that reach a teammate's rows, such as ending their tokens.
 */
export async function withServerScope<Result>(db: Transaction, work: () => Promise<Result>): Promise<Result> {
  await db.execute`${SERVER_SCOPE}`;
  const result = await work();
  await db.execute`SELECT set_config('handback.server', '', true)`;
  return result;
}
