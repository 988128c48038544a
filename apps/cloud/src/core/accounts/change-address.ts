/** Verifying an account's address, and giving it another. */
import { withServerScope } from "@handback/db/workspace-scope";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount, readAccount } from "../context.ts";
import { listWorkspaces } from "../workspaces/list-workspaces.ts";
import { reserveAddress, signInAddress } from "./addresses.ts";
import { confirmPassword } from "./change-password.ts";
import { newAccount } from "./create-account.ts";
import { requireFreshFactor } from "./fresh-code.ts";
import { lockAccount } from "./lock-account.ts";
import { findLink, linkSecret, spendLink } from "./mailed-links.ts";
import { password } from "./passwords.ts";
import { logSecurity } from "./security-log.ts";

/** Who says that the address is this person's. */
type Witness = "mail" | "operator" | "nobody";

/** Voids every link that was mailed for the account. Gives the verified address that it no longer has, if any. */
async function moveAddress(tx: AccountWork, email: string, witness: Witness): Promise<string | undefined> {
  const { db, now } = tx;
  const { userId } = tx.actor;
  await lockAccount(db, userId);
  const user = await db.user.findUniqueOrThrow({ where: { id: userId } });
  const isConfirmed = witness !== "nobody" || email === user.email;
  await withServerScope(db, () => reserveAddress(db, email, { userId, isConfirmed }, now));
  const isSame = email === signInAddress(user);
  const emailVerifiedAt = witness === "mail" ? now : isSame ? user.emailVerifiedAt : null;
  const addresses = isConfirmed ? { email, unconfirmedEmail: null } : { unconfirmedEmail: email };
  await db.user.update({ where: { id: userId }, data: { ...addresses, emailVerifiedAt } });
  if (witness === "mail") await logSecurity(tx, "sign_in", `Verified the address ${email}.`);
  for (const { id: workspaceId } of await listWorkspaces(tx)) tx.emit({ kind: "workspace", workspaceId });
  if (isSame) return undefined;
  await db.mailedLink.deleteMany({ where: { userId } });
  const who = witness === "operator" ? "The operator changed" : "Changed";
  await logSecurity(tx, "sign_in", `${who} the address from ${signInAddress(user)} to ${email}.`);
  return user.emailVerifiedAt ? user.email : undefined;
}

export async function requestVerification({ services: { mail }, actor }: AccountContext): Promise<void> {
  const { userId, email } = requireActor(actor, "person");
  if (!mail) throw new Refusal("refused", "This server sends no mail.");
  await mail.send({ kind: "verify", to: email, userId }, userId);
}

export const verification = z.object({ secret: linkSecret });

/**
 * The account's address becomes the one that the link was sent to, which is returned. Needs a sign-in to that very
 * account, or the mailbox's owner could be led to vouch for one that a stranger made.
 */
export async function verifyAddress(ctx: AccountContext, { secret }: z.output<typeof verification>): Promise<string> {
  const { userId } = requireActor(ctx.actor, "person");
  const { services } = ctx;
  const { email, former } = await changeAccount(ctx, async (tx) => {
    await lockAccount(tx.db, userId);
    // This transaction sees only the person's own links.
    const link = await findLink(services, tx.db, { purpose: "verify", secret });
    await spendLink(tx.db, link);
    return { email: link.email, former: await moveAddress(tx, link.email, "mail") };
  });
  if (former) {
    await services.mail
      ?.send({ kind: "address-changed", to: former }, userId)
      .catch((err) => services.log.warn({ err }, "could not tell a former address of its change"));
  }
  return email;
}

export const newAddress = newAccount.pick({ email: true });
/** `password` is left out by an account that has none. */
export const addressChange = newAddress.extend({ password: password.optional() });

/** With mail, this only sends a link, and answers alike whether or not the address is taken. */
export async function changeAddress(
  ctx: AccountContext,
  input: z.output<typeof addressChange>,
  address: string,
): Promise<void> {
  const { userId, email: from } = requireActor(ctx.actor, "person");
  const { mail, throttle } = ctx.services;
  if (input.email === from) throw new Refusal("invalid_input", "That is your address already.");
  await readAccount(ctx, requireFreshFactor);
  await confirmPassword(ctx, input.password ?? "", address);
  if (mail) return mail.send({ kind: "verify", to: input.email, userId, from }, userId);
  // The answer shows whether the address has an account, so each try counts.
  await throttle.guess("sign-up", { account: userId }, async () => null);
  await changeAccount(ctx, (tx) => moveAddress(tx, input.email, "nobody"));
}

/** Given the address that a person chose on a server without mail, this confirms it. */
export async function setAddress(ctx: AccountContext, { email }: z.output<typeof newAddress>): Promise<void> {
  requireActor(ctx.actor, "operator");
  await changeAccount(ctx, (tx) => moveAddress(tx, email, "operator"));
}
