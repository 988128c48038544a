import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { createPoolShares } from "../../apps/cloud/src/platform/database/pool-shares.ts";
import { openRates, RATES } from "../../apps/cloud/src/platform/limits/rates.ts";
import { connectRedis } from "../../apps/cloud/src/platform/messaging/redis-connection.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { startTestRedis } from "../support/redis.ts";

const { allowed } = RATES.token;
const passed = (rates, payers, tries = 2 * allowed) =>
  Array.from({ length: tries }, () => rates.spend(payers)).filter((wait) => wait === 0).length;

test("processes share a limit through Redis, and hold it by themselves when Redis is emptied or gone", {
  tags: ["services"],
}, async () => {
  const server = await startTestRedis();
  onTestFinished(server.stop);
  const redis = await connectRedis(server.url, createLogger("silent"));
  onTestFinished(() => redis.disconnect());
  const [one, other] = [openRates(1, { redis, prefix: "a" }), openRates(1, { redis, prefix: "a" })];
  onTestFinished(() => [one, other].forEach(({ close }) => void close()));

  passed(one, { token: "busy" }, allowed - 10);
  await one.share();
  passed(other, { token: "busy" }, 1);
  await other.share();
  expect(passed(other, { token: "busy" })).toBe(9);

  const emptier = new Redis(server.url);
  await emptier.flushall().finally(() => emptier.disconnect());
  await other.share();
  expect(passed(other, { token: "busy" })).toBe(0);

  await server.stop();
  passed(one, { token: "new" }, 10);
  await one.share();
  expect(passed(one, { token: "new" })).toBe(allowed - 10);
});

test("more tokens do not get past the person's limit, and what is refused costs their workspace nothing", () => {
  const rates = openRates(1);
  onTestFinished(rates.close);
  const each = [..."abcdef"].map((token) => passed(rates, { token, agents: "greedy", workspace: "team" }));
  expect(each.reduce((sum, some) => sum + some)).toBe(RATES.agents.allowed);
  expect(passed(rates, { token: "z", agents: "teammate", workspace: "team" })).toBe(allowed);
});

test("a share of the pool is passed on in order, also by work that fails, and a wait that is given up holds nobody up", async () => {
  const shares = createPoolShares(1, 20);
  let finish = () => {};
  const first = shares.run("a", () => new Promise<void>((resolve) => (finish = resolve)));
  const order = [];
  await expect(shares.run("a", async () => order.push("given up"))).rejects.toThrow("Gave up");
  const rest = [1, 2, 3].map((place) => shares.run("a", () => Promise.reject(order.push(place))));
  finish();
  await Promise.allSettled([first, ...rest]);
  expect(order).toEqual([1, 2, 3]);
});
