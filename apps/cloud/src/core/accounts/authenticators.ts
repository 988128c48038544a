/** Adding and removing TOTP apps, and the rules and recovery codes that they share with passkeys. */
import { passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { generateSecret, generateURI } from "otplib";
import { z } from "zod";
import { type Person, requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount, readAccount } from "../context.ts";
import { id } from "../ids.ts";
import { repeatable } from "../repeatable.ts";
import { defineSeal } from "../sealed.ts";
import { confirmPassword } from "./change-password.ts";
import {
  hashRecoveryCode,
  hasSecondFactor,
  identityOfSecret,
  stepOfCode,
  TOTP_SECRET,
  typedCode,
  unsealAuthenticators,
} from "./check-code.ts";
import { unsealPasskey } from "./check-touch.ts";
import { newTypedCode } from "./credentials.ts";
import { requireFreshFactor, sealFreshCode, withFreshCode } from "./fresh-code.ts";
import { lockAccount } from "./lock-account.ts";
import { password } from "./passwords.ts";
import { logSecurity } from "./security-log.ts";
import { endSignIns } from "./sign-ins.ts";

const RECOVERY_CODES = 10;
const ENROLMENT = defineSeal<{ secret: string; isFirst: boolean }>("enrolment", 15 * 60_000);

export interface PasskeyView {
  id: string;
  credentialId: string;
  name: string;
  /** How computers know it. Null if it cannot be used at the server's present address. */
  fingerprint: string | null;
  createdAt: Date;
}

export interface FactorsView {
  passkeys: PasskeyView[];
  /** `identity` is how computers know it. */
  authenticators: { id: string; identity: string; name: string; createdAt: Date }[];
  recoveryCodesLeft: number;
}

export function listFactors(ctx: AccountContext): Promise<FactorsView> {
  const { userId } = requireActor(ctx.actor, "person", "computer");
  return readAccount(ctx, async ({ db, services }) => {
    const rows = await unsealAuthenticators(services, db, userId);
    const authenticators = rows.map(({ id, identity, name, createdAt }) => ({ id, identity, name, createdAt }));
    const passkeys = (await db.passkey.findMany({ orderBy: { createdAt: "asc" } })).map((row) => {
      const { id, credentialId, name, createdAt } = row;
      const usable = unsealPasskey(services, row);
      return { id, credentialId, name, createdAt, fingerprint: usable && passkeyFingerprint(usable) };
    });
    return { passkeys, authenticators, recoveryCodesLeft: await db.recoveryCode.count() };
  });
}

export const enrolmentStart = z.object({ password: password.optional() });

/** The first factor needs the password, and another needs a fresh one. Returns whether it would be the first. */
export async function allowNewFactor(
  ctx: AccountContext,
  input: z.output<typeof enrolmentStart>,
  address: string,
): Promise<boolean> {
  const isFirst = await readAccount(ctx, async (tx) => {
    await requireFreshFactor(tx);
    return !(await hasSecondFactor(tx.db));
  });
  if (isFirst) await confirmPassword(ctx, input.password ?? "", address);
  return isFirst;
}

export interface Enrolment {
  /** For the QR code. */
  uri: string;
  /** For typing into the app instead. */
  secret: string;
  /** Goes back with the first code. Nothing is stored until then. */
  ticket: string;
}

export async function beginEnrolment(
  ctx: AccountContext,
  input: z.output<typeof enrolmentStart>,
  address: string,
): Promise<Enrolment> {
  const person = requireActor(ctx.actor, "person");
  const isFirst = await allowNewFactor(ctx, input, address);
  const secret = generateSecret();
  const uri = generateURI({ issuer: "Handback", label: person.email, secret });
  return { uri, secret, ticket: ENROLMENT.close(ctx.services, person.signInId, { secret, isFirst }) };
}

async function replaceRecoveryCodes(tx: AccountWork): Promise<string[]> {
  const { userId } = tx.actor;
  const codes = Array.from({ length: RECOVERY_CODES }, newTypedCode);
  await tx.db.recoveryCode.deleteMany();
  await tx.db.recoveryCode.createMany({
    data: codes.map((code) => ({ userId, codeHash: hashRecoveryCode(tx.services, userId, code) })),
  });
  return codes;
}

/** The first factor ends every other sign-in, since those were made without it. Returns the recovery codes. */
export async function welcomeFirstFactor(tx: AccountWork, { signInId }: Person): Promise<string[]> {
  await endSignIns(tx, { id: { not: signInId } }, "Two-factor was turned on for your account.");
  return replaceRecoveryCodes(tx);
}

/** Recovery codes go with the last factor. */
export async function forgetUnneededCodes({ db }: AccountWork): Promise<void> {
  if (!(await hasSecondFactor(db))) await db.recoveryCode.deleteMany();
}

export const enrolmentEnd = z.object({ ticket: z.string(), code: typedCode, name: line(LIMITS.name) });

export interface Enrolled {
  identity: string;
  /** Made with the first factor, and never shown again. */
  recoveryCodes: string[];
  /** The code that was just entered counts as fresh. */
  freshCode: string;
}

function addAuthenticator(ctx: AccountContext, input: z.output<typeof enrolmentEnd>): Promise<Enrolled> {
  const person = requireActor(ctx.actor, "person");
  const { userId } = person;
  return changeAccount(ctx, async (tx) => {
    const { services, db } = tx;
    await lockAccount(db, userId);
    const enrolled = await unsealAuthenticators(services, db, userId);
    const ticket = ENROLMENT.open(services, person.signInId, input.ticket);
    if (
      !ticket ||
      ticket.isFirst === (await hasSecondFactor(db)) ||
      enrolled.some(({ secret }) => secret === ticket.secret)
    ) {
      throw new Refusal("conflict", "That QR code has expired. Start again.");
    }
    const lastStep = await stepOfCode(services, ticket.secret, input.code);
    if (lastStep === null)
      throw new Refusal("invalid_input", "That code is wrong. Enter the six digits that the app shows now.");
    const sealedSecret = TOTP_SECRET.close(services, userId, ticket.secret);
    await db.authenticator.create({ data: { userId, name: input.name, sealedSecret, lastStep, createdAt: tx.now } });
    await logSecurity(tx, "factor", `Added the authenticator ${input.name}.`);
    const identity = identityOfSecret(services, userId, ticket.secret);
    const recoveryCodes = ticket.isFirst ? await welcomeFirstFactor(tx, person) : [];
    return { identity, recoveryCodes, freshCode: sealFreshCode(services, person, { authenticator: identity }) };
  });
}

/** A repeat shows the recovery codes that the lost answer held, in the same sign-in and while its code is fresh. */
export const finishEnrolment = repeatable({
  name: "authenticator",
  create: addAuthenticator,
  remember: (enrolled) => JSON.stringify(enrolled),
  async find({ services, actor }, remembered) {
    const enrolled: Enrolled = JSON.parse(remembered);
    return withFreshCode(services, requireActor(actor, "person"), enrolled.freshCode).factor && enrolled;
  },
});

export const authenticatorChoice = z.object({ authenticatorId: id });

export function removeAuthenticator(ctx: AccountContext, input: z.output<typeof authenticatorChoice>): Promise<void> {
  const { signInId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    await requireFreshFactor(tx);
    const where = { id: input.authenticatorId };
    const found = await tx.db.authenticator.findUnique({ where });
    if (!found) throw new Refusal("not_found", "There is no such authenticator.");
    await tx.db.authenticator.deleteMany({ where });
    await endSignIns(tx, { id: { not: signInId } }, "An authenticator was removed from your account.");
    await forgetUnneededCodes(tx);
    await logSecurity(tx, "factor", `Removed the authenticator ${found.name}.`);
  });
}

export function renewRecoveryCodes(ctx: AccountContext): Promise<string[]> {
  requireActor(ctx.actor, "person");
  return changeAccount(ctx, async (tx) => {
    if (!(await hasSecondFactor(tx.db))) throw new Refusal("conflict", "Add a passkey or an authenticator first.");
    await requireFreshFactor(tx);
    await logSecurity(tx, "factor", "Made new recovery codes.");
    return replaceRecoveryCodes(tx);
  });
}

/** For a locked-out user. Their computers take no new factor until it is accepted there. */
export function resetTwoFactor(ctx: AccountContext): Promise<void> {
  requireActor(ctx.actor, "operator");
  return changeAccount(ctx, async (tx) => {
    await tx.db.authenticator.deleteMany();
    await tx.db.passkey.deleteMany();
    await tx.db.recoveryCode.deleteMany();
    await endSignIns(tx, {}, "The server's operator turned two-factor off for your account.");
    await logSecurity(tx, "factor", "The operator turned two-factor off.");
  });
}
