/** Adding, naming and removing an account's passkeys. None of this makes one count for a computer. */
import { randomUUID } from "node:crypto";
import { fromBase64Url, toBase64Url } from "@handback/protocol/bytes";
import { passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { line, parseInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { type PasskeyIdentity, passkeyIdentity } from "@handback/protocol/trust/passkeys";
import {
  generateRegistrationOptions,
  type PublicKeyCredentialCreationOptionsJSON,
  verifyRegistrationResponse,
} from "@simplewebauthn/server";
import { decodeAttestationObject } from "@simplewebauthn/server/helpers";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { id } from "../ids.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { allowNewFactor, type enrolmentStart, forgetUnneededCodes, welcomeFirstFactor } from "./authenticators.ts";
import { BY_PASSKEY, hasSecondFactor } from "./check-code.ts";
import { CEREMONY_MILLISECONDS, relyingParty, sealPasskey, unsealPasskey } from "./check-touch.ts";
import { requireFreshFactor, sealFreshCode } from "./fresh-code.ts";
import { hasPasswordOrProvider } from "./identities.ts";
import { lockAccount } from "./lock-account.ts";
import { logSecurity } from "./security-log.ts";
import { endSignIns } from "./sign-ins.ts";

/** Far more than an attestation without certificates takes. */
const ATTESTATION_LENGTH = 16 * 1024;

/** `id` becomes the row's, so a ticket adds one passkey. */
const REGISTRATION = defineSeal<{ id: string; challenge: string; isFirst: boolean }>(
  "passkey registration",
  CEREMONY_MILLISECONDS,
);

function requireRelyingParty(services: Services): string {
  const name = relyingParty(services);
  if (name) return name;
  throw new Refusal("refused", "Browsers allow no passkeys at an IP address. Give HANDBACK_URL a host name.");
}

/** What `handback keys` is offered. */
export function offerPasskeys(ctx: AccountContext): Promise<PasskeyIdentity[]> {
  requireActor(ctx.actor, "computer");
  return readAccount(ctx, async ({ db, services }) => {
    const rows = await db.passkey.findMany({ orderBy: { createdAt: "asc" } });
    return rows.flatMap((row) => unsealPasskey(services, row) ?? []);
  });
}

export interface Registration {
  options: PublicKeyCredentialCreationOptionsJSON;
  /** Goes back with the new passkey. Nothing is stored until then. */
  ticket: string;
}

export async function beginPasskey(
  ctx: AccountContext,
  input: z.output<typeof enrolmentStart>,
  address: string,
): Promise<Registration> {
  const person = requireActor(ctx.actor, "person");
  const rpID = requireRelyingParty(ctx.services);
  const isFirst = await allowNewFactor(ctx, input, address);
  const existing = await readAccount(ctx, ({ db }) => db.passkey.findMany());
  const options = await generateRegistrationOptions({
    rpName: "Handback",
    rpID,
    userID: new TextEncoder().encode(person.userId),
    userName: person.email,
    userDisplayName: person.name,
    timeout: CEREMONY_MILLISECONDS,
    excludeCredentials: existing.map(({ credentialId }) => ({ id: credentialId })),
    authenticatorSelection: { residentKey: "required", userVerification: "required" },
  });
  const registration = { id: randomUUID(), challenge: options.challenge, isFirst };
  return { options, ticket: REGISTRATION.close(ctx.services, person.signInId, registration) };
}

const attestation = z.base64url().max(ATTESTATION_LENGTH);
export const passkeyEnd = z.object({
  ticket: z.string(),
  name: line(LIMITS.name),
  credentialId: passkeyIdentity.shape.credentialId,
  clientDataJSON: attestation,
  attestationObject: attestation,
});
type PasskeyEnd = z.output<typeof passkeyEnd>;

/** None was asked for, and the library would fetch the revocation lists that a certificate names. */
function hasCertificates(attestationObject: string): boolean {
  const decoded = decodeAttestationObject(fromBase64Url(attestationObject));
  return !["none", "packed"].includes(decoded.get("fmt")) || decoded.get("attStmt").get("x5c") !== undefined;
}

async function readNewPasskey(services: Services, input: PasskeyEnd, challenge: string): Promise<PasskeyIdentity> {
  const { credentialId, clientDataJSON, attestationObject, name } = input;
  const place = { relyingParty: requireRelyingParty(services), origin: new URL(services.config.url).origin };
  try {
    if (hasCertificates(attestationObject)) throw new Error("It came with certificates.");
    const { registrationInfo } = await verifyRegistrationResponse({
      response: {
        id: credentialId,
        rawId: credentialId,
        type: "public-key",
        response: { clientDataJSON, attestationObject },
        clientExtensionResults: {},
      },
      expectedChallenge: challenge,
      expectedOrigin: place.origin,
      expectedRPID: place.relyingParty,
      requireUserVerification: true,
    });
    if (registrationInfo?.credential.id !== credentialId) throw new Error("Its signature or its id is wrong.");
    const publicKey = toBase64Url(registrationInfo.credential.publicKey);
    return parseInput(passkeyIdentity, { ...place, credentialId, publicKey, name });
  } catch (error) {
    throw new Refusal("invalid_input", `That passkey cannot be used. ${(error as Error).message}`);
  }
}

export interface AddedPasskey {
  fingerprint: string;
  /** Made with the first factor, and never shown again. */
  recoveryCodes: string[];
  /** The touch that made it counts as fresh. */
  freshCode: string;
}

export async function finishPasskey(ctx: AccountContext, input: PasskeyEnd): Promise<AddedPasskey> {
  const person = requireActor(ctx.actor, "person");
  const { userId } = person;
  const { services } = ctx;
  const expired = new Refusal("conflict", "That took too long, or was done already. Start again.");
  const ticket = REGISTRATION.open(services, person.signInId, input.ticket);
  if (!ticket) throw expired;
  const passkey = await readNewPasskey(services, input, ticket.challenge);
  const { credentialId, publicKey, relyingParty: party, name } = passkey;
  const sealedKey = sealPasskey(services, userId, { credentialId, publicKey, relyingParty: party });
  const fingerprint = passkeyFingerprint(passkey);
  return changeAccount(ctx, async (tx) => {
    const { db } = tx;
    await lockAccount(db, userId);
    if (ticket.isFirst === (await hasSecondFactor(db))) throw expired;
    if ((await db.passkey.count()) >= LIMITS.passkeys) {
      throw new Refusal("refused", `An account has ${LIMITS.passkeys} passkeys at most. Remove one first.`);
    }
    const data = { id: ticket.id, userId, name, credentialId, sealedKey, createdAt: tx.now };
    if ((await db.passkey.createMany({ data, skipDuplicates: true })).count === 0) throw expired;
    await logSecurity(tx, "factor", `Added the passkey ${name}, with the fingerprint ${fingerprint}.`);
    const recoveryCodes = ticket.isFirst ? await welcomeFirstFactor(tx, person) : [];
    return { fingerprint, recoveryCodes, freshCode: sealFreshCode(services, person, BY_PASSKEY) };
  });
}

export const passkeyChoice = z.object({ passkeyId: id });
export const passkeyName = passkeyChoice.extend({ name: line(LIMITS.name) });

export function renamePasskey(ctx: AccountContext, { passkeyId, name }: z.output<typeof passkeyName>): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    const found = await tx.db.passkey.findUnique({ where: { id: passkeyId } });
    if (!found) throw new Refusal("not_found", "There is no such passkey.");
    await tx.db.passkey.updateMany({ where: { id: passkeyId }, data: { name } });
    await logSecurity(tx, "factor", `Renamed the passkey ${found.name} to ${name}.`);
  });
}

/** Also ends every other sign-in, since that passkey may have made them. */
export function removePasskey(ctx: AccountContext, { passkeyId }: z.output<typeof passkeyChoice>): Promise<void> {
  const { userId, signInId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    await lockAccount(tx.db, userId);
    await requireFreshFactor(tx);
    const found = await tx.db.passkey.findUnique({ where: { id: passkeyId } });
    if (!found) throw new Refusal("not_found", "There is no such passkey.");
    await tx.db.passkey.deleteMany({ where: { id: passkeyId } });
    const hasAnother = (await tx.db.passkey.findMany()).some((row) => unsealPasskey(tx.services, row));
    if (!hasAnother && !(await hasPasswordOrProvider(tx))) {
      throw new Refusal("conflict", "That would leave you no way to sign in. Add a password first.");
    }
    await endSignIns(tx, { id: { not: signInId } }, "A passkey was removed from your account.");
    await forgetUnneededCodes(tx);
    await logSecurity(tx, "factor", `Removed the passkey ${found.name}.`);
  });
}
