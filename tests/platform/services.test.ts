import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { openPlatform, type Platform } from "../../apps/cloud/src/platform/platform.ts";
import { requireService } from "../../infra/test-programs.mjs";
import { createEmptyDatabase, queryOnce, type TestDatabase } from "../support/postgres.ts";
import { startTestRedis } from "../support/redis.ts";
import { findFreePort, makeScratchFolder } from "../support/scratch.ts";

const log = createLogger().child({}, { level: "silent" });

async function newRedis() {
  const redis = await startTestRedis();
  onTestFinished(redis.stop);
  return redis.url;
}

async function newDatabase() {
  const database = await createEmptyDatabase();
  onTestFinished(database.drop);
  return database;
}

async function open(env: Record<string, string>, redisProgram?: string) {
  const config = parseConfig({ HANDBACK_HOME: makeScratchFolder(), ...env });
  const platform = await openPlatform(config, { log, redisProgram });
  onTestFinished(platform.close);
  return platform;
}

async function listen(platform: Platform, topic: string) {
  const heard: string[] = [];
  const leave = await platform.bus.subscribe(topic, (payload) => heard.push(payload.toString("hex")));
  return { heard, leave };
}

async function work(platform: Platform, gatewayId: string) {
  const delivered: string[] = [];
  const stop = await platform.queue.work(gatewayId, async ({ commandId }) => void delivered.push(commandId));
  return { delivered, stop };
}

async function dropConnections(database: TestDatabase, redisUrl?: string) {
  const others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
  await queryOnce(database.superuserUrl, `SELECT pg_terminate_backend(pid, 10000) ${others}`);
  if (!redisUrl) return;
  const redis = new Redis(redisUrl);
  await redis.call("CLIENT", "KILL", "TYPE", "normal");
  await redis.call("CLIENT", "KILL", "TYPE", "pubsub");
  await redis.quit();
}

const succeeds = (attempt: () => Promise<unknown>) => expect.poll(() => attempt().then(() => true)).toBe(true);

describe("on Postgres alone", () => testBusAndQueue((url) => open({ DATABASE_URL: url })));
describe("on a private Redis", { tags: ["services"] }, () =>
  testBusAndQueue((url) => open({ DATABASE_URL: url }, requireService("redis"))),
);
describe("on REDIS_URL", { tags: ["services"] }, () =>
  testBusAndQueue(async (url) => open({ DATABASE_URL: url, REDIS_URL: await newRedis() })),
);

function testBusAndQueue(openOn: (databaseUrl: string) => Promise<Platform>) {
  test("the bus reaches a topic's subscribers once, in order, until they leave", async () => {
    const platform = await openOn((await newDatabase()).url);
    await platform.bus.subscribe("a", () => {
      throw new Error("A faulty subscriber");
    });
    const [leaver, stayer, other] = [
      await listen(platform, "a"),
      await listen(platform, "a"),
      await listen(platform, "b"),
    ];
    for (const hex of ["00", "ff"]) platform.bus.publish("a", Buffer.from(hex, "hex"));
    await expect.poll(() => leaver.heard).toEqual(["00", "ff"]);
    leaver.leave();
    platform.bus.publish("a", Buffer.from("01", "hex"));
    await platform.checkReady();
    expect([leaver.heard, stayer.heard, other.heard]).toEqual([["00", "ff"], ["00", "ff", "01"], []]);
  });

  test("a job reaches its own gateway, in order, and a stopped gateway's queue is gone", async () => {
    const platform = await openOn((await newDatabase()).url);
    const [one, two] = [await work(platform, "one"), await work(platform, "two")];
    for (const commandId of ["a", "b", "c"]) await platform.queue.add("one", { commandId });
    await expect.poll(() => one.delivered).toEqual(["a", "b", "c"]);
    expect(two.delivered).toEqual([]);

    const stuck = await platform.queue.work("three", () => new Promise(() => {}));
    for (const commandId of ["d", "e"]) await platform.queue.add("three", { commandId });
    await stuck();
    const three = await work(platform, "three");
    await platform.queue.add("three", { commandId: "f" });
    await expect.poll(() => three.delivered).toEqual(["f"]);
  });

  test("dropped connections mend themselves, also one that was checked out", async () => {
    const database = await newDatabase();
    const platform = await openOn(database.url);
    const { delivered } = await work(platform, "one");
    const held = await platform.pool.connect();
    await dropConnections(database, platform.config.redisUrl);
    await expect(held.query("SELECT 1")).rejects.toThrow();
    held.release();
    await succeeds(platform.checkReady);
    await succeeds(() => platform.queue.add("one", { commandId: "after" }));
    await expect.poll(() => delivered).toContain("after");
  });
}

test("two processes of a server share bus and queue through Redis, and another server there hears nothing", {
  tags: ["services"],
}, async () => {
  const env = { DATABASE_URL: (await newDatabase()).url, REDIS_URL: await newRedis(), HANDBACK_SECRET: "s".repeat(32) };
  const [first, second] = [await open(env), await open(env)];
  const stranger = await open({ DATABASE_URL: (await newDatabase()).url, REDIS_URL: env.REDIS_URL });
  const [near, far, foreign] = [await listen(first, "a"), await listen(second, "a"), await listen(stranger, "a")];
  const [foreignJobs, jobs] = [await work(stranger, "one"), await work(second, "one")];

  first.bus.publish("a", Buffer.from("ff00", "hex"));
  await expect.poll(() => far.heard).toEqual(["ff00"]);
  second.bus.publish("a", Buffer.from("01", "hex"));
  await expect.poll(() => near.heard).toEqual(["ff00", "01"]);
  // What is sent leaves a process only if its subscriber is elsewhere.
  const onlyFar = await listen(second, "b");
  first.bus.send("a", Buffer.from("02", "hex"));
  first.bus.send("b", Buffer.from("03", "hex"));
  await expect.poll(() => onlyFar.heard).toEqual(["03"]);
  expect([near.heard.slice(2), far.heard.slice(2)]).toEqual([["02"], []]);
  for (const commandId of ["a", "b"]) await first.queue.add("one", { commandId });
  await expect.poll(() => jobs.delivered).toEqual(["a", "b"]);
  expect([foreign.heard, foreignJobs.delivered]).toEqual([[], []]);
});

test("without REDIS_URL a second server is refused, until the first has gone", async () => {
  const DATABASE_URL = (await newDatabase()).url;
  const first = await open({ DATABASE_URL });
  await expect(open({ DATABASE_URL })).rejects.toThrow("Another Handback server");
  await first.close();
  await (await open({ DATABASE_URL })).checkReady();
});

test("a second server is refused though it has a private Redis", { tags: ["services"] }, async () => {
  const DATABASE_URL = (await newDatabase()).url;
  await open({ DATABASE_URL });
  await expect(open({ DATABASE_URL }, requireService("redis"))).rejects.toThrow("Another Handback server");
});

test("a server is not ready while Redis is down, refuses jobs at once, and still closes", {
  tags: ["services"],
}, async () => {
  const redis = await startTestRedis();
  const platform = await open({ DATABASE_URL: (await newDatabase()).url, REDIS_URL: redis.url });
  const [{ stop }, { heard }] = [await work(platform, "one"), await listen(platform, "a")];
  await redis.stop();
  await expect(platform.checkReady()).rejects.toThrow();
  await expect(platform.queue.add("two", { commandId: "a" })).rejects.toThrow();
  platform.bus.publish("a", Buffer.from("01", "hex"));
  await expect.poll(() => heard).toEqual(["01"]);
  await stop();
});

test("a superuser's DATABASE_URL is swapped for a role that row-level security binds", async () => {
  const { superuserUrl } = await newDatabase();
  await (await open({ DATABASE_URL: superuserUrl })).close();
  const platform = await open({ DATABASE_URL: superuserUrl });
  await platform.pool.query(`CREATE TABLE guarded AS SELECT 1 AS id;
    ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`);
  expect((await platform.pool.query("SELECT id FROM guarded")).rows).toEqual([]);
  expect(await queryOnce(superuserUrl, "SELECT id FROM guarded")).toEqual([{ id: 1 }]);
  const { delivered } = await work(platform, "one");
  await platform.queue.add("one", { commandId: "a" });
  await expect.poll(() => delivered).toEqual(["a"]);
});

test("an unreachable or refusing REDIS_URL is named without its password", { tags: ["services"] }, async () => {
  const DATABASE_URL = (await newDatabase()).url;
  for (const port of [await findFreePort(), new URL(await newRedis()).port]) {
    const opening = open({ DATABASE_URL, REDIS_URL: `redis://:hunter2@127.0.0.1:${port}` });
    await expect(opening).rejects.toThrow(new RegExp(`^Cannot connect to REDIS_URL at 127.0.0.1:${port}(?!.*hunter2)`));
  }
});
