import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { LIVE_PATH } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { ALLOWED } from "../../apps/cloud/src/platform/limits/throttle.ts";
import { clientAddress, createAddressReader } from "../../apps/cloud/src/platform/network/client-address.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { launchOnWire, openPage, openSocket, pairWireComputer } from "../support/wire.ts";

let cloud: TestCloud;
beforeAll(async () => {
  cloud = await startTestCloud({ HANDBACK_DATABASE_CONNECTIONS: "4" });
});
afterAll(() => cloud.close());

function useUp(payers: object) {
  while (cloud.services.rates.spend(payers) === 0);
}

test("one person's stuck transactions leave the pool open to others", async () => {
  const [hog, other] = [await cloud.addUser(), await cloud.addUser()];
  let release = () => {};
  const stuck = new Promise<void>((resolve) => (release = resolve));
  let holding = 0;
  const held = Array.from({ length: 20 }, () =>
    readWorkspace(hog.ctx, () => {
      holding += 1;
      return stuck;
    }),
  );
  await expect.poll(() => holding).toBeGreaterThanOrEqual(2);
  await other.agent.call("list_projects");
  expect(holding).toBe(2);
  release();
  await Promise.all(held);
});

test.each(["agents", "workspace"])("past the rate for their %s, a hosted agent is told to wait", async (kind) => {
  const [user, other] = [await cloud.addUser(), await cloud.addUser()];
  useUp({ [kind]: kind === "agents" ? user.ctx.actor.userId : user.ctx.workspaceId });
  await expect(user.agent.call("list_projects")).rejects.toThrow(/Too many requests/);
  await other.agent.call("list_projects");
  (await openPage(cloud, user)).socket.close();
});

test("past their rate, neither a person's page nor their relay gets a socket", async () => {
  const user = await cloud.addUser();
  const computer = await pairWireComputer(cloud, user);
  useUp({ sockets: user.ctx.actor.userId });
  const page = openSocket(cloud.url + LIVE_PATH, { cookie: user.cookie, origin: cloud.url });
  await expect(page.next("beat")).rejects.toThrow("closed");
  await expect(computer.connect()).rejects.toThrow("closed");
});

test("a relay past its rate is held back, and loses nothing", async () => {
  const user = await cloud.addUser();
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  await user.agent.call("create_task", { project: "DEV", title: "One" });
  const link = await (await pairWireComputer(cloud, user)).connect();
  const launched = await launchOnWire(link, "DEV-1");
  const { rates } = cloud.services;
  const { spend } = rates;
  onTestFinished(() => void Object.assign(rates, { spend }));
  const heard = [];
  // Every other try is over the rate, by a millisecond.
  rates.spend = (payers) => (heard.push(payers) % 2 === 1 ? 1 : 0);
  expect(await link.tell(launched.queued("finish_task", { summary: "Did it" }))).toMatchObject({ ok: true });
  expect(await link.call("is_watched", {})).toMatchObject({ ok: true });
  expect(heard).toEqual(Array(4).fill({ computers: user.ctx.actor.userId }));
});

test.each([
  ["", "203.0.113.9", "127.0.0.1"],
  ["10.0.0.0/8", "203.0.113.9", "127.0.0.1"],
  ["loopback", undefined, "127.0.0.1"],
  ["loopback", "198.51.100.1, 203.0.113.9", "203.0.113.9"],
  ["Loopback, 10.0.0.0/8", "198.51.100.1, 203.0.113.9, 10.1.2.3", "203.0.113.9"],
  ["loopback", "203.0.113.9:5000", "203.0.113.9"],
  ["loopback", "[2001:db8::1]:5000", "2001:db8::1"],
  ["loopback", "<script>", "127.0.0.1"],
])("trusting %j, a request forwarded for %j comes from %s", (HANDBACK_TRUSTED_PROXIES, forwarded, address) => {
  const request = { headers: { "x-forwarded-for": forwarded }, socket: { remoteAddress: "::ffff:127.0.0.1" } };
  createAddressReader(parseConfig({ HANDBACK_TRUSTED_PROXIES }))(request);
  expect(clientAddress(request)).toBe(address);
});

test.each(["true", "1", "10.0.0.0/33"])("HANDBACK_TRUSTED_PROXIES=%s is refused", (HANDBACK_TRUSTED_PROXIES) => {
  expect(() => parseConfig({ HANDBACK_TRUSTED_PROXIES })).toThrow(/^HANDBACK_TRUSTED_PROXIES/);
});

test("the addresses of one IPv6 /64 share their wrong guesses", async () => {
  const guess = (address: string) => cloud.services.throttle.guess("pairing", { address }, async () => null);
  for (let host = 1; host <= ALLOWED.address; host++) await guess(`2001:db8:0:1:${host}::1`);
  await expect(guess("2001:DB8:0:1::ffff")).rejects.toThrow("Too many");
  await guess("2001:db8:0:2::1");
});
