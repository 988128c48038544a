import type { Transaction } from "@handback/db/database";
import { Refusal } from "@handback/protocol/refusal";

export const DISABLED = "The server's operator has disabled this account. Only they can enable it again.";

/** For whatever would give the account a way in. */
export async function requireEnabled(db: Transaction, userId: string): Promise<void> {
  if (await db.user.findUnique({ where: { id: userId, disabledAt: { not: null } }, select: { id: true } }))
    throw new Refusal("refused", DISABLED);
}
