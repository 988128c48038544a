// Changing an address, and being told what became of a mail, a sign-in or a membership.
import { randomUUID } from "node:crypto";
import { generate } from "otplib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import {
  changeAddress,
  requestVerification,
  setAddress,
  verifyAddress,
} from "../../apps/cloud/src/core/accounts/change-address.ts";
import { composeMail } from "../../apps/cloud/src/core/accounts/compose-mail.ts";
import { createAccount } from "../../apps/cloud/src/core/accounts/create-account.ts";
import { makeLink } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { dismissNotice, listNotices } from "../../apps/cloud/src/core/accounts/notices.ts";
import { operatorContext } from "../../apps/cloud/src/core/accounts/operator.ts";
import { getProfile } from "../../apps/cloud/src/core/accounts/profile.ts";
import { finishReset } from "../../apps/cloud/src/core/accounts/reset-by-mail.ts";
import { openSignIn, signIn, signOut, whySignedOut } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { signUp } from "../../apps/cloud/src/core/accounts/sign-up.ts";
import { deleteWorkspace } from "../../apps/cloud/src/core/workspaces/delete-workspace.ts";
import { joinWorkspace } from "../../apps/cloud/src/core/workspaces/invitations.ts";
import { invite, listInvitations } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { leaveWorkspace, removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { PASSWORD, startTestCloud, type TestCloud } from "../support/cloud.ts";
import { type MailServer, startMailServer } from "../support/mail-server.ts";
import { admit, found, tokenIn } from "../support/teams.ts";

const ADDRESS = "127.0.0.1";
const CLIENT = { address: ADDRESS, userAgent: "test" };
const PATIENT = { timeout: 20_000 };

let smtp: MailServer;
let cloud: TestCloud;
let services: TestCloud["services"];
let withoutMail: TestCloud["services"];

beforeAll(async () => {
  smtp = await startMailServer();
  cloud = await startTestCloud({ SMTP_URL: smtp.url });
  services = cloud.services;
  withoutMail = { ...services, mail: undefined };
});
afterAll(async () => {
  await cloud.close();
  await smtp.stop();
});

const newAddress = () => `${randomUUID()}@example.com`;
const secretOf = async (email: string) => tokenIn((await smtp.next(email)).link);
const signsIn = (email: string) =>
  signIn(services, { email, password: PASSWORD }, CLIENT).then(
    () => true,
    () => false,
  );
const change = ({ ctx }, email: string, server = services, password = PASSWORD) =>
  changeAddress({ ...ctx, services: server }, { email, password }, ADDRESS);
const offer = async ({ ctx }, email: string) => tokenIn((await invite(ctx, { email, role: "member" })).link);
const noticesOf = async ({ ctx }) => (await listNotices(ctx)).map(({ text }) => text);
const resetLink = async ({ ctx, email }) =>
  tokenIn(await makeLink(services, "reset", { email, userId: ctx.actor.userId }));
const reset = (secret: string) => finishReset(services, { secret, password: PASSWORD }, CLIENT);

async function enrol({ ctx }) {
  const { secret, ticket } = await beginEnrolment(ctx, { password: PASSWORD }, ADDRESS);
  await finishEnrolment(ctx, { ticket, code: await generate({ secret }), name: "Phone" });
}

describe("a new address", () => {
  test("needs the password and the second factor", async () => {
    const user = await cloud.addUser();
    await expect(change(user, newAddress(), services, "a wrong password")).rejects.toThrow("password is wrong");
    await enrol(user);
    await expect(change(user, newAddress())).rejects.toThrow("second factor");
  });

  test("counts once its link is opened by that account, which ends the old address's links and tells it", async () => {
    const [user, other, email] = [await cloud.addUser(), await cloud.addUser(), newAddress()];
    await requestVerification(user.ctx);
    await verifyAddress(user.ctx, { secret: await secretOf(user.email) });
    const oldReset = await resetLink(user);
    await change(user, email);
    const secret = await secretOf(email);
    await expect(verifyAddress(other.ctx, { secret })).rejects.toThrow("expired");
    expect([await signsIn(user.email), await signsIn(email)]).toEqual([true, false]);

    await verifyAddress(user.ctx, { secret });
    expect([await signsIn(user.email), await signsIn(email)]).toEqual([false, true]);
    expect(await getProfile(user.ctx)).toMatchObject({ email, confirmedEmail: email, isVerified: true });
    await expect(reset(oldReset)).rejects.toThrow("expired");
    expect((await smtp.next(user.email)).subject).toContain("was changed");
    expect(await composeMail(services, { kind: "verify", to: user.email, userId: user.ctx.actor.userId })).toBeNull();
  });

  test("that is taken gets a mail with no link, and the same answer", async () => {
    const [user, other] = [await cloud.addUser(), await cloud.addUser()];
    await change(user, other.email);
    expect((await smtp.next(other.email)).link).toBeUndefined();
    await expect(change(user, other.email, withoutMail)).rejects.toThrow("already an account");
  });

  test("without mail signs in at once, but takes an invitation only when the operator has confirmed it", async () => {
    const [owner, user, email] = [await found(await cloud.addUser()), await cloud.addUser(), newAddress()];
    const oldReset = await resetLink(user);
    await change(user, email, withoutMail);
    expect([await signsIn(user.email), await signsIn(email)]).toEqual([false, true]);
    await expect(reset(oldReset)).rejects.toThrow("expired");
    const token = await offer(owner, email);
    const join = () => joinWorkspace({ ...user.ctx, actor: { ...user.ctx.actor, email } }, { token });
    await expect(join()).rejects.toThrow("This invitation is for");
    await expect(operatorContext(services, email)).rejects.toThrow("unconfirmed address");
    await setAddress(await operatorContext(services, user.email), { email });
    expect(await join()).toBe(owner.ctx.workspaceId);
  });

  test("without mail gives way to the colleague whom an inviter or the operator brings in", async () => {
    const owner = await found(await cloud.addUser());
    const member = await admit(owner, await cloud.addUser());
    const invited = async (email) =>
      signUp(withoutMail, { email, password: PASSWORD, invitation: await offer(owner, email) }, ADDRESS);
    for (const bringIn of [invited, (email) => createAccount(services, { email })]) {
      const email = newAddress();
      await change(member, email, withoutMail);
      await bringIn(email);
      expect((await operatorContext(services, email)).actor.userId).not.toBe(member.userId);
      expect(await signsIn(member.email)).toBe(true);
      expect(await noticesOf(member)).toContainEqual(expect.stringContaining(email));
    }
  });

  test("from the operator is not verified, and is never another account's", async () => {
    const [user, other, email] = [await cloud.addUser(), await cloud.addUser(), newAddress()];
    await cloud.sql("UPDATE users SET email_verified_at = now() WHERE email = $1", [user.email]);
    const operator = await operatorContext(services, user.email);
    await expect(setAddress(operator, other)).rejects.toThrow("already an account");
    await setAddress(operator, { email });
    expect(await getProfile(user.ctx)).toMatchObject({ email, isVerified: false });
  });
});

describe("a person is told", () => {
  test("what became of an invitation's mail", async () => {
    const owner = await found(await cloud.addUser());
    const stateOf = (email: string) =>
      expect.poll(
        async () => (await listInvitations(owner.ctx)).find((open) => open.email === email).mailState,
        PATIENT,
      );
    await offer(owner, "unknown@example.com");
    await stateOf("unknown@example.com").toBe("refused");
    await smtp.stop();
    await offer(owner, "late@example.com");
    await stateOf("late@example.com").toBe("delayed").finally(smtp.start);
    await stateOf("late@example.com").toBe("sent");
  });

  test("that the mail to their new address was refused", async () => {
    const user = await cloud.addUser();
    await change(user, "unknown@example.com");
    await expect.poll(() => noticesOf(user), PATIENT).toEqual([expect.stringContaining("unknown@example.com")]);
  });

  test("why a browser was signed out, unless it did that itself", async () => {
    const user = await cloud.addUser();
    const { token } = await openSignIn(services, user.ctx.actor, undefined, CLIENT);
    await enrol(user);
    await signOut(user.ctx);
    expect(await whySignedOut(services, token)).toContain("Two-factor was turned on");
    expect(await whySignedOut(services, user.cookie.split("=")[1])).toBeNull();
  });

  test("of a removal or a deletion by someone else, until they dismiss it", async () => {
    const [owner, user] = [await found(await cloud.addUser()), await cloud.addUser()];
    const dismiss = async () => dismissNotice(user.ctx, { noticeId: (await listNotices(user.ctx))[0].id });
    await leaveWorkspace((await admit(owner, user)).ctx);
    expect(await noticesOf(user)).toEqual([]);
    await removeMember(owner.ctx, await admit(owner, user));
    expect(await noticesOf(user)).toEqual([expect.stringContaining("removed you from the workspace Acme")]);
    await dismiss();
    await admit(owner, user);
    await deleteWorkspace(owner.ctx, { name: "Acme" });
    expect(await noticesOf(user)).toEqual([expect.stringContaining("deleted the workspace Acme")]);
    await dismiss();
    expect([await noticesOf(user), await noticesOf(owner)]).toEqual([[], []]);
  });

  test("in a page, and not in JSON, why an export or an image cannot be opened", async () => {
    const { ctx, cookie } = await cloud.addUser();
    const open = (path: string, headers = {}) =>
      fetch(cloud.url + path, { headers: { accept: "text/html,*/*", ...headers }, redirect: "manual" });
    const leadsTo = async (path: string) => decodeURIComponent((await open(path)).headers.get("location"));
    const [archive, image] = [`/api/exports/${ctx.workspaceId}`, `/api/images/${ctx.workspaceId}/${randomUUID()}`];
    expect(await leadsTo(archive)).toBe(`/signin?next=/w/${ctx.workspaceId}/settings/workspace`);
    expect(await leadsTo(image)).toBe(`/signin?next=${image}`);
    const missing = await open(`/api/exports/${randomUUID()}`, { cookie });
    expect([missing.status, await missing.text()]).toEqual([
      404,
      expect.stringContaining("<p>There is no such workspace."),
    ]);
    expect(await (await open(archive, { accept: "*/*" })).json()).toEqual({ error: "Sign in first." });
  });
});
