/** The lock that keeps pruning from taking a file for an orphan while its row is about to be committed. */
import type { Transaction } from "@handback/db/database";

const nameFor = (workspaceId: string): string => `files ${workspaceId}`;

/** For storing a file. Held until the transaction ends. */
export async function shareFilesLock(db: Transaction, workspaceId: string): Promise<void> {
  await db.$executeRaw`SELECT pg_advisory_xact_lock_shared(hashtextextended(${nameFor(workspaceId)}, 0))`;
}

/** For pruning. False, without waiting, while a file is being stored. */
export async function tryFilesLock(db: Transaction, workspaceId: string): Promise<boolean> {
  const [lock] = await db.$queryRaw<{ held: boolean }[]>`
    SELECT pg_try_advisory_xact_lock(hashtextextended(${nameFor(workspaceId)}, 0)) AS held`;
  return lock?.held === true;
}
