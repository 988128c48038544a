/** Asking for the password again, and setting a new one. */
import type { Transaction } from "@handback/db/database";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { FRESH_MILLISECONDS, requireFreshFactor } from "./fresh-code.ts";
import { hashPassword, newPassword, password } from "./passwords.ts";
import { logSecurity } from "./security-log.ts";
import { checkPassword, endSignIns } from "./sign-ins.ts";

/** An account that has no password shows whose it is by a fresh factor, or by a sign-in that was just made. */
export async function confirmPassword(ctx: AccountContext, given: string, address: string): Promise<void> {
  const { email, hasPassword, factor, signInId } = requireActor(ctx.actor, "person");
  if (!hasPassword) {
    const createdAt = { gt: new Date(ctx.services.now().getTime() - FRESH_MILLISECONDS) };
    if (factor || (await readAccount(ctx, ({ db }) => db.signIn.findUnique({ where: { id: signInId, createdAt } }))))
      return;
    throw new Refusal("refused", "Sign in again first, to show that it is you.");
  }
  if (!(await checkPassword(ctx.services, { email, password: given }, { address, signInId })))
    throw new Refusal("refused", "The password is wrong.");
}

/** Ends every sign-in but the actor's own, and voids every link that would reset it. Gives its hash. */
export async function setPassword(
  ctx: AccountContext,
  chosen: string,
  logLine: string,
  alongside?: (db: Transaction) => Promise<void>,
): Promise<string> {
  const { actor } = ctx;
  const passwordHash = await hashPassword(chosen);
  await changeAccount(ctx, async (tx) => {
    await tx.db.user.update({ where: { id: actor.userId }, data: { passwordHash } });
    await alongside?.(tx.db);
    await tx.db.mailedLink.deleteMany({ where: { purpose: "reset" } });
    await endSignIns(tx, actor.kind === "person" ? { id: { not: actor.signInId } } : {}, "Your password was changed.");
    await logSecurity(tx, "password", logLine);
  });
  return passwordHash;
}

export const passwordChange = z.object({ current: password, password: newPassword });

export async function changePassword(
  ctx: AccountContext,
  input: z.output<typeof passwordChange>,
  address: string,
): Promise<void> {
  await readAccount(ctx, requireFreshFactor);
  await confirmPassword(ctx, input.current, address);
  await setPassword(ctx, input.password, `Changed the password, from ${address}.`);
}

export const passwordReset = z.object({ password: newPassword });

export async function resetPassword(ctx: AccountContext, input: z.output<typeof passwordReset>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "operator");
  await setPassword(ctx, input.password, "The operator set a new password.", async (db) => {
    await db.user.update({ where: { id: userId }, data: { passwordResetAt: ctx.services.now() } });
  });
}
