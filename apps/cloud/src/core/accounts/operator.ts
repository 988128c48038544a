/** How the operator finds accounts, and names those who may bring in new people. */

import type { User } from "@handback/db/generated/client";
import { parseInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import { requireActor } from "../actor.ts";
import { type AccountContext, type Context, changeAccount } from "../context.ts";
import type { Services } from "../services.ts";
import { findByAddress } from "./addresses.ts";
import { email } from "./create-account.ts";
import { logSecurity } from "./security-log.ts";

/**
 * Acts for an account in its personal workspace, as `handback-cloud admin` does. Pass the result to
 * `createAgentToken` or `createPairingCode`. Accounts themselves are made by `createAccount`.
 */
export async function operatorContext(services: Services, address: string): Promise<Context> {
  const wanted = parseInput(email, address);
  return services.database.asServer(async (db) => {
    const user = await findByAddress(db, wanted);
    if (!user) throw new Refusal("not_found", `There is no account for ${wanted}.`);
    // Whoever only typed a colleague's address must not get what the operator means for that colleague.
    if (user.email !== wanted) {
      const problem = `${wanted} is only the unconfirmed address of the account ${user.email}.`;
      throw new Refusal("not_found", `${problem} Name that account, or confirm the address with set-email.`);
    }
    const workspace = await db.workspace.findUniqueOrThrow({ where: { personalUserId: user.id } });
    return { services, actor: { kind: "operator", userId: user.id, name: user.name }, workspaceId: workspace.id };
  });
}

export type ListedUser = Pick<User, "email" | "unconfirmedEmail" | "name" | "isInviter" | "createdAt"> & {
  userId: string;
  isVerified: boolean;
  isDisabled: boolean;
};

/** The oldest first. */
export async function listUsers({ database }: Services): Promise<ListedUser[]> {
  const users = await database.asServer((db) => db.user.findMany({ orderBy: [{ createdAt: "asc" }, { id: "asc" }] }));
  return users.map(({ id: userId, email, unconfirmedEmail, name, isInviter, createdAt, ...user }) => {
    const [isVerified, isDisabled] = [user.emailVerifiedAt !== null, user.disabledAt !== null];
    return { userId, email, unconfirmedEmail, name, isVerified, isInviter, isDisabled, createdAt };
  });
}

/** An invitation goes by its maker's right at the time of its use, so this also covers the links that exist. */
export function setInviter(ctx: AccountContext, isInviter: boolean): Promise<void> {
  const { userId } = requireActor(ctx.actor, "operator");
  return changeAccount(ctx, async (tx) => {
    const { count } = await tx.db.user.updateMany({
      where: { id: userId, isInviter: !isInviter },
      data: { isInviter },
    });
    const what = isInviter ? "let you" : "no longer lets you";
    if (count > 0) await logSecurity(tx, "sign_in", `The operator ${what} invite people who have no account.`);
  });
}
