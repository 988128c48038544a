// Who brings in new people, and what the operator does to accounts.
import { randomUUID } from "node:crypto";
import { accountChallenge } from "@handback/protocol/commands/signed-text";
import { CLOSE } from "@handback/protocol/link/messages";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { makeChallenge } from "../../apps/cloud/src/core/accounts/check-touch.ts";
import { claimServer } from "../../apps/cloud/src/core/accounts/claim-server.ts";
import { createAccount } from "../../apps/cloud/src/core/accounts/create-account.ts";
import { deleteAsOperator } from "../../apps/cloud/src/core/accounts/delete-account.ts";
import { setDisabled } from "../../apps/cloud/src/core/accounts/disable-account.ts";
import { linkIdentity } from "../../apps/cloud/src/core/accounts/identities.ts";
import { makeLink } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { listUsers, operatorContext, setInviter } from "../../apps/cloud/src/core/accounts/operator.ts";
import { beginPasskey, finishPasskey } from "../../apps/cloud/src/core/accounts/passkeys.ts";
import { recognise } from "../../apps/cloud/src/core/accounts/provider-sign-in.ts";
import { finishReset, requestReset } from "../../apps/cloud/src/core/accounts/reset-by-mail.ts";
import { openSignIn, signIn, signInWithPasskey, whySignedOut } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { finishSignUp, requestSignUp, signUp } from "../../apps/cloud/src/core/accounts/sign-up.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { findInvitation, joinWorkspace, readInvitation } from "../../apps/cloud/src/core/workspaces/invitations.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { listMembers } from "../../apps/cloud/src/core/workspaces/list-members.ts";
import { changeRole } from "../../apps/cloud/src/core/workspaces/members.ts";
import { SIGNED_OUT } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { openAdminPlatform } from "../../apps/cloud/src/platform/admin-platform.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import { allow, connectByOauth, post, works } from "../oauth/flow.ts";
import { PASSWORD, startTestCloud, type TestCloud } from "../support/cloud.ts";
import { type MailServer, startMailServer } from "../support/mail-server.ts";
import { makePasskey } from "../support/passkey.ts";
import { admit, found, tokenIn } from "../support/teams.ts";
import { launchOnWire, openPage, pairWireComputer, postPairing } from "../support/wire.ts";

const ADDRESS = "127.0.0.1";
const CLIENT = { address: ADDRESS, userAgent: "test" };
const EXISTING = "an account that exists already";
const DISABLED = "has disabled this account";

let smtp: MailServer;
let cloud: TestCloud;
let services: TestCloud["services"];
let withoutMail: TestCloud["services"];

beforeAll(async () => {
  smtp = await startMailServer();
  cloud = await startTestCloud({
    SMTP_URL: smtp.url,
    HANDBACK_GITHUB_CLIENT_ID: "id",
    HANDBACK_GITHUB_CLIENT_SECRET: "secret",
    HANDBACK_GITHUB_URL: "http://127.0.0.1/github",
  });
  services = cloud.services;
  withoutMail = { ...services, mail: undefined };
});
afterAll(async () => {
  await cloud.close();
  await smtp.stop();
});

const newAddress = () => `${randomUUID()}@example.com`;
const operatorFor = ({ email }) => operatorContext(services, email.toUpperCase());
const atGithub = (verifiedEmail: string | null) => ({
  provider: "github",
  subject: randomUUID(),
  label: "someone",
  verifiedEmail,
});
const offer = async ({ ctx }, email = newAddress()) => ({
  email,
  invitation: tokenIn((await invite(ctx, { email, role: "member" })).link),
});
const signUpWith = (offered, server = withoutMail) => signUp(server, { ...offered, password: PASSWORD }, ADDRESS);

async function addOrdinaryOwner() {
  const user = await cloud.addUser();
  await setInviter(await operatorFor(user), false);
  return found(user);
}

describe("new people", () => {
  test.each([
    [
      "the first run's link",
      true,
      (server, email) =>
        claimServer(
          { ...server, firstRun: { secret: "s" } },
          { secret: "s", email, password: PASSWORD, remoteStart: "ask" },
        ),
    ],
    ["create-user", true, (server, email) => createAccount(server, { email })],
    ["an open sign-up", false, (server, email) => signUpWith({ email }, server)],
  ])("a first account from %s is an inviter: %s, and the second is none", async (_way, isInviter, make) => {
    const fresh = await startTestCloud({ HANDBACK_SIGNUP: "open" });
    onTestFinished(fresh.close);
    await make(fresh.services, newAddress());
    fresh.advanceClock(1000);
    await createAccount(fresh.services, { email: newAddress() });
    expect(await listUsers(fresh.services)).toMatchObject([{ isInviter }, { isInviter: false }]);
  });

  test("an ordinary person's link makes no account by any way, and does not show who has one", async () => {
    const [owner, mate] = [await addOrdinaryOwner(), await cloud.addUser()];
    const [stranger, existing] = [await offer(owner), await offer(owner, mate.email)];
    for (const offered of [stranger, existing]) {
      await expect(signUpWith(offered)).rejects.toThrow(EXISTING);
      await expect(requestSignUp(services, offered, ADDRESS)).rejects.toThrow(EXISTING);
      expect(await readInvitation(services, { token: offered.invitation })).toMatchObject({ makesAccount: false });
      expect((await smtp.next(offered.email)).text).toContain("You need an account");
    }
    await expect(recognise(services, atGithub(stranger.email), stranger.invitation, ADDRESS)).rejects.toThrow(EXISTING);
    expect(await joinWorkspace(mate.ctx, { token: existing.invitation })).toBe(owner.ctx.workspaceId);
  });

  test("an ordinary person's link makes an account where sign-up is open", async () => {
    const owner = await addOrdinaryOwner();
    const open = { ...withoutMail, config: { ...services.config, signup: "open" as const } };
    expect(await signUpWith(await offer(owner), open)).toContain(owner.ctx.workspaceId);
  });

  test("an inviter's link makes an ordinary account, until the operator takes the right away", async () => {
    const owner = await addOrdinaryOwner();
    await setInviter(await operatorFor(owner), true);
    const [early, late] = [await offer(owner), await offer(owner)];
    await signUpWith(early);
    expect(await listUsers(services)).toContainEqual(expect.objectContaining({ email: early.email, isInviter: false }));
    const secret = tokenIn(await makeLink(services, "sign-up", { email: late.email }));
    await setInviter(await operatorFor(owner), false);
    await expect(finishSignUp(services, { ...late, secret, password: PASSWORD })).rejects.toThrow(EXISTING);
  });
});

describe("disabling", () => {
  test("ends all access from another process without Redis, and enabling brings back only the computers", async () => {
    const [user, bystander] = [await found(await cloud.addUser()), await cloud.addUser()];
    const { invitation } = await offer(user);
    const grant = await connectByOauth(cloud, user);
    const consent = await allow(user, grant.client_id);
    const { code } = await createPairingCode(user.ctx);
    const computer = await pairWireComputer(cloud, user);
    const [link, page] = [await computer.connect(), await openPage(cloud, user)];

    const admin = await openAdminPlatform(services.config, services.log);
    await cloud.withoutSweeps(async () => {
      await setDisabled(await operatorContext(createServices(admin), user.email), true);
      await admin.close();
      expect((await link.closed).code).toBe(CLOSE.accountDisabled);
    });
    expect((await page.closed).code).toBe(SIGNED_OUT);
    expect(await (await computer.greet()).closed).toMatchObject({ code: CLOSE.accountDisabled });
    expect(await whySignedOut(services, user.cookie.split("=")[1])).toContain("disabled");
    await expect(createAgentToken(await operatorFor(user), { name: "New" })).rejects.toThrow(DISABLED);
    await expect(createPairingCode(await operatorFor(user))).rejects.toThrow(DISABLED);

    for (const isDisabled of [true, false]) {
      await setDisabled(await operatorFor(user), isDisabled);
      const tokens = [user.token, grant.access_token, bystander.token];
      expect(await Promise.all(tokens.map((token) => works(cloud, token)))).toEqual([false, false, true]);
      expect(await grant.refresh()).toMatchObject({ error: "invalid_grant" });
      expect(await post(cloud, "token", consent)).toMatchObject({ error: "invalid_grant" });
      expect((await postPairing(cloud, { code, name: "desk", publicKey: "a2V5" })).status).toBe(403);
      expect(await findInvitation(services, invitation)).toBeNull();
    }
    await computer.connect();
    await signIn(services, { email: user.email, password: PASSWORD }, CLIENT);
  });

  test("shuts out a token that it missed, and enabling does not revive it", async () => {
    const user = await cloud.addUser();
    await cloud.sql("UPDATE users SET disabled_at = now() WHERE email = $1", [user.email]);
    expect(await works(cloud, user.token)).toBe(false);
    await setDisabled(await operatorFor(user), false);
    expect(await works(cloud, user.token)).toBe(false);
  });

  test("keeps the password, a passkey, a provider and a reset shut", async () => {
    const { ctx, email } = await cloud.addUser();
    const [profile, passkey] = [atGithub(email), makePasskey(cloud.url)];
    await linkIdentity(ctx, profile);
    const begun = await beginPasskey(ctx, { password: PASSWORD }, ADDRESS);
    const [code] = (await finishPasskey(ctx, await passkey.register(begun))).recoveryCodes;
    const secret = tokenIn(await makeLink(services, "reset", { email, userId: ctx.actor.userId }));
    await setDisabled(await operatorFor({ email }), true);

    const byPassword = (password = PASSWORD) => signIn(services, { email, password, code }, CLIENT);
    await expect(byPassword("a stranger's guess")).rejects.toThrow("password is wrong");
    await expect(byPassword()).rejects.toThrow(DISABLED);
    const ticket = await makeChallenge(services);
    const touch = { ticket, ...passkey.touch(await accountChallenge(ticket)) };
    await expect(signInWithPasskey(services, touch, CLIENT)).rejects.toThrow(DISABLED);
    const { verified } = await recognise(services, profile, undefined, ADDRESS);
    await expect(openSignIn(services, verified, code, CLIENT)).rejects.toThrow(DISABLED);
    await expect(finishReset(services, { secret, password: PASSWORD, code }, CLIENT)).rejects.toThrow("expired");
    await requestReset(services, { email }, ADDRESS);
    expect(await smtp.next(email)).toMatchObject({ link: undefined, text: expect.stringContaining(DISABLED) });

    await setDisabled(await operatorFor({ email }), false);
    await byPassword();
  });
});

test("deleting names each workspace that stands in the way, and otherwise leaves the shared ones", async () => {
  const [user, mate] = [await cloud.addUser(), await cloud.addUser()];
  const teams = [await found(user, "Acme"), await found(user, "Bolt")];
  await found(user, "Solo");
  for (const team of teams) await admit(team, mate);
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  await user.agent.call("create_task", { project: "DEV", title: "One" });
  const link = await (await pairWireComputer(cloud, user)).connect();
  await launchOnWire(link, "DEV-1");
  await expect(deleteAsOperator(await operatorFor(user))).rejects.toThrow('other members: "Acme", "Bolt".');
  expect(await works(cloud, user.token)).toBe(true);

  for (const team of teams) await changeRole(team.ctx, { userId: mate.ctx.actor.userId, role: "owner" });
  await cloud.withoutSweeps(async () => {
    expect(await deleteAsOperator(await operatorFor(user))).toEqual(["Personal", "Solo"]);
    expect((await link.closed).code).toBe(CLOSE.accountDeleted);
  });
  expect(await listMembers({ ...mate.ctx, workspaceId: teams[0].ctx.workspaceId })).toMatchObject([
    { email: mate.email },
  ]);
  await expect(operatorFor(user)).rejects.toThrow("no account");
});
