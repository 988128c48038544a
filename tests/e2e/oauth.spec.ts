// Real MCP clients connect by OAuth, with consent given in a real browser.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import * as second from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, type Page } from "@playwright/test";
import { authorization, register, works } from "../oauth/flow.ts";
import { type System, startSystem } from "../support/system.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { getAs } from "./support/server-actions.ts";
import { alert, button, claimServer, field, region, signIn } from "./support/steps.ts";

const GENERATIONS = {
  ONE: { Client, StreamableHTTPClientTransport, options: {} },
  TWO: { ...second, options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
};

let system: System;
let agentsPage: string;
let listener: Server;
let callback: string;

test.beforeAll(async ({ browser }) => {
  system = await startSystem();
  const page = await browser.newPage();
  await claimServer(page, system);
  agentsPage = `${/.*\/w\/[\w-]+/.exec(page.url())[0]}/settings/agents`;
  await page.close();
  listener = createServer((_request, response) => response.end("Back at the agent"));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  callback = `http://127.0.0.1:${listener.address().port}/callback`;
});
test.afterAll(async () => {
  listener.close().closeAllConnections();
  await system.stop();
});

/** Registers a loopback address with no port, and then listens on one, as CLIs do. */
function keepInMemory(client_name: string) {
  const kept = {};
  const slot = (read: string, save: string) => ({
    [read]: () => kept[read],
    [save]: (value) => void Object.assign(kept, { [read]: value }),
  });
  return {
    redirectUrl: callback,
    clientMetadata: { client_name, redirect_uris: ["http://127.0.0.1/callback"], token_endpoint_auth_method: "none" },
    ...slot("clientInformation", "saveClientInformation"),
    ...slot("tokens", "saveTokens"),
    ...slot("codeVerifier", "saveCodeVerifier"),
    ...slot("discoveryState", "saveDiscoveryState"),
    ...slot("consentPage", "redirectToAuthorization"),
  };
}

async function consentPage(redirect: string, more: object = {}) {
  const { client_id } = await register(system, { client_name: "<b>Editor</b>", redirect_uris: [redirect] });
  return `${system.url}/oauth/authorize?${new URLSearchParams(authorization(client_id, more).query)}`;
}

async function revoke(page: Page, name: string) {
  const row = page.getByRole("listitem").filter({ hasText: name });
  await expect(row).toContainText(/, used (just now|\dm ago)/);
  await row.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText(name)).toHaveCount(0);
}

for (const [key, sdk] of Object.entries(GENERATIONS)) {
  test(`client generation ${key} connects, works a task, and loses access on Revoke`, async ({
    page,
    errors: _watched,
  }) => {
    const name = `Generation ${key}`;
    const authProvider = keepInMemory(name);
    const transport = () => new sdk.StreamableHTTPClientTransport(new URL(`${system.url}/api/mcp`), { authProvider });
    const newClient = () => new sdk.Client({ name, version: "1" }, sdk.options);
    const first = transport();
    await expect(newClient().connect(first)).rejects.toThrow();

    await page.goto(authProvider.consentPage().href);
    await signIn(page);
    await expect(page.getByRole("main")).toContainText(`${name}What it calls itself`);
    await expect(page.getByRole("main")).toContainText(new URL(callback).host);
    await look(page, "consent");
    await button(page, "Allow").click();
    await page.waitForURL(`${callback}?*`);
    const answer = new URL(page.url()).searchParams;
    await first.finishAuth(key === "ONE" ? answer.get("code") : answer);

    const client = newClient();
    await client.connect(transport());
    const call = async (tool: string, input: object) => {
      const { isError, content } = await client.callTool({ name: tool, arguments: input });
      if (isError) throw new Error(content[0].text);
      return content[0].text;
    };
    const task = `${key}-1`;
    await call("create_project", { name: key, key });
    await call("create_task", { project: key, title: "Greet" });
    await call("start_task", { task });
    authProvider.saveTokens({ ...authProvider.tokens(), access_token: "lapsed" });
    await call("finish_task", { task, summary: "Greeted, after a refresh" });
    expect(await call("get_task", { task })).toContain("Greeted, after a refresh");

    await call("create_task", { project: key, title: "Ask" });
    await call("start_task", { task: `${key}-2` });
    const asked = call("ask_user", { task: `${key}-2`, question: "Which?" }).catch(String);
    const { access_token } = authProvider.tokens();
    await page.goto(agentsPage);
    await look(page, "agents");
    await revoke(page, name);
    expect(await asked).toContain("revoked");
    expect(await works(system, access_token)).toBe(false);
    await expect(call("list_projects", {})).rejects.toThrow(/revoked/);
    await client.close();
  });
}

test("the consent page leaves only on an answer, cannot be framed, and takes none from another site", async ({
  page,
  errors: _watched,
}) => {
  await page.goto(await consentPage(callback, { redirect_uri: `${callback}/other` }));
  await signIn(page);
  await expect(page.getByRole("heading", { name: "This agent cannot connect" })).toBeVisible();
  await expect(alert(page)).toContainText("return address");
  await page.goto(await consentPage(callback, { code_challenge_method: "plain" }));
  await expect(alert(page)).toContainText("S256");

  await page.goto(await consentPage(callback, { state: "kept" }));
  expect((await getAs(page, page.url())).headers()["content-security-policy"]).toContain("frame-ancestors 'none'");
  await expect(page.getByText("<b>Editor</b>")).toBeVisible();
  await button(page, "Deny").click();
  await page.waitForURL(`${callback}?error=access_denied&state=kept&*`);

  await page.goto(await consentPage("editor://mcp/back"));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Page.enable");
  const leaving = new Promise((resolve) => devtools.once("Page.frameRequestedNavigation", ({ url }) => resolve(url)));
  const posted = page.waitForRequest((request) => request.method() === "POST");
  await button(page, "Allow").click();
  expect(await leaving).toMatch(/^editor:\/\/mcp\/back\?code=/);
  await expect(page.getByRole("main")).toContainText("Returning to editor://mcp");

  const allowed = await posted;
  const sendFrom = async (origin: string) => {
    const sent = await page.request.post(allowed.url(), {
      headers: { ...allowed.headers(), origin },
      data: allowed.postData(),
    });
    return sent.text();
  };
  expect(await sendFrom(system.url)).toContain("back?code=");
  expect(await sendFrom(new URL(callback).origin)).not.toContain("back?code=");
});

test("a token made in Settings comes with its lines, works, and can be revoked", async ({ page, errors: _watched }) => {
  await page.goto(agentsPage);
  await signIn(page);
  await expect(region(page, "Connect an agent")).toContainText(
    /handback-local -- env HANDBACK_HOME=.*handback\.js\S? mcp/,
  );
  const tokens = region(page, "Agent tokens");
  await field(page, "Token name").fill("Nightly build");
  await button(page, "Make token").click();
  const token = await tokens.getByText(/^hb_/).innerText();
  await tokens.getByLabel("Lines for").selectOption("Pi");
  await expect(tokens).toContainText(`"${system.url}/api/mcp" --header "Authorization=Bearer ${token}"`);
  await look(page, "agents-token");
  expect(await works(system, token)).toBe(true);
  await page.reload();
  await revoke(page, "Nightly build");
  expect(await works(system, token)).toBe(false);
});
