// Signing up, verifying, resetting, and signing in through a provider.
import { randomUUID } from "node:crypto";
import { generate } from "otplib";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { requestVerification, verifyAddress } from "../../apps/cloud/src/core/accounts/change-address.ts";
import { changePassword } from "../../apps/cloud/src/core/accounts/change-password.ts";
import { allowLinkChange, linkIdentity, unlinkIdentity } from "../../apps/cloud/src/core/accounts/identities.ts";
import { readLink } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { getProfile } from "../../apps/cloud/src/core/accounts/profile.ts";
import { recognise } from "../../apps/cloud/src/core/accounts/provider-sign-in.ts";
import { finishReset, requestReset } from "../../apps/cloud/src/core/accounts/reset-by-mail.ts";
import { findSignIn, openSignIn, signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { finishSignUp, requestSignUp, signUp } from "../../apps/cloud/src/core/accounts/sign-up.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { createWorkspace } from "../../apps/cloud/src/core/workspaces/manage-workspace.ts";
import { PASSWORD, startTestCloud, type TestCloud } from "../support/cloud.ts";
import { type MailServer, startMailServer } from "../support/mail-server.ts";
import { tokenIn } from "../support/teams.ts";

const MINUTE = 60_000;
const ADDRESS = "127.0.0.1";
const CLIENT = { address: ADDRESS, userAgent: "test" };
const NEW_PASSWORD = "another long password";
const SPENT = "expired or was used";

let smtp: MailServer;
let cloud: TestCloud;
let services: TestCloud["services"];
let inviteOnly: TestCloud["services"];

beforeAll(async () => {
  smtp = await startMailServer();
  cloud = await startTestCloud({
    SMTP_URL: smtp.url,
    HANDBACK_SIGNUP: "open",
    HANDBACK_GITHUB_CLIENT_ID: "id",
    HANDBACK_GITHUB_CLIENT_SECRET: "secret",
    HANDBACK_GITHUB_URL: "http://127.0.0.1/github",
    HANDBACK_OIDC_CLIENT_ID: "id",
    HANDBACK_OIDC_CLIENT_SECRET: "secret",
    HANDBACK_OIDC_ISSUER: "http://127.0.0.1/oidc",
  });
  services = cloud.services;
  inviteOnly = { ...services, config: { ...services.config, signup: "invite" } };
});
afterAll(async () => {
  await cloud.close();
  await smtp.stop();
});

const newAddress = () => `${randomUUID()}@example.com`;
const usersWith = (email: string) => cloud.sql("SELECT * FROM users WHERE email = $1", [email]);
const secretOf = async (email: string) => tokenIn((await smtp.next(email)).link);
const contextOf = async ({ token }) => ({ services, actor: await findSignIn(services, token) });
const profileOf = (verifiedEmail: string | null, provider = "oidc", subject = randomUUID()) => ({
  provider,
  subject,
  label: "someone",
  verifiedEmail,
});

async function signInThrough(profile, code?: string) {
  const { verified } = await recognise(services, profile, undefined, ADDRESS);
  return contextOf(await openSignIn(services, verified, code, CLIENT));
}

async function addVerifiedUser() {
  const user = await cloud.addUser();
  await requestVerification(user.ctx);
  await verifyAddress(user.ctx, { secret: await secretOf(user.email) });
  return user;
}

async function resetSecret(email: string) {
  await requestReset(services, { email }, ADDRESS);
  return secretOf(email);
}

async function enrol(ctx) {
  const { secret, ticket } = await beginEnrolment(ctx, { password: PASSWORD }, ADDRESS);
  const code = await generate({ secret, epoch: Math.floor(services.now().getTime() / 1000) });
  return (await finishEnrolment(ctx, { ticket, code, name: "Phone" })).recoveryCodes;
}

async function inviteSomeone() {
  const { ctx } = await cloud.addUser();
  const workspaceId = await createWorkspace(ctx, { name: "Team" });
  const { email, link } = await invite({ ...ctx, workspaceId }, { email: newAddress(), role: "member" });
  expect((await smtp.next(email)).link).toBe(link);
  return { email, workspaceId, invitation: tokenIn(link) };
}

describe("signing up", () => {
  test("with mail there is no account until the link is used, once, and its reader chooses the password", async () => {
    const email = newAddress();
    await expect(signUp(services, { email, password: PASSWORD }, ADDRESS)).rejects.toThrow("by mail");
    await requestSignUp(services, { email }, ADDRESS);
    const secret = await secretOf(email);
    expect(await readLink(services, { purpose: "sign-up", secret })).toBe(email);
    expect(await usersWith(email)).toEqual([]);
    expect(JSON.stringify(await cloud.sql("SELECT * FROM mailed_links"))).not.toContain(secret);
    await expect(finishReset(services, { secret, password: PASSWORD }, CLIENT)).rejects.toThrow(SPENT);
    await finishSignUp(services, { secret, password: PASSWORD });
    await expect(finishSignUp(services, { secret, password: NEW_PASSWORD })).rejects.toThrow(SPENT);
    const ctx = await contextOf(await signIn(services, { email, password: PASSWORD }, CLIENT));
    expect(await getProfile(ctx)).toMatchObject({ isVerified: true });
  });

  test("asking for a sign-up or a reset never reads the accounts, and only the mailbox learns of one", async () => {
    const { email } = await cloud.addUser();
    const stranger = newAddress();
    const blind = { ...services, database: undefined };
    for (const ask of [requestSignUp, requestReset]) {
      for (const target of [email, stranger]) expect(await ask(blind, { email: target }, ADDRESS)).toBeUndefined();
    }
    await vi.waitFor(async () => expect(await cloud.sql("SELECT 1 FROM letters")).toEqual([]), { timeout: 20_000 });
    const got = (to: string) => smtp.received.filter(({ recipients }) => recipients.includes(to));
    expect(got(stranger)).toMatchObject([{ subject: "Finish creating your Handback account" }]);
    expect(
      got(email)
        .map(({ subject, link }) => [subject, link])
        .sort(),
    ).toEqual([
      ["You already have a Handback account", undefined],
      ["Your Handback password cannot be reset by mail", undefined],
    ]);
  });

  test("without mail, a taken address gets the same answer and keeps its password", async () => {
    const { email } = await cloud.addUser();
    const ask = (target: string) =>
      signUp({ ...services, mail: undefined }, { email: target, password: NEW_PASSWORD }, ADDRESS);
    expect(await ask(email)).toEqual(await ask(newAddress()));
    await expect(signIn(services, { email, password: NEW_PASSWORD }, CLIENT)).rejects.toThrow("wrong");
  });

  test("an invitation admits its own address only, and its holder still has to read that mailbox", async () => {
    const { email, invitation, workspaceId } = await inviteSomeone();
    await expect(requestSignUp(inviteOnly, { email }, ADDRESS)).rejects.toThrow("by invitation");
    await expect(requestSignUp(inviteOnly, { email: newAddress(), invitation }, ADDRESS)).rejects.toThrow("is for");
    await expect(signUp(inviteOnly, { email, password: PASSWORD, invitation }, ADDRESS)).rejects.toThrow("by mail");
    await requestSignUp(inviteOnly, { email, invitation }, ADDRESS);
    const [secret, carried] = (await secretOf(email)).split("/");
    await expect(finishSignUp(inviteOnly, { secret, password: PASSWORD })).rejects.toThrow("by invitation");
    expect(await finishSignUp(inviteOnly, { secret, password: PASSWORD, invitation: carried })).toBe(
      `/w/${workspaceId}`,
    );
  });

  test("a copied invitation verifies nothing, so the address's owner is not led into that account", async () => {
    const { email, invitation, workspaceId } = await inviteSomeone();
    const input = { email, password: PASSWORD, invitation };
    expect(await signUp({ ...inviteOnly, mail: undefined }, input, ADDRESS)).toBe(`/w/${workspaceId}`);
    expect(await usersWith(email)).toMatchObject([{ email_verified_at: null }]);
    await expect(signInThrough(profileOf(email))).rejects.toThrow("already an account");
  });
});

describe("mailed links", () => {
  test("a verification counts only in a sign-in of its own account, and once", async () => {
    const [user, other] = [await cloud.addUser(), await cloud.addUser()];
    await requestVerification(user.ctx);
    const secret = await secretOf(user.email);
    await expect(verifyAddress(other.ctx, { secret })).rejects.toThrow(SPENT);
    expect(await getProfile(user.ctx)).toMatchObject({ isVerified: false });
    await verifyAddress(user.ctx, { secret });
    expect(await getProfile(user.ctx)).toMatchObject({ isVerified: true });
    await expect(verifyAddress(user.ctx, { secret })).rejects.toThrow(SPENT);
  });

  test("a reset works once even in a race, ends every sign-in, and voids the other links", async () => {
    const { email, cookie } = await addVerifiedUser();
    const [secret, later] = [await resetSecret(email), await resetSecret(email)];
    const reset = (given: string) => finishReset(services, { secret: given, password: NEW_PASSWORD }, CLIENT);
    const results = await Promise.allSettled([reset(secret), reset(secret)]);
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    await expect(reset(later)).rejects.toThrow(SPENT);
    expect(await findSignIn(services, cookie.split("=")[1])).toBeNull();
    await signIn(services, { email, password: NEW_PASSWORD }, CLIENT);
  });

  test("a reset link ends with a change of password, and after an hour", async () => {
    const { email, ctx } = await addVerifiedUser();
    const isGood = (secret: string) => readLink(services, { purpose: "reset", secret });
    const first = await resetSecret(email);
    await changePassword(ctx, { current: PASSWORD, password: NEW_PASSWORD }, ADDRESS);
    await expect(isGood(first)).rejects.toThrow(SPENT);
    const second = await resetSecret(email);
    cloud.advanceClock(59 * MINUTE);
    await isGood(second);
    cloud.advanceClock(2 * MINUTE);
    await expect(isGood(second)).rejects.toThrow(SPENT);
  });

  test("a reset changes nothing without the second factor", async () => {
    const { email, ctx } = await addVerifiedUser();
    const [recovery] = await enrol(ctx);
    const [secret, before] = [await resetSecret(email), await usersWith(email)];
    const reset = (code?: string) => finishReset(services, { secret, password: NEW_PASSWORD, code }, CLIENT);
    for (const code of [undefined, "wrong"]) await expect(reset(code)).rejects.toMatchObject({ code: "needs_code" });
    expect(await usersWith(email)).toEqual(before);
    expect((await contextOf(await reset(recovery))).actor.email).toBe(email);
  });
});

describe("providers", () => {
  test("an identity is a subject at an issuer, whatever its address becomes", async () => {
    const first = profileOf(newAddress());
    const { actor } = await signInThrough(first);
    expect((await signInThrough({ ...first, verifiedEmail: null })).actor.userId).toBe(actor.userId);
    expect((await signInThrough(profileOf(newAddress(), "github", first.subject))).actor.userId).not.toBe(actor.userId);
    await expect(signIn(services, { email: actor.email, password: "" }, CLIENT)).rejects.toThrow("password is wrong");
  });

  test("no address joins an account, and an unverified one makes none", async () => {
    const { email } = await addVerifiedUser();
    await expect(signInThrough(profileOf(email))).rejects.toThrow("already an account");
    await expect(signInThrough(profileOf(null))).rejects.toThrow("not verified");
  });

  test("where sign-up is by invitation, a provider's word needs one too", async () => {
    const { email, invitation, workspaceId } = await inviteSomeone();
    await expect(recognise(inviteOnly, profileOf(email), undefined, ADDRESS)).rejects.toThrow("by invitation");
    await expect(recognise(inviteOnly, profileOf(newAddress()), invitation, ADDRESS)).rejects.toThrow("is for");
    expect(await recognise(inviteOnly, profileOf(email), invitation, ADDRESS)).toMatchObject({
      next: `/w/${workspaceId}`,
    });
  });

  test("linking needs the password or a fresh factor, and an identity that is nobody else's", async () => {
    const [{ ctx }, other] = [await cloud.addUser(), await cloud.addUser()];
    const allow = (password: string) => allowLinkChange(ctx, { provider: "oidc", password }, ADDRESS);
    await expect(allow("wrong")).rejects.toThrow("password is wrong");
    await allow(PASSWORD);
    const profile = profileOf(other.email);
    await linkIdentity(ctx, profile);
    expect(await getProfile(ctx)).toMatchObject({ isVerified: false });
    await expect(linkIdentity(other.ctx, profile)).rejects.toThrow("linked to an account already");
    const [recovery] = await enrol(ctx);
    await expect(allow(PASSWORD)).rejects.toMatchObject({ code: "needs_code" });
    await expect(signInThrough(profile)).rejects.toMatchObject({ code: "needs_code" });
    expect((await signInThrough(profile, recovery)).actor.userId).toBe(ctx.actor.userId);
  });

  test("unlinking ends other sign-ins and one that is under way, and never takes the last way in", async () => {
    const profile = profileOf(newAddress());
    const [ctx, elsewhere] = [await signInThrough(profile), await signInThrough(profile)];
    const unlink = (provider) => unlinkIdentity(ctx, { provider }, ADDRESS);
    await expect(unlink("oidc")).rejects.toThrow("only way");
    await linkIdentity(ctx, profileOf(null, "github"));
    const { verified } = await recognise(services, profile, undefined, ADDRESS);
    await unlink("oidc");
    await expect(unlink("github")).rejects.toThrow("only way");
    await expect(openSignIn(services, verified, undefined, CLIENT)).rejects.toThrow("no longer linked");
    expect(await cloud.sql("SELECT 1 FROM sign_ins WHERE id = $1", [elsewhere.actor.signInId])).toEqual([]);
  });

  test("without a password, adding one or a factor takes a sign-in that was just made", async () => {
    const profile = profileOf(newAddress());
    const stale = await signInThrough(profile);
    const addPassword = (ctx) => changePassword(ctx, { current: "", password: PASSWORD }, ADDRESS);
    cloud.advanceClock(6 * MINUTE);
    await expect(addPassword(stale)).rejects.toThrow("Sign in again");
    await expect(beginEnrolment(stale, {}, ADDRESS)).rejects.toThrow("Sign in again");
    const fresh = await signInThrough(profile);
    await beginEnrolment(fresh, {}, ADDRESS);
    await addPassword(fresh);
    await signIn(services, { email: profile.verifiedEmail, password: PASSWORD }, CLIENT);
  });
});
