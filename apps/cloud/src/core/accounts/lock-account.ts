import type { Transaction } from "@handback/db/database";

/** Held until the transaction ends, by whatever counts what a person has before it adds or removes one. */
export async function lockAccount(db: Transaction, userId: string): Promise<void> {
  await db.execute`SELECT 1 FROM users WHERE id = ${userId}::uuid FOR NO KEY UPDATE`;
}
