// A personal server behind a proxy that ends TLS.
import { expect } from "@playwright/test";
import { builtActions } from "../support/built-actions.ts";
import { outputOf } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem, type System } from "../support/system.ts";
import { prepareTlsProxy } from "../support/tls-proxy.ts";
import { test } from "./support/fixtures.ts";
import { addProject, button, claimServer, goTo, OWNER, region, signIn } from "./support/steps.ts";

test.use({ ignoreHTTPSErrors: true });

const cleanups: (() => unknown)[] = [];
test.afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

async function prepareProxy() {
  const proxy = await prepareTlsProxy();
  cleanups.push(proxy.close);
  return proxy;
}

const connectedAt = async (system: System) => {
  const { connected, url } = JSON.parse((await system.handback(["status", "--json"])).stdout);
  return connected && url;
};

test("a server moves to https behind a proxy, whatever that does with Host", async ({
  page: first,
  openBrowser,
  startWorld,
}) => {
  const { system } = await startWorld();
  await claimServer(first, system);
  await first.close();
  const proxy = await prepareProxy();
  await proxy.start(system.port);
  Object.assign(system.environment, { HANDBACK_URL: proxy.url });
  await system.restart();
  expect(system.firstRunLink).toBe(proxy.url);
  await expect.poll(() => connectedAt(system)).toBe(system.url);
  const admin = (command: string) => outputOf(system.cloud(["admin", command, OWNER.email]));
  const authorization = `Bearer ${await admin("create-token")}`;

  for (const handling of ["kept", "forwarded", "hidden"] as const) {
    await test.step(`Host is ${handling}`, async () => {
      proxy.handleHost(handling);
      // Sign-in, link and remembered redirects all start afresh.
      const page = await openBrowser();
      await page.goto(`${system.url}/signin`);
      await expect(page).toHaveURL(`${proxy.url}/signin${handling === "hidden" ? "?handback-moved" : ""}`);
      const live = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived"));
      await signIn(page);
      await live;
      const cookie = (await page.context().cookies(proxy.url)).find(({ name }) => name.endsWith("-sign-in"));
      expect(cookie).toMatchObject({ name: expect.stringMatching(/^__Host-/), secure: true, httpOnly: true });

      await page.goto(JSON.parse(await outputOf(system.handback(["open", "--no-browser", "--json"]))).url);
      await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
      const folder = makeScratchFolder();
      await addProject(page, folder, handling);
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(handling);
      await expect.poll(() => outputOf(system.handback(["project", "list"]))).toContain(folder);

      const environment = { NODE_EXTRA_CA_CERTS: proxy.certificate };
      const other = await prepareSystem({ environment });
      cleanups.push(other.stop);
      await goTo(page, "Computers");
      await button(page, "Add a computer").click();
      const code = (await page.getByText(/^handback pair /).innerText()).split(" ").at(-1);
      await outputOf(other.handback(["pair", proxy.numericUrl, code, "--name", `behind-${handling}`]));
      const relay = other.launchRelay();
      cleanups.push(() => relay.child.kill());
      await relay.waitFor(/Connected to https:/);
      await expect(region(page, `behind-${handling}`)).toContainText("Online");

      const { host } = new URL(proxy.url);
      const tools = await page.request.post(`${proxy.numericUrl}/api/mcp`, {
        headers: { host, authorization, accept: "application/json, text/event-stream" },
        data: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_projects", arguments: {} } },
      });
      expect(await tools.text()).toContain(handling);

      // Given no input, the action answers with a refusal. From another origin it does not run at all.
      const { id, path: route } = builtActions().claimServerAction;
      const act = async (origin: string) => {
        const headers = { host, origin, "next-action": id, "content-type": "text/plain" };
        const address = proxy.numericUrl + route.replace(/\[\w+\]/g, "any");
        return (await page.request.post(address, { headers, data: "[{}]" })).text();
      };
      expect(await act(proxy.url)).toContain('{"ok":');
      expect(await act(system.url)).not.toContain('{"ok":');
      await page.close();
    });
  }
});

test("a first run pairs this computer without going through the proxy", async ({ page, startWorld }) => {
  // Only the browser resolves this proxy's name and accepts its certificate, so for the relay it is as good as down.
  const proxy = await prepareProxy();
  const { system } = await startWorld({ environment: { HANDBACK_URL: proxy.url } });
  expect(system.firstRunLink).toContain(`${proxy.url}/welcome#`);
  await proxy.start(system.port);
  await claimServer(page, system);
  expect(await connectedAt(system)).toBe(`http://127.0.0.1:${system.port}`);
});
