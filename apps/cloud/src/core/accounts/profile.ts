/** A person's name and address. */
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { signInAddress } from "./addresses.ts";

export interface Profile {
  name: string;
  /** The address that they sign in with. */
  email: string;
  /** The address that teammates see and invite. It differs while `email` is unconfirmed. */
  confirmedEmail: string;
  isVerified: boolean;
  canVerify: boolean;
}

export function getProfile(ctx: AccountContext): Promise<Profile> {
  const { userId } = requireActor(ctx.actor, "person");
  return readAccount(ctx, async ({ db, services }) => {
    const user = await db.user.findUniqueOrThrow({ where: { id: userId } });
    return {
      name: user.name,
      email: signInAddress(user),
      confirmedEmail: user.email,
      isVerified: user.emailVerifiedAt !== null,
      canVerify: services.mail !== undefined,
    };
  });
}

export const newName = z.object({ name: line(LIMITS.name) });

export function changeName(ctx: AccountContext, { name }: z.output<typeof newName>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db }) => {
    await db.user.update({ where: { id: userId }, data: { name } });
  });
}
