/** Makes a person with their personal workspace. Who may do so is for the callers to decide. */
import { randomUUID } from "node:crypto";
import type { Transaction } from "@handback/db/database";
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import type { Services } from "../services.ts";
import { reserveAddress } from "./addresses.ts";
import { hashPassword, newPassword } from "./passwords.ts";

/** The longest address that SMTP carries. */
const EMAIL_LENGTH = 254;

export const email = line(EMAIL_LENGTH).toLowerCase();

export const newAccount = z.object({
  email: email.regex(z.regexes.unicodeEmail, "is not an email address"),
  /** The start of the email address if left out. */
  name: line(LIMITS.name).optional(),
  password: newPassword,
});
export type NewAccount = z.output<typeof newAccount>;

export interface AccountDetails extends Omit<NewAccount, "password"> {
  /** Left out for someone who signs in through a provider. */
  password?: string;
  /** They have shown that the address is theirs. */
  isVerified?: boolean;
}

interface Options {
  onlyIfFirst?: boolean;
  /** Who says that this person may have an account under this address. The operator's first account is an inviter. */
  sponsor?: "operator" | "inviter" | "nobody";
  /** Runs in the same transaction: if it throws, there is no account. */
  alongside?(db: Transaction, account: Account): Promise<void>;
}

export interface Account {
  userId: string;
  email: string;
  name: string;
  workspaceId: string;
}

export async function createAccount(
  services: Services,
  input: AccountDetails,
  { onlyIfFirst = false, sponsor = "operator", alongside }: Options = {},
): Promise<Account> {
  const passwordHash = input.password === undefined ? null : await hashPassword(input.password);
  const name = input.name ?? input.email.slice(0, input.email.indexOf("@"));
  const [userId, createdAt] = [randomUUID(), services.now()];
  return services.database.asServer(async (db) => {
    if (onlyIfFirst) {
      await db.execute`LOCK TABLE users IN EXCLUSIVE MODE`;
      if (await db.user.findFirst()) throw new Refusal("conflict", "This server has its owner already. Sign in.");
    }
    const emailVerifiedAt = input.isVerified ? createdAt : null;
    const isConfirmed = sponsor !== "nobody" || emailVerifiedAt !== null;
    await reserveAddress(db, input.email, { userId, isConfirmed }, createdAt);
    const isInviter = sponsor === "operator" && !(await db.user.findFirst());
    const data = { id: userId, email: input.email, name, passwordHash, emailVerifiedAt, isInviter, createdAt };
    await db.user.createMany({ data });
    const workspace = await db.workspace.create({
      data: { name: "Personal", personalUserId: userId, createdAt, memberships: { create: { userId, role: "owner" } } },
    });
    const account = { userId, email: input.email, name, workspaceId: workspace.id };
    await alongside?.(db, account);
    return account;
  });
}
