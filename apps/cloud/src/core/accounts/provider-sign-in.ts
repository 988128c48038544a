/** Whose account a provider's word opens. An address never leads to one: only an identity that was linked does. */
import { parseInput } from "@handback/protocol/input";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { Services } from "../services.ts";
import { newAccount } from "./create-account.ts";
import { findProvider, type ProviderProfile, storeIdentity } from "./identities.ts";
import type { Verified } from "./sign-ins.ts";
import { admit, requireAdmission } from "./sign-up.ts";

export interface Recognised {
  /** For `openSignIn`, which asks for the second factor. */
  verified: Verified;
  /** Where an account that was just made starts. */
  next?: string;
}

/** Makes the account if there is none, and the server lets this person in. */
export async function recognise(
  services: Services,
  profile: ProviderProfile,
  invitation: string | undefined,
  address: string,
): Promise<Recognised> {
  const { issuer, name } = findProvider(services, profile.provider);
  const identity = { issuer, subject: profile.subject };
  const known = await services.database.asServer((db) => db.identity.findFirst({ where: identity }));
  if (known) return { verified: { userId: known.userId, identity } };

  const linkInstead = `sign in as you usually do, and link ${name} in Settings.`;
  if (!profile.verifiedEmail) {
    const problem = `Your address at ${name} is not verified. Verify it there and try again.`;
    throw new Refusal("refused", `${problem} If you have an account here, ${linkInstead}`);
  }
  // From here on, whatever is said about the address is said to its owner.
  const { email } = parseInput(newAccount.pick({ email: true }), { email: profile.verifiedEmail });
  const taken = new Refusal("conflict", `There is already an account for ${email}. If it is yours, ${linkInstead}`);
  if (await services.database.asServer((db) => db.user.findUnique({ where: { email } }))) throw taken;
  await requireAdmission(services, { email, invitation });
  await services.throttle.guess("sign-up", { address }, async () => null);
  const details = { email, name: newAccount.shape.name.safeParse(profile.name).data, isVerified: true };
  const { userId, next } = await admit(services, details, invitation, (db, account) =>
    storeIdentity(services, db, account.userId, profile),
  ).catch((error: unknown) => {
    throw isRefusal(error) && error.code === "conflict" ? taken : error;
  });
  return { verified: { userId, identity }, next };
}
