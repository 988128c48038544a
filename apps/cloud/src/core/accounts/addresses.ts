/**
 * Who holds an address. An account's `email` was vouched for by the operator, an inviter, a provider or a mailed link.
 * An address that a person only typed is unconfirmed: it signs them in, but gets no invitation and keeps nobody out.
 */
import type { Transaction } from "@handback/db/database";
import type { User } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { addNotice } from "./notices.ts";

export function signInAddress({ email, unconfirmedEmail }: Pick<User, "email" | "unconfirmedEmail">): string {
  return unconfirmedEmail ?? email;
}

/** By either of its addresses, in the server's scope. No two accounts share one. */
export function findByAddress(db: Transaction, email: string): Promise<User | null> {
  return db.user.findFirst({ where: { OR: [{ email }, { unconfirmedEmail: email }] } });
}

interface Taker {
  userId: string;
  /** Someone other than the taker says that the address is theirs. */
  isConfirmed: boolean;
}

/** In the server's scope. Nobody else takes the address until the transaction ends. */
export async function reserveAddress(db: Transaction, email: string, taker: Taker, now: Date): Promise<void> {
  await db.execute`SELECT pg_advisory_xact_lock(hashtextextended(${`address ${email}`}, 0))`;
  const holder = await findByAddress(db, email);
  if (!holder || holder.id === taker.userId) return;
  const where = { id: holder.id, unconfirmedEmail: email };
  if (!taker.isConfirmed || (await db.user.updateMany({ where, data: { unconfirmedEmail: null } })).count === 0)
    throw new Refusal("conflict", `There is already an account for ${email}.`);
  const text = `${email} was confirmed as someone else's address. You sign in with ${holder.email} again.`;
  await addNotice(db, { userId: holder.id, text, at: now });
}
