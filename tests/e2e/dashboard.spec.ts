// The dashboard's own promises: nothing typed is lost, pages catch up, sign-ins end, and pages are strict and light.
import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction, getAs } from "./support/server-actions.ts";
import {
  addProject,
  alert,
  button,
  confirm,
  field,
  goTo,
  OWNER,
  reachTask,
  region,
  signIn,
  workspaceOf,
  writeTask,
} from "./support/steps.ts";

const FIRST_LOAD_BYTES = 200_000;

test("what is typed outlives a refusal, a reload and someone else's edit", async ({ page, joinServer }) => {
  const { arrive, repository } = await joinServer();
  await arrive(page);
  await addProject(page, `${repository.folder}/typo`);
  await expect(alert(page)).toContainText(/The project is added.*does not exist/);
  await page.reload();
  await expect(field(page, "Folder")).toHaveValue(`${repository.folder}/typo`);
  await look(page, "folder-refused");
  await field(page, "Folder").fill(repository.folder);
  await button(page, "Save folder").click();
  await expect(page.getByText("Saved")).toBeVisible();
  await expect(field(page, "Folder")).toHaveValue(repository.folder);

  await goTo(page, "Website");
  await writeTask(page, { Title: "First title" });
  const retitle = (title) => callAction(page, "updateTaskAction", workspaceOf(page), { task: "WEB-1", title });
  await page.getByRole("link", { name: "Edit" }).click();
  await field(page, "Description").fill("Half a thought");
  await field(page, "Waits for").fill("WEB-9");
  await button(page, "Save task").click();
  await expect(alert(page)).toContainText("WEB-9");
  await look(page, "edit-task");
  await retitle("Second title");
  await expect(field(page, "Title")).toHaveValue("Second title");
  await page.reload();
  await expect(field(page, "Description")).toHaveValue("Half a thought");
  await field(page, "Waits for").clear();
  await button(page, "Save task").click();
  await expect(page.getByRole("heading", { name: "Second title" })).toBeVisible();
  await expect(region(page, "Description")).toContainText("Half a thought");

  await button(page, "Start").click();
  await expect(button(page, "Start Claude Code")).toBeEnabled();
  await retitle("Swapped title");
  await expect(page.getByRole("dialog")).toContainText(/The task changed.*Second title/s);
  await expect(button(page, "Start Claude Code")).toBeDisabled();
  await button(page, "Show it as it is now").click();
  await expect(page.getByRole("dialog")).toContainText("Swapped title");
  await expect(button(page, "Start Claude Code")).toBeEnabled();
});

test("a page says that its connection is lost, and catches up", async ({ page, joinServer }) => {
  let isCut = false;
  const sockets = [];
  await page.routeWebSocket(/\/api\/live\b/, (socket) =>
    isCut ? socket.close() : sockets.push(socket.connectToServer()),
  );
  // Orders expire by the cloud's clock, so a browser's wrong one breaks nothing.
  await page.clock.install({ time: Date.now() - 3_600_000 });
  await reachTask(page, await joinServer());
  isCut = true;
  await Promise.all(sockets.map((socket) => socket.close()));
  await expect(page.getByText("Connection lost")).toBeVisible();
  await look(page, "disconnected");
  await callAction(page, "updateTaskAction", workspaceOf(page), { task: "WEB-1", title: "Changed meanwhile" });
  isCut = false;
  await expect(page.getByRole("heading", { name: "Changed meanwhile" })).toBeVisible();
  await expect(page.getByText("Connection lost")).toBeHidden();
});

test("tokens and pairing lines work as shown, and signing out ends the sign-in on the server", async ({
  page,
  context,
  joinServer,
  expectedErrors,
}) => {
  const { arrive, system, claude } = await joinServer();
  await arrive(page);
  await goTo(page, "Computers");
  await expect(page.getByRole("main")).toContainText(/Online.*Linked\..*remote-startauto/s);
  await button(page, "Add a computer").click();
  const [, ...words] = (await page.getByText(/^handback pair /).innerText()).split(" ");
  await look(page, "computers");
  await system.handback([...words, "--name", "Laptop"], { environment: { HANDBACK_HOME: `${claude.home}/laptop` } });
  await expect(region(page, "Laptop")).toContainText(/Offline.*Not linked/s);
  await look(page, "computers-offline");
  await button(page, "Make default").click();
  await expect(region(page, "Laptop")).toContainText("Default");
  await region(page, "Laptop").getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("Laptop")).toHaveCount(0);

  await goTo(page, "Settings");
  await page.getByRole("link", { name: /^Agents/ }).click();
  await field(page, "Token name").fill("Planner");
  await button(page, "Make token").click();
  const token = await page.getByText(/^hb_/).innerText();
  await look(page, "settings");
  const ping = () =>
    fetch(`${system.url}/api/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    });
  expect((await ping()).status).toBe(200);
  await page.reload();
  expect(await page.content()).not.toContain(token);
  await confirm(page, "Revoke");
  expect((await ping()).status).toBe(401);

  await goTo(page, "Settings");
  const cookies = await context.cookies();
  await button(page, "Sign out").click();
  await expect(field(page, "Email")).toBeEnabled();
  await context.addCookies(cookies);
  await page.goto(`${system.url}/signin?next=//example.invalid/`);
  expectedErrors.push(/status of 401/);
  await signIn(page, { ...OWNER, password: "not the password" });
  await expect(alert(page)).toHaveText("The email or the password is wrong.");
  await look(page, "sign-in");
  await signIn(page);
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  expect((await fetch(`${system.url}/signup`)).status).toBe(404);
});

test("the Inbox runs only scripts with its own nonce, and few of them", async ({ page: first, joinServer }) => {
  await (await joinServer()).arrive(first);
  // The first tab may still be loading scripts, which would be counted too.
  const page = await first.context().newPage();
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() === "script") scripts.push(response.body());
  });
  const arrived = page.waitForResponse(
    (response) => response.request().isNavigationRequest() && response.url().includes("handback-pass="),
  );
  await page.goto(new URL(`/w/${workspaceOf(first)}`, first.url()).href);
  const policy = (await arrived).headers()["content-security-policy"];
  expect(policy).toMatch(/default-src 'none'; script-src 'nonce-[\w=+/]+' 'strict-dynamic';.*frame-ancestors 'none'/);
  expect((await getAs(page, page.url())).headers()["content-security-policy"]).not.toBe(policy);
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(FIRST_LOAD_BYTES);
});
