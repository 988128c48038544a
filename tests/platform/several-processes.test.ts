// Two built servers with separate data folders, behind a Caddy that sends each request to the other one.
/** @module-tag services */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { LIVE_PATH, SIGNED_OUT } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { RATES } from "../../apps/cloud/src/platform/limits/rates.ts";
import { redisPrefix } from "../../apps/cloud/src/platform/messaging/redis-connection.ts";
import { deriveKeys } from "../../apps/cloud/src/platform/secrets/keys.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { IMAGES } from "../cloud/bench.ts";
import { addOwner } from "../support/beside-server.ts";
import { connectAgent, type TestAgent } from "../support/mcp-client.ts";
import { createTestDatabase, queryOnce, type TestDatabase } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { startTestRedis } from "../support/redis.ts";
import { startRoundRobin, VISITOR } from "../support/round-robin.ts";
import { findFreePort } from "../support/scratch.ts";
import { startSeaweed } from "../support/seaweed.ts";
import { prepareSystem, type System } from "../support/system.ts";
import { openSocket, watch } from "../support/wire.ts";

const EMAIL = "marked@example.com";
const PASSWORD = "MARKED password, long enough";
const SECRET = "MARKED".repeat(6);

const stops = [];
/** What processes that have ended printed. */
const pastOutput = [];
let servers: System[];
let database: TestDatabase;
let redisUrl: string;
let url: string;
let token: string;
let cookie: string;
let agent: TestAgent;
let workspaceId: string;
let pairingCodes: string[];

async function signIn(password: string) {
  const cookiesOf = (response: Response) => response.headers.getSetCookie().map((line) => line.split(";")[0]);
  const first = await fetch(`${url}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await first.json()), email: EMAIL, password, json: "true" });
  const headers = { cookie: cookiesOf(first).join("; ") };
  return cookiesOf(await fetch(`${url}/api/auth/callback/credentials`, { method: "POST", headers, body })).join("; ");
}

async function callAction(name: string, body: string, at = url) {
  const manifest = join(REPOSITORY_ROOT, "apps/cloud/.next/server/server-reference-manifest.json");
  const actions = Object.entries(JSON.parse(readFileSync(manifest, "utf8")).node);
  const [id] = actions.find(([, { exportedName }]) => exportedName === name);
  const headers = { cookie, origin: url, "next-action": id, "content-type": "text/plain" };
  return (await fetch(`${at}/w/${workspaceId}/settings/agents`, { method: "POST", headers, body })).text();
}

const newToken = (at?: string) =>
  callAction("createAgentTokenAction", JSON.stringify([workspaceId, { name: "MARKED name" }]), at);

async function openPage(at: string) {
  const page = openSocket(at + LIVE_PATH, { cookie, origin: url });
  await page.next("beat");
  return page;
}

beforeAll(async () => {
  const [seaweed, redis] = await Promise.all([startSeaweed(), startTestRedis()]);
  database = await createTestDatabase();
  stops.push(database.drop, seaweed.stop, redis.stop);
  redisUrl = redis.url;
  const port = await findFreePort();
  url = `http://127.0.0.1:${port}`;
  const shared = {
    HANDBACK_URL: url,
    HANDBACK_SECRET: SECRET,
    DATABASE_URL: database.url,
    REDIS_URL: redisUrl,
    S3_URL: seaweed.url("several"),
    HANDBACK_TRUSTED_PROXIES: "loopback",
    // The time that a test has to see a stopping process say that it is not ready.
    HANDBACK_DRAIN_SECONDS: "5",
    HANDBACK_LOG_LEVEL: "debug",
  };
  const prepare = async () =>
    prepareSystem({ args: ["serve"], environment: { ...shared, HANDBACK_METRICS_PORT: `${await findFreePort()}` } });
  servers = [await prepare(), await prepare()];
  stops.push(() => Promise.all(servers.map((server) => server.halt("SIGKILL"))));
  await Promise.all(servers.map((server) => server.start()));
  stops.push(startRoundRobin(port, [servers[0].port, servers[1].port]));
  ({ workspaceId, pairingCodes } = await addOwner(servers[0], { email: EMAIL, password: PASSWORD }, 1));
  await vi.waitFor(async () => expect((await fetch(`${url}/readyz`)).status).toBe(200), 30_000);
  cookie = await signIn(PASSWORD);
  token = /"token":"([^"]+)"/.exec(await newToken())[1];
  agent = await connectAgent(`${url}/api/mcp`, token);
  await agent.call("create_project", { name: "MARKED project", key: "DEV" });
  await agent.call("create_task", { project: "DEV", title: "MARKED title", description: "MARKED description" });
  await agent.call("start_task", { task: "DEV-1" });
});
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

const direct = (server: System) => `http://127.0.0.1:${server.port}`;

test("a sign-in, pages, actions, an upload and live updates work whichever process is asked", async () => {
  const pages = await Promise.all(servers.map(async (server) => watch(await openPage(direct(server)))));
  const [upload] = /http\S+/.exec(await agent.call("attach_image", { task: "DEV-1", caption: "MARKED caption" }));
  expect((await fetch(upload, { method: "PUT", body: IMAGES.png })).status).toBe(200);
  for (const page of pages) await page.next("changed").then(() => page.socket.close());
  const [{ id }] = await queryOnce(database.superuserUrl, "SELECT id FROM images");
  for (const at of servers.map(direct)) {
    const get = (path: string) => fetch(at + path, { headers: { cookie } });
    expect(Buffer.from(await (await get(`/api/images/${workspaceId}/${id}`)).arrayBuffer())).toEqual(IMAGES.png);
    expect(await (await get(`/w/${workspaceId}/tasks/DEV-1?q=MARKED`)).text()).toContain("MARKED title");
    expect(await newToken(at)).toContain('"ok":true');
  }
  expect(await queryOnce(database.superuserUrl, "SELECT address FROM sign_ins")).toEqual([{ address: VISITOR }]);
});

test("a process with another secret is refused", async () => {
  const environment = { HANDBACK_SECRET: "x".repeat(32), PORT: String(await findFreePort()) };
  expect((await servers[0].cloud(["serve"], { environment })).stderr).toContain("same HANDBACK_SECRET");
});

test("a rolling restart under load fails no call, ends waits with a way on, and sends sockets elsewhere", async () => {
  const computer = await prepareSystem({ args: ["run"] });
  await outputOf(computer.handback(["pair", url, pairingCodes[0]]));
  const relay = computer.launchRelay();
  stops.push(() => relay.child.kill() && relay.finished);
  await relay.waitFor(/Connected to/);
  const local = new Client({ name: "test", version: "1" });
  const stdio = { command: process.execPath, args: [computer.programs.relay, "mcp"], env: computer.environment };
  await local.connect(new StdioClientTransport(stdio));
  stops.push(() => local.close());

  const task = { project: "DEV", title: "Under load" };
  const hosted = () => agent.attempt("create_task", task);
  const relayed = () => local.callTool({ name: "create_task", arguments: task });
  const results = [];
  let isOver = false;
  const load = [hosted, hosted, relayed, relayed].map(async (call) => {
    while (!isOver) {
      results.push(await call().catch((error) => ({ isError: true, text: String(error) })));
      // Leaves the processor to the process that is starting.
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  });

  try {
    for (const [index, server] of servers.entries()) {
      const page = await openPage(direct(server));
      const asker = await connectAgent(`${direct(server)}/api/mcp`, token);
      const asked = asker.call("ask_user", { task: "DEV-1", question: `MARKED question ${index}` });
      await expect.poll(() => queryOnce(database.superuserUrl, "SELECT 1 FROM questions")).toHaveLength(index + 1);
      const ended = server.halt("SIGTERM");
      await expect.poll(async () => (await fetch(`${direct(server)}/readyz`)).status).toBe(503);
      expect(await asked).toContain("to keep waiting");
      expect((await page.closed).code).toBe(1012);
      expect((await ended).code).toBe(0);
      pastOutput.push(server.output());
      await server.start();
    }
  } finally {
    isOver = true;
    await Promise.all(load);
  }
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  const stored = await queryOnce(database.superuserUrl, "SELECT 1 FROM tasks WHERE title = 'Under load'");
  expect(stored).toHaveLength(results.length);
  expect(await outputOf(computer.handback(["logs"]))).toContain("The server is restarting.");
});

test("logs and metrics name routes, and hold no secret and no task text, even when Next and Prisma fail", async () => {
  await callAction("createAgentTokenAction", "[MARKED, which is no JSON");
  await fetch(`${url}/MARKED/nowhere?MARKED`);
  await fetch(`${url}/api/uploads/MARKED`, { method: "PUT" });
  await fetch(`${url}/api/auth/MARKED?error=MARKED`);
  await fetch(`${url}/signin`, { method: "POST", headers: { "next-action": "MARKED", origin: "http://MARKED.test" } });
  await signIn("MARKED and wrong");
  await queryOnce(
    database.superuserUrl,
    `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Bad %', NEW; END $$;
     CREATE TRIGGER fail BEFORE INSERT ON tasks FOR EACH ROW EXECUTE FUNCTION fail();
     CREATE TRIGGER fail BEFORE INSERT ON agent_tokens FOR EACH ROW EXECUTE FUNCTION fail()`,
  );
  await agent.refusal("create_task", { project: "DEV", title: "MARKED title" });
  expect(await newToken()).not.toContain('"ok":true');
  await queryOnce(database.superuserUrl, "DROP FUNCTION fail CASCADE");

  const output = () => [...pastOutput, ...servers.map((server) => server.output())].join("\n");
  await expect.poll(output).toMatch(/"source":"console".*P0001/);
  await expect.poll(output).toMatch(/P0001.*a tool failed/);
  const scrape = async ({ environment }) =>
    (await fetch(`http://127.0.0.1:${environment.HANDBACK_METRICS_PORT}/metrics`)).text();
  const metrics = (await Promise.all(servers.map(scrape))).join("");
  const secrets = ["marked", token, /=([^;]{30,})/.exec(cookie)[1], "made-up-key", "DEV-1", workspaceId];
  const lines = (output() + metrics).toLowerCase().split("\n");
  for (const secret of secrets) expect(lines.filter((line) => line.includes(secret.toLowerCase()))).toEqual([]);

  const logged = output()
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  for (const [route, status] of [
    ["/api/mcp", 200],
    ["/api/uploads/:ticket", 404],
    ["/w/[workspace]/settings/agents", 500],
    ["other", 404],
  ]) {
    expect(logged).toContainEqual(expect.objectContaining({ route, status, address: VISITOR, ms: expect.any(Number) }));
  }
  expect(metrics).toContain('handback_tool_calls_total{tool="create_task",outcome="failed"} 1');
  expect(metrics).toContain('handback_sockets{path="/api/relay/link"} 1');
  expect((await fetch(`${url}/metrics`)).status).toBe(404);
});

test("what other processes have counted holds for a server action here", async () => {
  const [{ id }] = await queryOnce(database.superuserUrl, "SELECT id FROM users");
  const redis = new Redis(redisUrl);
  const key = `${redisPrefix(deriveKeys(SECRET))}:rate:actions:${id}`;
  await redis.set(key, RATES.actions.allowed, "EX", 60).finally(() => redis.disconnect());
  await expect.poll(() => newToken(direct(servers[1])), { interval: 200 }).toContain('"code":"throttled"');
});

test("an operator's reset closes open sockets before their next beat", async () => {
  const page = await openPage(url);
  const redis = new Redis(redisUrl);
  stops.push(() => redis.disconnect());
  const heard = [];
  await redis.on("pmessage", (_pattern, channel) => heard.push(channel)).psubscribe("*:bus:sign-in:*");
  await outputOf(servers[0].cloud(["admin", "reset-password", EMAIL], { input: "another long password\n" }));
  await expect.poll(() => heard).toHaveLength(1);
  expect((await page.closed).code).toBe(SIGNED_OUT);
});
