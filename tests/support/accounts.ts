// Accounts for tests that are about something else.
import { randomBytes, scryptSync } from "node:crypto";
import { type Account, createAccount } from "../../apps/cloud/src/core/accounts/create-account.ts";
import type { Services } from "../../apps/cloud/src/core/services.ts";

export const PASSWORD = "a long enough password";

/** A stored hash names its own cost. The server's own would add 0.2 seconds to each account and each check of it. */
function hashCheaply(password: string): string {
  const [salt, cost] = [randomBytes(16), { N: 16, r: 8, p: 1 }];
  const hash = scryptSync(password, salt, 32, cost);
  return ["scrypt", cost.N, cost.r, cost.p, salt.toString("base64url"), hash.toString("base64url")].join("$");
}

/** It is an inviter, as a server's first account is. */
export function addAccount(
  services: Services,
  email = `${randomBytes(4).toString("hex")}@example.com`,
  password = PASSWORD,
  name?: string,
) {
  async function alongside(db, { userId }: Account) {
    await db.user.update({ where: { id: userId }, data: { passwordHash: hashCheaply(password), isInviter: true } });
  }
  return createAccount(services, { email, name }, { alongside });
}
