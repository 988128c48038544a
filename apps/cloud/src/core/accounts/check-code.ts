/** Checks a second factor: a TOTP code, a recovery code or a passkey's touch. Each works once. */
import { createHmac } from "node:crypto";
import type { Transaction } from "@handback/db/database";
import type { Authenticator } from "@handback/db/generated/client";
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import { filled, parseJsonInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { verify } from "otplib";
import type { Factor } from "../actor.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { givenTouch, spendTouch } from "./check-touch.ts";
import { hashCredential, plainCode } from "./credentials.ts";
import { logSecurity } from "./security-log.ts";

export const typedCode = filled(LIMITS.name);
/** Wherever a code is asked for, the JSON of a `GivenTouch` may stand in its place. */
export const codeOrTouch = filled(LIMITS.summary);
export const BY_PASSKEY: Factor = { authenticator: null, isPasskey: true };
export const WRONG_TOUCH = "That passkey is not known here, or took too long. Try again, or use another.";
export const TOTP_SECRET = defineSeal<string>("totp secret");

/** One time step either way, for a phone's clock and a slow typist. */
const TOLERANCE_SECONDS = 30;

export function hashRecoveryCode(services: Services, userId: string, typed: string): string {
  return hashCredential(services, "recovery-code", `${userId} ${plainCode(typed)}`);
}

export function identityOfSecret({ keys }: Services, userId: string, secret: string): string {
  return createHmac("sha256", keys.derive("authenticator")).update(`${userId} ${secret}`).digest("base64url");
}

/** In a transaction of that person's. A passkey that cannot be used at this address counts too. */
export async function hasSecondFactor(db: Transaction): Promise<boolean> {
  return (await db.authenticator.count()) > 0 || (await db.passkey.count()) > 0;
}

type Unsealed = Authenticator & { secret: string; identity: string };

/** Leaves out a row whose secret this server did not seal for this account. */
export async function unsealAuthenticators(services: Services, db: Transaction, userId: string): Promise<Unsealed[]> {
  const rows = await db.authenticator.findMany({ where: { userId }, orderBy: { createdAt: "asc" } });
  return rows.flatMap((row) => {
    const secret = TOTP_SECRET.open(services, userId, row.sealedSecret);
    return secret ? [{ ...row, secret, identity: identityOfSecret(services, userId, secret) }] : [];
  });
}

export async function authenticatorIdentities(
  services: Services,
  db: Transaction,
  userId: string,
): Promise<AuthenticatorIdentity[]> {
  return (await unsealAuthenticators(services, db, userId)).map(({ identity, name }) => ({ id: identity, name }));
}

/** The time step that the code is for, if it is this secret's just now. */
export async function stepOfCode(services: Services, secret: string, typed: string): Promise<number | null> {
  const token = plainCode(typed);
  if (!/^\d{6}$/.test(token)) return null;
  const epoch = Math.floor(services.now().getTime() / 1000);
  const result = await verify({ secret, token, epoch, epochTolerance: TOLERANCE_SECONDS });
  return result.valid && "timeStep" in result ? result.timeStep : null;
}

async function spendCode(services: Services, db: Transaction, userId: string, typed: string): Promise<Factor | null> {
  for (const { id, secret, identity } of await unsealAuthenticators(services, db, userId)) {
    const step = await stepOfCode(services, secret, typed);
    if (step === null) continue;
    const { count } = await db.authenticator.updateMany({
      where: { id, lastStep: { lt: step } },
      data: { lastStep: step },
    });
    if (count > 0) return { authenticator: identity };
  }
  const { count } = await db.recoveryCode.deleteMany({
    where: { codeHash: hashRecoveryCode(services, userId, typed) },
  });
  return count > 0 ? { authenticator: null } : null;
}

/** What else shows that it is the owner who types a code. Each has its own allowance, which a password alone cannot use up. */
export type Standing = "browser" | "mailbox";

export async function checkCode(
  services: Services,
  userId: string,
  typed: string,
  address: string,
  standing?: Standing,
): Promise<Factor> {
  if (typed.startsWith("{")) {
    const touch = parseJsonInput(givenTouch, typed);
    if (await services.database.asPerson(userId, (db) => spendTouch(services, db, touch))) return BY_PASSKEY;
    throw new Refusal("needs_code", WRONG_TOUCH);
  }
  const guesser = standing ? { account: `${standing} ${userId}` } : { account: userId, address };
  const factor = await services.throttle.guess("code", guesser, () =>
    services.database.asPerson(userId, async (db) => {
      const spent = await spendCode(services, db, userId, typed);
      const scope = { db, actor: { userId }, now: services.now() };
      if (!spent) await logSecurity(scope, "failed_sign_in", `A wrong or used code, from ${address}.`);
      else if (!spent.authenticator) await logSecurity(scope, "factor", `Used a recovery code, from ${address}.`);
      return spent;
    }),
  );
  if (!factor) throw new Refusal("needs_code", "That code is wrong, old or already used. Enter the next one.");
  return factor;
}
