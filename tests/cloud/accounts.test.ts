import { afterEach, beforeEach, expect, test } from "vitest";
import { listAgentTokens, revokeAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { resetPassword } from "../../apps/cloud/src/core/accounts/change-password.ts";
import { claimServer } from "../../apps/cloud/src/core/accounts/claim-server.ts";
import { createAccount } from "../../apps/cloud/src/core/accounts/create-account.ts";
import { operatorContext } from "../../apps/cloud/src/core/accounts/operator.ts";
import { checkPassword, findSignIn, openSignIn, signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { hasAccounts, signUp } from "../../apps/cloud/src/core/accounts/sign-up.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { PASSWORD, startTestCloud, type TestCloud } from "../support/cloud.ts";
import { postPairing } from "../support/wire.ts";

const CLIENT = { address: "127.0.0.1", userAgent: "test" };
const MINUTE = 60_000;

let cloud: TestCloud;
beforeEach(async () => {
  cloud = await startTestCloud();
});
afterEach(() => cloud.close());

test("only the printed link claims the server, and only once", async () => {
  const services = { ...cloud.services, firstRun: { secret: "printed" } };
  const claim = (secret: string, email: string) =>
    claimServer(services, { secret, email, password: PASSWORD, remoteStart: "ask" });
  await expect(claim("guessed", "a@example.com")).rejects.toThrow("not the current one");
  const open = { ...services, config: { ...services.config, signup: "open" as const } };
  await expect(signUp(open, { email: "a@example.com", password: PASSWORD }, "127.0.0.1")).rejects.toThrow(
    "no owner yet",
  );
  expect(await hasAccounts(services)).toBe(false);
  const results = await Promise.allSettled([claim("printed", "a@example.com"), claim("printed", "b@example.com")]);
  expect(results.map((result) => result.status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("strangers cannot sign up by default", async () => {
  await expect(signUp(cloud.services, { email: "a@example.com", password: PASSWORD }, "127.0.0.1")).rejects.toThrow(
    "operator",
  );
});

test("parallel guesses at a password get ten tries, the same for an address with no account", async () => {
  const { email } = await cloud.addUser();
  for (const target of [email, "nobody@example.com"]) {
    const tries = Array.from({ length: 14 }, () =>
      signIn(cloud.services, { email: target, password: "wrong" }, CLIENT).catch((error) => error.code),
    );
    expect((await Promise.all(tries)).filter((code) => code === "unauthenticated")).toHaveLength(10);
  }
  await expect(signIn(cloud.services, { email, password: PASSWORD }, CLIENT)).rejects.toThrow("Too many wrong tries");
});

test("a sign-in lapses after 30 days unused, and no secret is stored as it is", async () => {
  const { cookie, token } = await cloud.addUser();
  // `addUser` hashes a password itself.
  await createAccount(cloud.services, { email: "hashed@example.com", password: PASSWORD });
  const signedIn = cookie.split("=")[1];
  const stored = JSON.stringify(
    await cloud.sql(
      "SELECT to_jsonb(users) a, to_jsonb(sign_ins) b, to_jsonb(agent_tokens) c FROM users, sign_ins, agent_tokens",
    ),
  );
  for (const secret of [signedIn, token, PASSWORD]) expect(stored).not.toContain(secret);
  cloud.advanceClock(29 * 24 * 60 * MINUTE);
  expect(await findSignIn(cloud.services, signedIn)).not.toBeNull();
  cloud.advanceClock(31 * 24 * 60 * MINUTE);
  expect(await findSignIn(cloud.services, signedIn)).toBeNull();
});

test("a revoked token stops working at once", async () => {
  const { ctx, agent } = await cloud.addUser();
  await agent.call("list_projects");
  await revokeAgentToken(ctx, { tokenId: (await listAgentTokens(ctx))[0].id });
  await expect(agent.call("list_projects")).rejects.toThrow(/invalid_token|401|Unauthorized/);
});

test("a pairing code works once, as people type it, until it expires", async () => {
  const { ctx } = await cloud.addUser();
  const pair = async (code: string) => (await postPairing(cloud, { code, name: "desk", publicKey: "a2V5" })).status;
  const { code } = await createPairingCode(ctx);
  const typed = ` ${code.toLowerCase().replaceAll("-", " ").replaceAll("0", "o")}\r\n`;
  expect((await Promise.all([pair(typed), pair(typed)])).sort()).toEqual([200, 403]);
  const late = await createPairingCode(ctx);
  cloud.advanceClock(16 * MINUTE);
  expect(await pair(late.code)).toBe(403);
});

test("a sign-in that was being checked while the password changed is not made", async () => {
  const { email } = await cloud.addUser();
  const verified = await checkPassword(cloud.services, { email, password: PASSWORD }, CLIENT);
  await resetPassword(await operatorContext(cloud.services, email), { password: "another long password" });
  await expect(openSignIn(cloud.services, verified, undefined, CLIENT)).rejects.toThrow("password is wrong");
});
