// A server on another port of localhost receives the dashboard's cookies, and can set them.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, type Page } from "@playwright/test";
import { signInCookie } from "../../apps/cloud/src/core/accounts/cookie.ts";
import { ORIGIN_SECRET, PASS_PATH } from "../../apps/cloud/src/core/accounts/origin-secret.ts";
import { exportPath, IMPORT_PATH } from "../../apps/cloud/src/core/links.ts";
import { LIVE_PATH, SIGNED_OUT } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { builtActions } from "../support/built-actions.ts";
import { signIn as signInScript } from "../support/sign-in.ts";
import { openSocket } from "../support/wire.ts";
import { test as base } from "./support/fixtures.ts";
import { connectHostedAgent, secretHeaders } from "./support/server-actions.ts";
import { button, field, goTo, OWNER, signIn, workspaceOf } from "./support/steps.ts";

const NO_AGENT = { claudeCode: { claude: { script: "#!/bin/sh\n" } } };
const TITLE = "Plan the surprise";

interface OtherPort {
  url: string;
  received: { url: string; headers: IncomingHttpHeaders }[];
}

/** Its page keeps asking it for more, and has a link to wherever `to` says. It sets the cookie in `set`. */
const test = base.extend<{ other: OtherPort }>({
  other: async ({ context }, use) => {
    const received = [];
    const server = createServer(({ url, headers }, response) => {
      received.push({ url, headers });
      const query = new URL(url, "http://localhost").searchParams;
      response.writeHead(200, { "content-type": "text/html", "set-cookie": query.getAll("set") });
      response.end(
        `<a href="${query.get("to")}">Go</a><script>setInterval(() => fetch(location.pathname), 20)</script>`,
      );
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use({ url: `http://localhost:${(server.address() as AddressInfo).port}`, received });
    await Promise.all(context.pages().map((page) => page.close()));
    server.close().closeAllConnections();
  },
});

const inbox = (page: Page) => page.getByRole("heading", { name: "Inbox" });

async function followLink(page: Page, other: OtherPort, to: string, set: string[] = []) {
  await page.goto(`${other.url}/?${new URLSearchParams([["to", to], ...set.map((cookie) => ["set", cookie])])}`);
  await page.getByRole("link", { name: "Go" }).click();
}

test("nothing that another port receives signs it in", async ({ page, context, joinServer, other, expectedErrors }) => {
  const { system, arrive } = await joinServer(NO_AGENT);
  await arrive(page);
  const workspaceId = workspaceOf(page);
  const agent = await connectHostedAgent(page);
  await agent.call("create_project", { name: "Shop", key: "SHOP" });
  await agent.call("create_task", { project: "SHOP", title: TITLE });
  await agent.call("start_task", { task: "SHOP-1" });
  const [upload] = /http\S+/.exec(await agent.call("attach_image", { task: "SHOP-1", caption: "The cake" }));
  await fetch(upload, { method: "PUT", body: await page.screenshot() });
  await agent.call("finish_task", { task: "SHOP-1", summary: `[The preview](${other.url}/preview)` });
  await agent.client.close();
  const task = `/w/${workspaceId}/tasks/SHOP-1`;

  const visitor = await context.newPage();
  for (const path of ["/", PASS_PATH, LIVE_PATH, "/api/auth/session", task]) await visitor.goto(other.url + path);
  await context.clearCookies();
  await page.goto(system.url + task);
  await signIn(page);
  await expect(page.getByRole("heading", { name: TITLE })).toBeVisible();
  await page.reload();
  await page.getByRole("link", { name: "The preview" }).click();
  await expect.poll(() => other.received.map(({ url }) => url)).toContain("/preview");
  await button(page, "The cake").click();
  const opening = page.waitForEvent("popup");
  const fullSize = page.getByRole("link", { name: "Full size" });
  const image = await fullSize.getAttribute("href");
  // An image's policy also blocks the styles and scripts of Chromium's own viewer.
  expectedErrors.push(/^(Applying inline style|Blocked script).*\/api\/images\//);
  await fullSize.click();
  await expect((await opening).locator("img")).toHaveJSProperty("naturalWidth", 1280);

  const action = builtActions().createAgentTokenAction;
  async function reach(given: Record<string, string>) {
    const headers = { ...given, origin: system.url };
    const ask = (path: string, init: RequestInit = {}) =>
      fetch(system.url + path, { ...init, headers: { ...headers, ...init.headers } });
    const says = async (words: string, path: string, init?: RequestInit) =>
      (await (await ask(path, init)).text()).includes(words);
    const socket = openSocket(system.url + LIVE_PATH, headers);
    const live = await socket.next("beat").then(
      () => true,
      async () => (await socket.closed).code !== SIGNED_OUT,
    );
    socket.socket.close();
    const secret = given[ORIGIN_SECRET] ?? "";
    const reached = {
      live,
      page: await says(TITLE, task),
      pass: await says(TITLE, PASS_PATH, { method: "POST", body: new URLSearchParams({ path: task, secret }) }),
      search: await says(TITLE, `/w/${workspaceId}/search?query=surprise`),
      session: await says(OWNER.email, "/api/auth/session"),
      action: await says('{"ok":true', action.path, {
        method: "POST",
        headers: { "next-action": action.id, "content-type": "text/plain" },
        body: JSON.stringify([workspaceId, { name: "Mine" }]),
      }),
      image: (await ask(image)).ok,
      export: await ask(exportPath(workspaceId), { redirect: "manual" }).then((answer) =>
        answer.blob().then(() => answer.ok),
      ),
      import: (await ask(IMPORT_PATH, { method: "POST", body: "" })).status !== 401,
    };
    return [true, false].map((wanted) => Object.keys(reached).filter((name) => reached[name] === wanted));
  }

  const own = await secretHeaders(page);
  const cookies = [...new Set(other.received.flatMap(({ headers }) => headers.cookie ?? []))];
  for (const cookie of cookies) {
    for (const forged of [{}, { [ORIGIN_SECRET]: randomUUID(), "sec-fetch-site": "same-origin" }]) {
      const [reached] = await reach({ cookie, ...forged });
      expect(reached).toEqual([]);
    }
  }
  expect(JSON.stringify(other.received)).not.toMatch(new RegExp(`${own[ORIGIN_SECRET]}|handback-pass`));
  const [, refused] = await reach({ cookie: cookies.at(-1), ...own });
  expect(refused, "the same requests work with the browser's secret").toEqual([]);
});

test("a whole-page load keeps its address and its place in the history, without a service worker", async ({
  browser,
  joinServer,
  other,
}) => {
  const { system, arrive } = await joinServer(NO_AGENT);
  const page = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  await arrive(page);
  const settings = `${page.url()}/settings?a=b%20c#account`;
  await followLink(page, other, settings);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Settings");
  await expect(page).toHaveURL(settings);
  await page.reload();
  await expect(page).toHaveURL(settings);
  await page.goBack();
  await expect(page.getByRole("link", { name: "Go" })).toBeVisible();
  await page.goForward();
  await goTo(page, "Computers");

  await test.step("a pass opens one address, and a spoilt one is replaced", async () => {
    const { pathname } = new URL(settings);
    const form = { path: pathname, secret: (await secretHeaders(page))[ORIGIN_SECRET] };
    const { location } = (await page.request.post(system.url + PASS_PATH, { form, maxRedirects: 0 })).headers();
    const elsewhere = location.replace("/settings", "/computers");
    expect(await (await page.request.get(location)).text()).toContain(OWNER.email);
    expect((await page.request.get(elsewhere)).url()).toContain("/signin");
    await page.goto(elsewhere);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Computers");
  });

  await test.step("a browser that has lost its storage signs in again", async () => {
    await page.evaluate("localStorage.clear()");
    await page.goto(system.url);
    await signIn(page);
    await expect(inbox(page)).toBeVisible();
  });
});

test("a cookie that another port sets signs the browser in as nobody", async ({ page, joinServer, other }) => {
  const { system, arrive } = await joinServer(NO_AGENT);
  await arrive(page);
  const home = new URL(page.url()).pathname;
  const { name } = signInCookie(system.url);

  await page.goto(other.url);
  const live = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived"));
  await followLink(page, other, system.url + home, [`${name}=junk.; Path=${LIVE_PATH}`, `${name}=junk.; Path=/w`]);
  await live;
  await expect(inbox(page)).toBeVisible();

  // The other port has a password, and so a sign-in and a pass of its own.
  const secret = randomUUID();
  const body = new URLSearchParams({ path: home, secret });
  const passed = await fetch(system.url + PASS_PATH, { method: "POST", body, redirect: "manual" });
  const attempts = [
    { to: system.url + home, cookies: await signInScript(system, OWNER) },
    { to: passed.headers.get("location"), cookies: await signInScript(system, OWNER, { [ORIGIN_SECRET]: secret }) },
  ];
  const titles: string[] = [];
  page.on("domcontentloaded", () =>
    page.title().then(
      (title) => titles.push(title),
      () => {},
    ),
  );
  for (const { to, cookies } of attempts) {
    await followLink(page, other, to, cookies);
    await expect(field(page, "Email")).toBeEnabled();
  }
  expect(titles.join()).not.toContain("Inbox");
  await signIn(page);
  await expect(inbox(page)).toBeVisible();
});
