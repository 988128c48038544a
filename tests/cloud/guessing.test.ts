// Someone else's guesses do not lock an account's owner out.
import { generate } from "otplib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { confirmPassword, resetPassword } from "../../apps/cloud/src/core/accounts/change-password.ts";
import { AFTER_RESET_MILLISECONDS } from "../../apps/cloud/src/core/accounts/known-browsers.ts";
import { makeLink } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { operatorContext } from "../../apps/cloud/src/core/accounts/operator.ts";
import { finishReset } from "../../apps/cloud/src/core/accounts/reset-by-mail.ts";
import { signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { ALLOWED, ALLOWED_CODES } from "../../apps/cloud/src/platform/limits/throttle.ts";
import { PASSWORD, startTestCloud, type TestCloud } from "../support/cloud.ts";
import { tokenIn } from "../support/teams.ts";

const NEW_PASSWORD = "another long password";
const LOCKED = "Too many wrong tries";

let cloud: TestCloud;
let networks = 0;
beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());

const newClient = () => ({ address: `192.0.2.${++networks}`, userAgent: "test" });
const enter = ({ email }, client, password = PASSWORD, code?: string) =>
  signIn(cloud.services, { email, password, code }, client);
const known = async (user, client = newClient()) => ({
  ...client,
  knownBrowser: (await enter(user, client)).knownBrowser,
});

/** Guesses until the throttle refuses. */
async function lockOut(user, client = newClient(), tries = ALLOWED.account) {
  await Promise.allSettled(Array.from({ length: tries }, () => enter(user, client, "a guess")));
  await expect(enter(user, client, "a guess")).rejects.toThrow(LOCKED);
}

/** The server's own hash would make each guess take 0.2 seconds. */
async function cheapenPassword({ email }) {
  const { email: other } = await cloud.addUser();
  await cloud.sql(
    "UPDATE users SET password_hash = (SELECT password_hash FROM users WHERE email = $2) WHERE email = $1",
    [email, other],
  );
}

test("a browser that has signed in, and a sign-in, have their own allowance, even on the guesser's network", async () => {
  const [user, other] = [await cloud.addUser(), await cloud.addUser()];
  const [browser, othersBrowser] = [await known(other, await known(user)), await known(other)];
  await lockOut(user, { ...browser, knownBrowser: undefined }, ALLOWED.address);
  await expect(enter(user, othersBrowser)).rejects.toThrow(LOCKED);
  await expect(enter(user, { ...newClient(), knownBrowser: "made up" })).rejects.toThrow(LOCKED);
  await enter(user, browser);
  await confirmPassword(user.ctx, PASSWORD, browser.address);
});

test("a known browser's allowance is limited too, and is not another browser's", async () => {
  const user = await cloud.addUser();
  const [one, another] = [await known(user), await known(user)];
  await lockOut(user, one);
  await enter(user, another);
});

test("the cookies that an earlier password earned share one allowance", async () => {
  const user = await cloud.addUser();
  const [one, another] = [await known(user), await known(user)];
  await cheapenPassword(user);
  await lockOut(user);
  await enter(user, one);
  await lockOut(user, one);
  await expect(enter(user, another)).rejects.toThrow(LOCKED);
});

test("after a reset by mail, any browser gets in", async () => {
  const user = await cloud.addUser();
  await lockOut(user);
  const secret = tokenIn(await makeLink(cloud.services, "reset", { email: user.email, userId: user.ctx.actor.userId }));
  await finishReset(cloud.services, { secret, password: NEW_PASSWORD }, newClient());
  await enter(user, newClient(), NEW_PASSWORD);
});

test("wrong codes from someone who has the password keep neither a known browser nor a reset out", async () => {
  const user = await cloud.addUser();
  const [browser, thief] = [await known(user), newClient()];
  const { secret: key, ticket } = await beginEnrolment(user.ctx, { password: PASSWORD }, browser.address);
  const { recoveryCodes } = await finishEnrolment(user.ctx, {
    ticket,
    code: await generate({ secret: key }),
    name: "Phone",
  });
  await Promise.allSettled(Array.from({ length: ALLOWED_CODES.account }, () => enter(user, thief, PASSWORD, "wrong")));
  await expect(enter(user, thief, PASSWORD, recoveryCodes[0])).rejects.toThrow(LOCKED);
  await enter(user, browser, PASSWORD, recoveryCodes[0]);
  const secret = tokenIn(await makeLink(cloud.services, "reset", { email: user.email, userId: user.ctx.actor.userId }));
  await finishReset(cloud.services, { secret, password: NEW_PASSWORD, code: recoveryCodes[1] }, newClient());
});

test("for an hour after the operator's reset, a new browser gets in while the guessing goes on", async () => {
  const user = await cloud.addUser();
  await resetPassword(await operatorContext(cloud.services, user.email), { password: NEW_PASSWORD });
  await cheapenPassword(user);
  await lockOut(user);
  await enter(user, newClient());
  cloud.advanceClock(AFTER_RESET_MILLISECONDS);
  await lockOut(user);
  await expect(enter(user, newClient())).rejects.toThrow(LOCKED);
});
