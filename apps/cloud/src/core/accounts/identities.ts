/** The accounts at GitHub or an OIDC provider that a person has linked to theirs. */
import type { Transaction } from "@handback/db/database";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { PROVIDER_IDS, type ProviderId, type ProviderSettings } from "../../platform/config/providers.ts";
import { requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount, readAccount } from "../context.ts";
import type { Services } from "../services.ts";
import { confirmPassword } from "./change-password.ts";
import { hasSecondFactor } from "./check-code.ts";
import { requireFreshFactor } from "./fresh-code.ts";
import { lockAccount } from "./lock-account.ts";
import { password } from "./passwords.ts";
import { logSecurity } from "./security-log.ts";
import { endSignIns } from "./sign-ins.ts";

/** Who a provider has just said is there. */
export interface ProviderProfile {
  provider: ProviderId;
  /** Their id there, which never changes. */
  subject: string;
  /** What they are called there. */
  label: string;
  name?: string | undefined;
  /** In lower case. Null unless the provider has verified it. */
  verifiedEmail: string | null;
}

export function findProvider({ config }: Services, id: string): ProviderSettings {
  const provider = config.providers.find((offered) => offered.id === id);
  if (!provider) throw new Refusal("not_found", "This server does not offer that way to sign in.");
  return provider;
}

export type ProviderView = Pick<ProviderSettings, "id" | "name">;

export function listProviders({ config }: Services): ProviderView[] {
  return config.providers.map(({ id, name }) => ({ id, name }));
}

/** Each provider on offer, with what the person is called there if it is linked. */
export type LinkView = ProviderView & { label: string | null };

export function listLinks(ctx: AccountContext): Promise<{ links: LinkView[]; hasFactor: boolean }> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, async ({ db, services }) => {
    const linked = await db.identity.findMany();
    const links = services.config.providers.map(({ id, name, issuer }) => ({
      id,
      name,
      label: linked.find((identity) => identity.issuer === issuer)?.label ?? null,
    }));
    return { links, hasFactor: await hasSecondFactor(db) };
  });
}

export const linkChange = z.object({ provider: z.enum(PROVIDER_IDS), password: password.optional() });
type LinkChange = z.output<typeof linkChange>;

/** Takes a fresh factor where the account has one, and else its password. */
export async function allowLinkChange(ctx: AccountContext, input: LinkChange, address: string): Promise<void> {
  const { factor } = requireActor(ctx.actor, "person");
  findProvider(ctx.services, input.provider);
  await readAccount(ctx, requireFreshFactor);
  if (!factor) await confirmPassword(ctx, input.password ?? "", address);
}

export async function storeIdentity(
  services: Services,
  db: Transaction,
  userId: string,
  { provider, subject, label }: ProviderProfile,
): Promise<void> {
  const { issuer, name } = findProvider(services, provider);
  const now = services.now();
  const data = { userId, issuer, subject, label, createdAt: now };
  const { count } = await db.identity.createMany({ data, skipDuplicates: true });
  if (count === 0) {
    throw new Refusal("conflict", `${label} at ${name} is linked to an account already, or yours is to another there.`);
  }
  await logSecurity({ db, actor: { userId }, now }, "password", `Linked ${label} at ${name}.`);
}

/** For a sign-in that passed `allowLinkChange`, and has come back from the provider. */
export function linkIdentity(ctx: AccountContext, profile: ProviderProfile): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db, services, now }) => {
    await storeIdentity(services, db, userId, profile);
    if (!profile.verifiedEmail) return;
    const where = { id: userId, email: profile.verifiedEmail, unconfirmedEmail: null, emailVerifiedAt: null };
    await db.user.updateMany({ where, data: { emailVerifiedAt: now } });
  });
}

/** Only a provider that the server still offers counts. */
export async function hasPasswordOrProvider({ db, services, actor }: AccountWork): Promise<boolean> {
  const offered = { issuer: { in: services.config.providers.map((provider) => provider.issuer) } };
  const ways = [{ passwordHash: { not: null } }, { identities: { some: offered } }];
  return (await db.user.findUnique({ where: { id: actor.userId, OR: ways } })) !== null;
}

/** Also ends every other sign-in, since that identity may have made them. */
export async function unlinkIdentity(ctx: AccountContext, input: LinkChange, address: string): Promise<void> {
  const { userId, signInId } = requireActor(ctx.actor, "person");
  await allowLinkChange(ctx, input, address);
  const { issuer, name } = findProvider(ctx.services, input.provider);
  await changeAccount(ctx, async (tx) => {
    const { db } = tx;
    await lockAccount(db, userId);
    const { count } = await db.identity.deleteMany({ where: { issuer } });
    if (count === 0) throw new Refusal("not_found", `Your account is not linked to ${name}.`);
    if (!(await hasPasswordOrProvider(tx))) {
      throw new Refusal("conflict", "That is your only way to sign in. Add a password first.");
    }
    await endSignIns(tx, { id: { not: signInId } }, `${name} was unlinked from your account.`);
    await logSecurity(tx, "password", `Unlinked ${name}, from ${address}.`);
  });
}
