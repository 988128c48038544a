/** Sign-ins are rows on the server. The browser holds only a token that names one. */
import type { Prisma, SignIn, User } from "@handback/db/generated/client";
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { type Factor, type Person, requireActor } from "../actor.ts";
import { type AccountContext, type AccountWork, changeAccount, readAccount } from "../context.ts";
import { id } from "../ids.ts";
import type { Services } from "../services.ts";
import { announce, TOPICS } from "../topics.ts";
import { findByAddress, signInAddress } from "./addresses.ts";
import { BY_PASSKEY, checkCode, codeOrTouch, hasSecondFactor, type Standing, WRONG_TOUCH } from "./check-code.ts";
import { type GivenTouch, spendTouch } from "./check-touch.ts";
import { SIGN_IN_IDLE_SECONDS } from "./cookie.ts";
import { email } from "./create-account.ts";
import { hashCredential, newSecret, shouldNoteUse } from "./credentials.ts";
import { sealFreshCode } from "./fresh-code.ts";
import { type Asker, findVisit, passwordGuesser, rememberBrowser } from "./known-browsers.ts";
import { password, verifyPassword } from "./passwords.ts";
import { requireEnabled } from "./require-enabled.ts";
import { logSecurity } from "./security-log.ts";

export const signInAttempt = z.object({ email, password, code: codeOrTouch.optional() });
type Attempt = z.output<typeof signInAttempt>;

export interface Client {
  address: string;
  userAgent: string;
  originSecret?: string;
  /** Its cookie from an earlier sign-in. */
  knownBrowser?: string | undefined;
}

export interface SignedIn {
  /** Only its `cookiePart` goes into the cookie. */
  token: string;
  /** If a code was entered, it counts as fresh. */
  freshCode?: string | undefined;
  /** For the cookie that outlasts the sign-in. */
  knownBrowser: string;
}

/** Whose first factor was checked, and against which password's hash, linked identity or passkey. */
export interface Verified {
  userId: string;
  passwordHash?: string;
  identity?: { issuer: string; subject: string };
  credentialId?: string;
  /** Set if the second was checked too. */
  factor?: Factor | undefined;
}

const WRONG = "The email or the password is wrong.";
const NEEDS_CODE = "Use your passkey, or enter the code from your authenticator or a recovery code.";

export function stillValid(now: Date): { lastUsedAt: { gt: Date } } {
  return { lastUsedAt: { gt: new Date(now.getTime() - SIGN_IN_IDLE_SECONDS * 1000) } };
}

/** The account, if the password is its own. */
export async function checkPassword(services: Services, attempt: Attempt, asker: Asker): Promise<Verified | null> {
  const holder = await services.database.asServer((db) => findByAddress(db, attempt.email));
  const user = holder && signInAddress(holder) === attempt.email ? holder : null;
  return services.throttle.guess("password", passwordGuesser(services, attempt.email, user, asker), async () => {
    const isRight = await verifyPassword(attempt.password, user?.passwordHash);
    if (!user) return null;
    if (isRight && user.passwordHash) return { userId: user.id, passwordHash: user.passwordHash };
    // Not waited for, or the time taken would tell which addresses have an account.
    services.database
      .asPerson(user.id, (db) =>
        logSecurity(
          { db, actor: { userId: user.id }, now: services.now() },
          "failed_sign_in",
          `A wrong password, from ${asker.address}.`,
        ),
      )
      .catch((error) => services.log.warn({ err: error }, "could not log a wrong password"));
    return null;
  });
}

/** Undefined for an account that has none. Else it spends the code, or refuses with `needs_code`. */
export async function checkSecondFactor(
  services: Services,
  userId: string,
  code: string | undefined,
  address: string,
  standing?: Standing,
): Promise<Factor | undefined> {
  const hasOne = await services.database.asPerson(userId, async (db) => {
    // A disabled account is refused before it spends a code.
    await requireEnabled(db, userId);
    return hasSecondFactor(db);
  });
  if (!hasOne) return undefined;
  if (!code) throw new Refusal("needs_code", NEEDS_CODE);
  return checkCode(services, userId, code, address, standing);
}

/** Makes the sign-in for someone whose first factor was checked. Refuses with `needs_code` where they have a second. */
export async function openSignIn(
  services: Services,
  { userId, passwordHash, identity, credentialId, factor: given }: Verified,
  code: string | undefined,
  client: Client,
): Promise<SignedIn> {
  const standing = findVisit(services, client.knownBrowser, userId) && "browser";
  const factor = given ?? (await checkSecondFactor(services, userId, code, client.address, standing));
  const [token, now] = [`${newSecret()}.${client.originSecret ?? ""}`, services.now()];
  const data = {
    userId,
    tokenHash: hashCredential(services, "sign-in", token),
    address: client.address,
    userAgent: storableTail(client.userAgent, LIMITS.title),
    createdAt: now,
    lastUsedAt: now,
  };
  return services.database.asPerson(userId, async (db) => {
    // A new password, an unlinking or a first factor ends every sign-in, and must not miss one that was being checked meanwhile.
    await db.execute`SELECT 1 FROM users WHERE id = ${userId}::uuid FOR SHARE`;
    const user = await db.user.findUnique({ where: { id: userId, passwordHash } });
    if (!user) throw new Refusal("unauthenticated", WRONG);
    await requireEnabled(db, userId);
    if (identity && !(await db.identity.findFirst({ where: identity })))
      throw new Refusal("unauthenticated", "That account is no longer linked. Sign in another way.");
    if (credentialId && !(await db.passkey.findUnique({ where: { credentialId } })))
      throw new Refusal("unauthenticated", "That passkey was removed. Sign in another way.");
    if (!factor && (await hasSecondFactor(db))) throw new Refusal("needs_code", NEEDS_CODE);
    const { id: signInId } = await db.signIn.create({ data });
    await logSecurity(
      { db, actor: { userId }, now },
      "sign_in",
      `Signed in${identity ? ` through ${identity.issuer}` : ""}${factor ? ` with a ${factor.isPasskey ? "passkey" : "code"}` : ""}, from ${client.address}.`,
    );
    const knownBrowser = rememberBrowser(services, client.knownBrowser, user);
    return { token, knownBrowser, freshCode: factor && sealFreshCode(services, { userId, signInId }, factor) };
  });
}

export async function signIn(services: Services, attempt: Attempt, client: Client): Promise<SignedIn> {
  const verified = await checkPassword(services, attempt, client);
  if (!verified) throw new Refusal("unauthenticated", WRONG);
  return openSignIn(services, verified, attempt.code, client);
}

export function personOf(signedIn: { id: string; user: User }): Person {
  const { id: userId, name, passwordHash } = signedIn.user;
  const email = signInAddress(signedIn.user);
  return { kind: "person", userId, name, email, signInId: signedIn.id, hasPassword: passwordHash !== null };
}

/** Who holds this token, if anyone still does. */
export function findSignIn(services: Services, token: string): Promise<Person | null> {
  const now = services.now();
  const where = { tokenHash: hashCredential(services, "sign-in", token), ...stillValid(now) };
  return services.poolShares.run(where.tokenHash, () =>
    services.database.asServer(async (db) => {
      const found = await db.signIn.findUnique({ where, include: { user: true } });
      if (!found) return null;
      if (shouldNoteUse(found.lastUsedAt, now)) await db.signIn.updateMany({ where, data: { lastUsedAt: now } });
      return personOf(found);
    }),
  );
}

export type SignInView = Pick<SignIn, "id" | "userAgent" | "address" | "createdAt" | "lastUsedAt">;

export function listSignIns(ctx: AccountContext): Promise<SignInView[]> {
  requireActor(ctx.actor, "person");
  const select = { id: true, userAgent: true, address: true, createdAt: true, lastUsedAt: true };
  return readAccount(ctx, ({ db, now }) =>
    db.signIn.findMany({ where: stillValid(now), select, orderBy: { lastUsedAt: "desc" } }),
  );
}

/** Ends those of the actor's sign-ins, with their open sockets, and gives them. Their browsers are told `reason`. */
export async function endSignIns(tx: AccountWork, where: Prisma.SignInWhereInput, reason?: string): Promise<SignIn[]> {
  const ended = await tx.db.signIn.findMany({ where });
  await tx.db.signIn.deleteMany({ where });
  if (reason) {
    const data = ended.map(({ tokenHash, userId }) => ({ tokenHash, userId, reason, at: tx.now }));
    await tx.db.endedSignIn.createMany({ data, skipDuplicates: true });
  }
  for (const { id: signInId } of ended) tx.afterCommit(() => announce(tx.services, TOPICS.signIn(signInId)));
  return ended;
}

/** Null unless the sign-in was ended from elsewhere. */
export async function whySignedOut(services: Services, token: string): Promise<string | null> {
  const where = { tokenHash: hashCredential(services, "sign-in", token) };
  return (await services.database.asServer((db) => db.endedSignIn.findUnique({ where })))?.reason ?? null;
}

export const signInChoice = z.object({ signInId: id });

export function revokeSignIn(ctx: AccountContext, { signInId }: z.output<typeof signInChoice>): Promise<void> {
  const isOwn = requireActor(ctx.actor, "person").signInId === signInId;
  return changeAccount(ctx, async (tx) => {
    const reason = isOwn ? undefined : "This sign-in was ended from Settings in another browser.";
    const [ended] = await endSignIns(tx, { id: signInId }, reason);
    if (!ended) throw new Refusal("not_found", "There is no such sign-in.");
    await logSecurity(tx, "sign_in", `Ended the sign-in from ${ended.address}.`);
  });
}

export function signOut(ctx: AccountContext): Promise<void> {
  return revokeSignIn(ctx, requireActor(ctx.actor, "person"));
}

/** A passkey has verified its user, so it is both factors. It cannot be guessed, so nobody's guesses lock it out. */
export async function signInWithPasskey(services: Services, touch: GivenTouch, client: Client): Promise<SignedIn> {
  const userId = await services.database.asServer((db) => spendTouch(services, db, touch));
  if (!userId) throw new Refusal("unauthenticated", WRONG_TOUCH);
  return openSignIn(services, { userId, credentialId: touch.credentialId, factor: BY_PASSKEY }, undefined, client);
}
