import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { LIMITS } from "@handback/protocol/limits";
import { toolsFor } from "@handback/protocol/tools/catalogue";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { listAgentTokens, revokeAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { createMcpEndpoint } from "../../apps/cloud/src/mcp/endpoint.ts";
import { openRates, RATES } from "../../apps/cloud/src/platform/limits/rates.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { connectByOauth, ping, works } from "./flow.ts";

let cloud: TestCloud;

beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());

/** Counts the `ask_user` calls that are waiting, by their subscriptions. */
function watchWaits() {
  const { bus } = cloud.services;
  const subscribe = bus.subscribe.bind(bus);
  const waits = new Set();
  const spy = vi.spyOn(bus, "subscribe").mockImplementation(async (topic, listener) => {
    const unsubscribe = await subscribe(topic, listener);
    if (topic.startsWith("questions:")) waits.add(listener);
    return () => {
      waits.delete(listener);
      unsubscribe();
    };
  });
  onTestFinished(() => spy.mockRestore());
  return () => waits.size;
}

describe.each([
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
])("a waiting ask_user on %s", (version, mode) => {
  async function startAsking() {
    const user = await cloud.addUser();
    await user.agent.call("create_project", { name: "Site", key: "DEV" });
    await user.agent.call("create_task", { project: "DEV", title: "One" });
    const headers = { authorization: `Bearer ${(await connectByOauth(cloud, user)).access_token}` };
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(`${cloud.url}/api/mcp`), { requestInit: { headers } }),
    );
    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    await client.callTool({ name: "start_task", arguments: { task: "DEV-1" } });
    const waiting = watchWaits();
    const asked = client.callTool({ name: "ask_user", arguments: { task: "DEV-1", question: "Which?" } }).catch(String);
    await expect.poll(waiting).toBe(1);
    return { user, client, asked, waiting };
  }

  // Polls give up before the tool's own wait would end.
  test("stops when its request is dropped", async () => {
    const { client, waiting } = await startAsking();
    await client.close();
    await expect.poll(waiting).toBe(0);
  });

  test("is refused at once when its grant is revoked", async () => {
    const { user, asked, waiting } = await startAsking();
    await revokeAgentToken(user.ctx, { tokenId: (await listAgentTokens(user.ctx))[0].id });
    await expect.poll(waiting).toBe(0);
    expect(await asked).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("revoked") }] });
  });
});

test("past its rate a token is told when to come back, refreshing gains nothing, and others go on", async () => {
  const user = await cloud.addUser();
  const { access_token, refresh } = await connectByOauth(cloud, user);
  const rates = openRates(2 / RATES.token.allowed);
  onTestFinished(rates.close);
  const server = createServer(createMcpEndpoint({ ...cloud.services, rates }).handle).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const strict = { url: `http://127.0.0.1:${server.address().port}` };
  expect([await works(strict, access_token), await works(strict, access_token)]).toEqual([true, true]);
  const refused = await ping(strict, (await refresh()).access_token);
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  expect(await works(strict, user.token)).toBe(true);
});

test.each([
  ["declared", { "content-length": LIMITS.messageBytes + 1 }, 1],
  ["chunked", {}, LIMITS.messageBytes + 1],
])("an oversized %s body is refused before it ends", async (_kind, length, bytes) => {
  const headers = {
    authorization: `Bearer ${(await cloud.addUser()).token}`,
    "content-type": "application/json",
    ...length,
  };
  const sending = request(`${cloud.url}/api/mcp`, { method: "POST", headers });
  sending.write(Buffer.alloc(bytes, " "));
  const [response] = await once(sending, "response");
  sending.destroy();
  expect(response.statusCode).toBe(413);
});

test("the skill is served, and names every tool of a hosted agent", async () => {
  const skill = await (await fetch(`${cloud.url}/skill.md`)).text();
  expect(skill).toBe(readFileSync("skills/handback/SKILL.md", "utf8"));
  expect(skill).toMatch(/^---\nname: handback\ndescription: .+\n---\n/);
  for (const name of toolsFor("hosted")) expect(skill).toContain(`\`${name}\``);
});
