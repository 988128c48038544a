import { accountChallenge } from "@handback/protocol/commands/signed-text";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { beginEnrolment, listFactors, resetTwoFactor } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { makeChallenge } from "../../apps/cloud/src/core/accounts/check-touch.ts";
import { enterCode, withFreshCode } from "../../apps/cloud/src/core/accounts/fresh-code.ts";
import { operatorContext } from "../../apps/cloud/src/core/accounts/operator.ts";
import { beginPasskey, finishPasskey, removePasskey } from "../../apps/cloud/src/core/accounts/passkeys.ts";
import {
  findSignIn,
  listSignIns,
  openSignIn,
  signIn,
  signInWithPasskey,
} from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { PASSWORD, startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { FLAGS, makePasskey } from "../support/passkey.ts";
import { pairWireComputer } from "../support/wire.ts";

const ADDRESS = "127.0.0.1";
const CLIENT = { address: ADDRESS, userAgent: "phone" };
const UNKNOWN = "not known here";
let cloud: TestCloud;
let user: TestUser;
let stranger: TestUser;
let phone: Awaited<ReturnType<typeof add>>;

const withToken = (token: string, ctx = user.ctx) => ({
  ...ctx,
  actor: withFreshCode(cloud.services, ctx.actor, token),
});
const begin = (ctx, password?: string) => beginPasskey(ctx, { password }, ADDRESS);
const signInWith = async (touch) =>
  findSignIn(cloud.services, (await signInWithPasskey(cloud.services, touch, CLIENT)).token);

async function add(ctx, password?: string) {
  const passkey = makePasskey(cloud.url);
  const added = await finishPasskey(ctx, passkey.register(await begin(ctx, password)));
  return { ...passkey, added, fresh: withToken(added.freshCode, ctx) };
}

async function touchOf(passkey, changes?, services = cloud.services) {
  cloud.advanceClock(1);
  const ticket = await makeChallenge(services);
  return { ...passkey.touch(await accountChallenge(ticket), changes), ticket };
}

const movedTo = (url: string) => ({ ...cloud.services, config: { ...cloud.services.config, url } });

beforeAll(async () => {
  cloud = await startTestCloud();
  stranger = await cloud.addUser();
});
beforeEach(async () => {
  user = await cloud.addUser();
  phone = await add(user.ctx, PASSWORD);
});
afterAll(() => cloud.close());

test("the first passkey needs the password, ends other sign-ins and is then asked for like any factor", async () => {
  const other = await cloud.addUser();
  const { userId } = other.ctx.actor;
  const { token } = await openSignIn(cloud.services, { userId }, undefined, CLIENT);
  await expect(begin(other.ctx, "a wrong password")).rejects.toThrow("password is wrong");
  const early = await begin(other.ctx, PASSWORD);
  const key = await add(other.ctx, PASSWORD);
  expect([key.added.fingerprint, await findSignIn(cloud.services, token)]).toEqual([key.fingerprint, null]);

  await expect(finishPasskey(other.ctx, makePasskey(cloud.url).register(early))).rejects.toThrow("Start again");
  const [{ id: passkeyId }] = (await listFactors(other.ctx)).passkeys;
  for (const attempt of [
    () => begin(other.ctx, PASSWORD),
    () => beginEnrolment(other.ctx, { password: PASSWORD }, ADDRESS),
    () => removePasskey(other.ctx, { passkeyId }),
    () => createPairingCode(other.ctx),
    () => signIn(cloud.services, { email: other.email, password: PASSWORD }, CLIENT),
    () => openSignIn(cloud.services, { userId }, undefined, CLIENT),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: "needs_code" });
  }

  for (const code of [JSON.stringify(await touchOf(key)), key.added.recoveryCodes[0]]) {
    await signIn(cloud.services, { email: other.email, password: PASSWORD, code }, CLIENT);
  }
  await expect(enterCode(other.ctx, { code: JSON.stringify(await touchOf(phone)) }, ADDRESS)).rejects.toThrow(UNKNOWN);
  const fresh = withToken(await enterCode(other.ctx, { code: JSON.stringify(await touchOf(key)) }, ADDRESS), other.ctx);
  expect(fresh.actor.factor.authenticator).toBeNull();
  await removePasskey(fresh, { passkeyId });
  expect(await listFactors(other.ctx)).toMatchObject({ passkeys: [], recoveryCodesLeft: 0 });
  await expect(signInWith(await touchOf(key))).rejects.toThrow(UNKNOWN);
});

test("a new passkey must verify its user at this address, bring no certificates, and use its ticket once", async () => {
  const begun = await begin(phone.fresh);
  const certified = { fmt: "packed", attStmt: new Map([["x5c", []]]) };
  for (const [input, reason] of [
    [makePasskey(cloud.url).register(begun, { flags: FLAGS.present }), "could not be verified"],
    [makePasskey("https://other.example.com").register(begun), "origin"],
    [makePasskey(cloud.url).register(begun, {}, certified), "certificates"],
    [{ ...makePasskey(cloud.url).register(begun), attestationObject: "AAAA" }, "cannot be used"],
    [makePasskey(cloud.url, "Copy", phone.identity.credentialId).register(begun), "Start again"],
  ]) {
    await expect(finishPasskey(user.ctx, input)).rejects.toThrow(reason);
  }
  expect((await finishPasskey(user.ctx, makePasskey(cloud.url).register(begun))).recoveryCodes).toEqual([]);
  await expect(finishPasskey(user.ctx, makePasskey(cloud.url).register(begun))).rejects.toThrow("Start again");
});

test("a touch signs in once, even if it is sent many times at once, and only if it is fresh and verified", async () => {
  const touch = await touchOf(phone);
  const tries = await Promise.allSettled(Array.from({ length: 6 }, () => signInWith(touch)));
  expect(tries.filter(({ status }) => status === "fulfilled")).toMatchObject([{ value: { email: user.email } }]);

  for (const bad of [
    await touchOf(phone, { flags: FLAGS.present }),
    await touchOf(phone, { origin: "https://other.example.com" }),
    await touchOf(makePasskey(cloud.url, "Copy", phone.identity.credentialId)),
    { ...(await touchOf(phone)), ticket: await makeChallenge(cloud.services) },
  ]) {
    await expect(signInWith(bad)).rejects.toThrow(UNKNOWN);
  }
  const old = await touchOf(phone);
  cloud.advanceClock(5 * 60_000);
  await expect(signInWith(old)).rejects.toThrow(UNKNOWN);
  expect(await signInWith(await touchOf(phone))).toMatchObject({ email: user.email });
});

test("removing a passkey ends the sign-ins that it may have made, and is refused if it is the last way in", async () => {
  const spare = await add(phone.fresh);
  const { token } = await signInWithPasskey(cloud.services, await touchOf(phone), CLIENT);
  const { passkeys } = await listFactors(user.ctx);
  const remove = ({ fingerprint }) =>
    removePasskey(spare.fresh, { passkeyId: passkeys.find((one) => one.fingerprint === fingerprint).id });
  await cloud.sql("UPDATE users SET password_hash = NULL WHERE id = $1", [user.ctx.actor.userId]);
  await remove(phone);
  expect(await findSignIn(cloud.services, token)).toBeNull();
  expect(await listSignIns(user.ctx)).toMatchObject([{ id: user.ctx.actor.signInId }]);

  await expect(remove(spare)).rejects.toThrow("no way to sign in");
  expect(await signInWith(await touchOf(spare))).toMatchObject({ email: user.email });
});

test("no edited row makes a passkey of another account", async () => {
  const { userId } = stranger.ctx.actor;
  await cloud.sql("UPDATE passkeys SET user_id = $1 WHERE user_id = $2", [userId, user.ctx.actor.userId]);
  await expect(signInWith(await touchOf(phone))).rejects.toThrow(UNKNOWN);
  expect((await listFactors(stranger.ctx)).passkeys).toMatchObject([{ fingerprint: null }]);
  await cloud.sql("DELETE FROM passkeys WHERE user_id = $1", [userId]);
});

test("a computer is offered the account's passkeys, and gets a touch only from one that is still on it", async () => {
  const computer = await pairWireComputer(cloud, { ...user, ctx: phone.fresh });
  const link = await computer.connect();
  expect((await link.call("list_passkeys", {})).value).toEqual([phone.identity]);
  const touched = async (passkey) => {
    const { order } = computer.order({ type: "begin_viewing" });
    return { order, passkey: await passkey.touchOrder(order) };
  };
  await expect(sendOrder(user.ctx, await touched(makePasskey(cloud.url)))).rejects.toThrow("not on this account");
  const sent = await touched(phone);
  const sending = sendOrder(phone.fresh, sent);
  const { order, sender } = await link.nextCommand();
  expect(sender).toEqual({ kind: "person", name: user.ctx.actor.name, passkey: sent.passkey });
  await link.tell({ type: "outcome", commandId: order.id, outcome: { state: "done" } });
  await sending;
});

test("under another host name a passkey is of no use but still guards the account, until the operator resets it", async () => {
  const fingerprintAt = async (url) =>
    (await listFactors({ ...user.ctx, services: movedTo(url) })).passkeys[0].fingerprint;
  expect(await fingerprintAt("https://moved.example.com")).toBeNull();
  expect([null, phone.fingerprint]).not.toContain(await fingerprintAt("http://localhost:1"));
  await expect(begin({ ...phone.fresh, services: movedTo("http://[::1]:1") })).rejects.toThrow("IP address");

  const attempt = { email: user.email, password: PASSWORD };
  const moved = movedTo("https://moved.example.com");
  await expect(signIn(moved, attempt, CLIENT)).rejects.toMatchObject({ code: "needs_code" });
  await resetTwoFactor(await operatorContext(cloud.services, user.email));
  await signIn(moved, attempt, CLIENT);
  await expect(signInWith(await touchOf(phone))).rejects.toThrow(UNKNOWN);
});
