/** Links that prove that someone reads a mailbox. The secret is in the fragment, so fetching one spends nothing. */
import type { Transaction } from "@handback/db/database";
import type { MailedLink } from "@handback/db/generated/client";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import type { Services } from "../services.ts";
import { hashCredential, newSecret } from "./credentials.ts";

/** A link that opens an existing account is worth stealing, and so lasts least. */
export const MAILED_LINKS = {
  "sign-up": { path: "/signup/finish", hours: 24 },
  verify: { path: "/verify", hours: 24 },
  reset: { path: "/reset/finish", hours: 1 },
};
type Purpose = keyof typeof MAILED_LINKS;

export const linkSecret = text(LIMITS.title).trim();

interface Given {
  purpose: Purpose;
  secret: string;
}

/** The hash covers the purpose, so no edit makes one kind of link into another. */
function hashOf(services: Services, { purpose, secret }: Given): string {
  return hashCredential(services, "mailed-link", `${purpose} ${secret}`);
}

export function spentLink(): Refusal {
  return new Refusal("not_found", "That link has expired or was used. Ask for a new one.");
}

/** Gives the link's address. Earlier links stay good, or a stranger could void one by asking for the next. */
export async function makeLink(
  services: Services,
  purpose: Purpose,
  holder: { email: string; userId?: string },
): Promise<string> {
  const { path, hours } = MAILED_LINKS[purpose];
  const [secret, now] = [newSecret(), services.now()];
  const expiresAt = new Date(now.getTime() + hours * 60 * 60_000);
  await services.database.asServer(async (db) => {
    await db.mailedLink.deleteMany({ where: { expiresAt: { lte: now } } });
    const secretHash = hashOf(services, { purpose, secret });
    await db.mailedLink.createMany({ data: { ...holder, secretHash, purpose, expiresAt } });
  });
  return `${services.config.url}${path}#${secret}`;
}

export async function findLink(services: Services, db: Transaction, given: Given): Promise<MailedLink> {
  const where = { secretHash: hashOf(services, given), expiresAt: { gt: services.now() } };
  const link = await db.mailedLink.findUnique({ where });
  if (!link) throw spentLink();
  return link;
}

export const openedLink = z.object({ purpose: z.enum(["sign-up", "reset"]), secret: linkSecret });

/** The address that a link which is still good was sent to. */
export async function readLink(services: Services, given: z.output<typeof openedLink>): Promise<string> {
  return (await services.database.asServer((db) => findLink(services, db, given))).email;
}

/** Also voids the other links that were sent for the same thing. Of two that race, one is refused. */
export async function spendLink(db: Transaction, { secretHash, purpose, email }: MailedLink): Promise<void> {
  const [own] = await db.query`
    WITH spent AS (DELETE FROM mailed_links WHERE purpose = ${purpose} AND email = ${email} RETURNING secret_hash)
    SELECT 1 FROM spent WHERE secret_hash = ${secretHash}`;
  if (!own) throw spentLink();
}
