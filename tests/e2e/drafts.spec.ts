// What is typed in one tab, while others are opened, duplicated, reloaded and closed.
import { expect, type Page } from "@playwright/test";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction } from "./support/server-actions.ts";
import { alert, button, field, region, workspaceOf } from "./support/steps.ts";

async function openTask(page: Page, joinServer) {
  const { arrive, system } = await joinServer({ claudeCode: { claude: { script: "#!/bin/sh\n" } } });
  await arrive(page);
  const workspaceId = workspaceOf(page);
  await callAction(page, "createProjectAction", workspaceId, { name: "Website", key: "WEB" });
  await callAction(page, "createTaskAction", workspaceId, { project: "WEB", title: "Plan", description: "Saved" });
  const home = `${system.url}/w/${workspaceId}`;
  return { home, workspaceId, task: `${home}/tasks/WEB-1` };
}

async function openTab(page: Page, url: string) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

/** Like a duplicated tab, a window that a page opens begins with a copy of its sessionStorage. */
async function duplicate(page: Page) {
  const opened = page.waitForEvent("popup");
  await page.evaluate("void open(location.href)");
  return opened;
}

const offer = (page: Page) => page.getByRole("status").filter({ hasText: "You left an unsaved draft" });
const storedDrafts = (page: Page) => page.evaluate("JSON.stringify(localStorage)");

test("a tab's draft is its own, and a closed tab's is offered", async ({ page, joinServer }) => {
  const { task } = await openTask(page, joinServer);
  const first = await openTab(page, `${task}/edit`);
  await field(first, "Description").fill("Half written");

  await test.step("another tab neither saves nor erases it", async () => {
    await page.goto(`${task}/edit`);
    await field(page, "Title").fill("A better plan");
    await expect(field(page, "Description")).toHaveValue("Saved");
    await expect(offer(page)).toBeHidden();
    await button(page, "Save task").click();
    await expect(region(page, "Description")).toContainText("Saved");
    await first.reload();
    await expect(field(first, "Description")).toHaveValue("Half written");
    await expect(field(first, "Title")).toHaveValue("A better plan");
  });

  await test.step("a duplicate goes its own way, and the conflict outlasts a reload", async () => {
    const copy = await duplicate(first);
    await expect(field(copy, "Description")).toHaveValue("Half written");
    await field(copy, "Description").fill("From the copy");
    await button(copy, "Save task").click();
    await expect(region(copy, "Description")).toContainText("From the copy");
    await copy.close();
    await first.reload();
    await expect(field(first, "Description")).toHaveValue("Half written");
    await expect(first.getByRole("main")).toContainText(/Someone changed this.*From the copy/);
    await button(first, "Save task").click();
    await expect(button(first, "Replace with mine")).toBeVisible();
    await expect(offer(first)).toBeHidden();
  });

  await test.step("restoring what it left loses nothing that was typed here", async () => {
    await page.goto(`${task}/edit`);
    await field(page, "Description").fill("Typed here");
    await first.close();
    await expect(offer(page)).toContainText("Half written");
    await look(page, "left-draft");
    await button(page, "Restore draft").click();
    await expect(field(page, "Description")).toHaveValue("Half written");
    await expect(page.getByRole("main")).toContainText(/Someone changed this.*From the copy/);
    await expect(offer(page)).toContainText("Typed here");
    await button(page, "Delete draft").click();
    await button(page, "Replace with mine").click();
    await expect(region(page, "Description")).toContainText("Half written");
    expect(await storedDrafts(page)).not.toMatch(/Half written|Typed here/);
  });
});

test("the drafts that 0.1.0 left are offered, and only a Sign out that works erases drafts", async ({
  page,
  joinServer,
  expectedErrors,
}) => {
  const { home, task, workspaceId } = await openTask(page, joinServer);
  await page.goto(`${home}/settings/new-workspace`);
  await field(page, "Name").fill("Unsent name");
  const [prefix] = /draft:[\w-]+:/.exec(await storedDrafts(page));
  const released = {
    [`text:${workspaceId}:WEB-1:description`]: { text: "Edited in place" },
    [`text:${workspaceId}:WEB-1:description:base`]: { json: '"Saved"' },
    [`task:${workspaceId}:WEB`]: { title: "Next", doneWhen: "It loads", doneBy: "pi", waitsFor: "WEB-1" },
  };
  for (const [name, value] of Object.entries(released)) {
    await page.evaluate(([key, text]) => localStorage.setItem(key, text), [prefix + name, JSON.stringify(value)]);
  }

  await page.goto(task);
  await expect(offer(page)).toContainText("Edited in place");
  await look(page, "left-in-editor");
  await button(page, "Restore draft").click();
  await button(page, "Save").click();
  await expect(field(page, "Description")).toBeHidden();
  await expect(region(page, "Description")).toContainText("Edited in place");
  await page.goto(`${home}/projects/WEB/new-task`);
  await button(page, "Restore draft").click();
  await expect(field(page, "Done when")).toHaveValue("It loads");
  await expect(field(page, "Waits for")).toHaveValue("WEB-1");
  await expect(page.getByLabel("Agent", { exact: true })).toHaveValue("pi");

  expectedErrors.push(/ERR_FAILED/);
  await page.goto(`${home}/settings`);
  await page.route("**/api/auth/signout", (route) => route.abort(), { times: 1 });
  await button(page, "Sign out").click();
  await expect(alert(page)).toContainText("try again");
  await page.route("**/api/auth/csrf", (route) => route.fulfill({ json: { csrfToken: "stale" } }), { times: 1 });
  await button(page, "Sign out").click();
  await expect(alert(page)).toContainText("still signed in");
  expect(await storedDrafts(page)).toContain("Unsent name");
  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/\/signin/);
  expect(await storedDrafts(page)).not.toContain("draft:");
});
