/** Each account's record of sign-ins, factors, pairings, tokens and commands. It holds no secret and no task text. */
import type { Transaction } from "@handback/db/database";
import { requireActor } from "../actor.ts";
import { type AccountContext, readAccount } from "../context.ts";
import { type LogPage, type LogPosition, readLogPage } from "../log-pages.ts";

export type SecurityKind = "sign_in" | "failed_sign_in" | "password" | "factor" | "computer" | "token" | "command";

export interface SecurityEventView {
  id: string;
  kind: SecurityKind;
  text: string;
  at: Date;
}

/** An open transaction that can write this person's rows. */
interface Scope {
  db: Transaction;
  actor: { userId: string };
  now: Date;
}

export async function logSecurity({ db, actor, now }: Scope, kind: SecurityKind, text: string): Promise<void> {
  await db.securityEvent.createMany({ data: { userId: actor.userId, kind, text, at: now } });
}

export function listSecurityEvents(ctx: AccountContext, position: LogPosition): Promise<LogPage<SecurityEventView>> {
  requireActor(ctx.actor, "person");
  return readLogPage(position, async (query) => {
    const rows = await readAccount(ctx, ({ db }) => db.securityEvent.findMany(query));
    return rows.map(({ id, kind, text, at }) => ({ id: String(id), kind: kind as SecurityKind, text, at }));
  });
}
