// Planning by keyboard alone at a desk, by mouse, and by touch on a phone, in a small project and one of 10,000 tasks.
import { expect, type Locator, type Page } from "@playwright/test";
import { findPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { SEEDED_WORDS, seedTasks } from "../support/seed-tasks.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { callAction, connectHostedAgent } from "./support/server-actions.ts";
import { alert, button, field, region, workspaceOf } from "./support/steps.ts";

const row = (page: Page, key: string) => page.locator(`[data-task="${key}"]`);
const link = (page: Page, key: string) => row(page, key).getByRole("link");
/** Until the palette has loaded, the page's own filters have selected options too. */
const highlighted = (page: Page) => page.getByRole("dialog").getByRole("option", { selected: true });

async function expectGroup(page: Page, name: string, texts: string[]) {
  const items = region(page, name).getByRole("listitem");
  await expect(items).toContainText(texts);
  await expect(items).toHaveCount(texts.length);
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Opens a menu by its key, and takes an option by its first letter. A second would have to follow within half a second. */
async function choose(page: Page, key: string, option: string) {
  await press(page, key);
  await expect(page.locator('[role="menu"]:focus-within')).toBeVisible();
  await page.keyboard.type(option[0]);
  await expect(page.getByRole("menuitemradio", { name: RegExp(`^${option}`) })).toBeFocused();
  await press(page, "Enter");
}

async function command(page: Page, typed: string, option: string | RegExp) {
  await press(page, "Control+k");
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.type(typed);
  await expect(highlighted(page)).toContainText(option);
  await press(page, "Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
}

async function pointIn(target: Locator, height = 0.5) {
  const box = await target.boundingBox();
  return { x: box.x + box.width / 2, y: box.y + box.height * height };
}

test("a project is planned by keyboard, mouse and touch", async ({
  page,
  browser,
  joinServer,
  sharedServer,
  expectedErrors,
}) => {
  const { arrive, system } = await joinServer();
  await page.setViewportSize({ width: 1440, height: 900 });
  await arrive(page);
  const workspaceId = workspaceOf(page);
  const home = `${system.url}/w/${workspaceId}`;
  await callAction(page, "createProjectAction", workspaceId, { name: "Website", key: "WEB" });
  const agent = await connectHostedAgent(page);
  const stored = async (status: string) =>
    (await agent.call("list_tasks", { project: "WEB", status })).match(/^WEB-\d+/gm) ?? [];
  const expectStored = (status: string, keys: string[]) => expect.poll(() => stored(status)).toEqual(keys);

  await test.step("quick add keeps titles through a failure and a reload, and typing fires no shortcut", async () => {
    await expect(page.getByRole("link", { name: "Website" }).first()).toBeVisible();
    await command(page, "webs", "Website");
    await expect(field(page, "Add a task")).toBeEnabled();
    await look(page, "plan-empty");
    await press(page, "c");
    await page.keyboard.type("Design the page / logo?\nBuild 登录\n");
    await expectGroup(page, "To do", ["Design the page / logo?", "Build 登录"]);
    expectedErrors.push(/ERR_FAILED/);
    await page.route("**/projects/WEB", (route) =>
      route.request().method() === "POST" ? route.abort() : route.continue(),
    );
    await page.keyboard.type("Ship it\nAnnounce");
    await expect(alert(page)).toContainText(/Not added yet.*Ship it/);
    await look(page, "plan-not-added");
    await page.unrouteAll();
    await page.reload();
    await expect(field(page, "Add a task")).toHaveValue("Announce");
    await press(page, "c", "Enter", "Escape");
    await expectGroup(page, "To do", ["WEB-1", "WEB-2", "Ship it", "Announce"]);
  });

  await test.step("keys reorder, move and edit, and the focus stays on the task", async () => {
    await press(page, "j", "j", "j", "Shift+ArrowUp", "Shift+ArrowUp");
    await expect(page.getByText("Moved WEB-3 before WEB-1.")).toBeAttached();
    await expectStored("todo", ["WEB-3", "WEB-1", "WEB-2", "WEB-4"]);
    await press(page, "Shift+ArrowLeft");
    await expectGroup(page, "Backlog", ["WEB-3"]);
    await expect(link(page, "WEB-3")).toBeFocused();
    await choose(page, "p", "Urgent");
    await expect(link(page, "WEB-3")).toBeFocused();
    await choose(page, "a", "Pi");
    await press(page, "e");
    await expect(field(page, "Title")).toBeFocused();
    await page.keyboard.type(" now\n");
    await expect(link(page, "WEB-3")).toBeFocused();
    await expect.poll(() => agent.call("get_task", { task: "WEB-3" })).toMatch(/Ship it now.*backlog.*urgent.*\bpi\b/s);
    await agent.call("start_task", { task: "WEB-3" });
    await expectGroup(page, "In progress", ["WEB-3"]);
    await expect(link(page, "WEB-3")).toBeFocused();
    await choose(page, "s", "Canceled");
    await expect(page.getByRole("dialog")).toContainText("closes that session");
    await press(page, "Escape");
    await expectGroup(page, "In progress", ["WEB-3"]);
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("a task's page is edited in place, and a conflict loses nothing", async () => {
    await command(page, "录", "Build 登录");
    await expect(page.getByRole("heading", { name: "Build 登录" })).toBeVisible();
    await button(page, "Change description").press("Enter");
    await page.keyboard.type("My words");
    await agent.call("update_task", { task: "WEB-2", description: "Their words" });
    await expect(region(page, "Description")).toContainText(/Someone changed this.*Their words/);
    await page.reload();
    await expect(field(page, "Description")).toHaveValue("My words");
    await look(page, "task-conflict");
    await button(page, "Replace with mine").press("Enter");
    await expect(field(page, "Description")).toBeHidden();
    await button(page, "Change done when").press("Enter");
    await page.keyboard.type("It signs in\nIt signs out");
    await press(page, "Control+Enter");
    await expect(region(page, "Done when").getByRole("listitem")).toHaveText(["It signs in", "It signs out"]);
    await button(page, "Wait for a task").press("Enter");
    await page.getByRole("dialog").getByRole("combobox").pressSequentially("design");
    await expect(highlighted(page)).toContainText("WEB-1");
    await press(page, "Enter");
    await expect(region(page, "Waits for")).toContainText(/WEB-1.*Not met/);
    await expect(page.getByRole("dialog")).toBeHidden();
    await command(page, "priority high", "Priority: High");
    await expect.poll(() => agent.call("get_task", { task: "WEB-2" })).toMatch(/priority: high.*My words/s);
    await look(page, "task-planned");
  });

  await test.step("what is ready, what waits, and the help", async () => {
    await agent.call("update_task", { task: "WEB-4", waits_for: ["WEB-2", "WEB-3"] });
    await command(page, "website", "Website");
    await expect(row(page, "WEB-4")).toContainText("Waits for WEB-2, WEB-3");
    await look(page, "plan-list");
    await press(page, "j", "m");
    await expect(page.getByRole("menu")).toBeVisible();
    await look(page, "plan-menu");
    await press(page, "Escape");
    await expect(link(page, "WEB-3")).toBeFocused();
    await command(page, "is ready", "Show what is ready");
    await expectGroup(page, "To do", ["WEB-1"]);
    await press(page, "g", "d");
    await expectGroup(page, "Blocked", ["Waits for WEB-1", "Waits for WEB-2, WEB-3"]);
    await expect(page.getByRole("figure").getByRole("link")).toHaveCount(4);
    await look(page, "plan-dependencies");
    await press(page, "?");
    await expect(page.getByRole("dialog")).toContainText("Next or previous row");
    await look(page, "shortcuts");
    await press(page, "Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
    await press(page, "g", "i");
    await expect(page).toHaveURL(home);
  });

  await test.step("a drag on the board outlives a live update", async () => {
    await page.goto(`${home}/projects/WEB?view=board`);
    await expect(field(page, "Add a task")).toBeEnabled();
    const [from, to] = [await pointIn(row(page, "WEB-4"), 0.3), await pointIn(region(page, "Backlog"))];
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: 4 });
    await agent.call("create_project", { name: "Archive", key: "BIG" });
    await expect(page.getByRole("link", { name: "Archive" })).toBeVisible();
    await page.mouse.up();
    await expectStored("backlog", ["WEB-4"]);
    await expect(page).toHaveURL(/view=board/);
    await look(page, "plan-board");
  });

  await test.step("a finger drags after resting, and the menu does the same with taps", async () => {
    const storageState = await page.context().storageState();
    const context = await browser.newContext({ storageState, viewport: PHONE, hasTouch: true, isMobile: true });
    const phone = await context.newPage();
    await phone.goto(`${home}/projects/WEB`);
    await expect(field(phone, "Add a task")).toBeEnabled();
    const screen = await context.newCDPSession(phone);
    const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    const to = await pointIn(row(phone, "WEB-1"), 0.2);
    await touch("touchStart", await pointIn(link(phone, "WEB-4")));
    await expect(phone.getByText("Picked up a task.")).toBeAttached();
    await touch("touchMove", { ...to, y: to.y + 40 });
    await touch("touchMove", to);
    await expect(row(phone, "WEB-1")).toHaveAttribute("data-landing", "before");
    await touch("touchEnd");
    await expectStored("todo", ["WEB-4", "WEB-1", "WEB-2"]);
    await button(phone, "Move or change WEB-2").tap();
    await phone.getByRole("menuitem", { name: "Move to top" }).tap();
    await expectStored("todo", ["WEB-2", "WEB-4", "WEB-1"]);
    await button(phone, "Move or change WEB-3").tap();
    await phone.getByRole("menuitemradio", { name: "Done" }).tap();
    await button(phone, "Move it anyway").tap();
    await expectStored("done", ["WEB-3"]);
    await button(phone, "Search").tap();
    await phone.getByRole("dialog").getByRole("combobox").fill("Write the docs");
    await phone.getByRole("option", { name: "Add “Write the docs” to Website" }).tap();
    await expect(phone.getByRole("heading", { name: "Write the docs" })).toBeVisible();
    await context.close();
  });

  await test.step("10,000 tasks are paged and searched, and a live update keeps the place", async () => {
    const postgres = await findPrivatePostgres(sharedServer.home);
    const superuserUrl = Object.assign(new URL(postgres.superuserUrl), {
      pathname: new URL(postgres.url).pathname,
    }).href;
    await seedTasks(superuserUrl, { workspaceId, project: "BIG", amount: 10_000 });
    const rows = page.locator("[data-task]");
    await page.goto(`${home}/projects/BIG?view=board`);
    await expect(rows).toHaveCount(160);
    await expect(region(page, "Done").getByRole("heading")).toHaveText("Done999+");
    await look(page, "plan-large-board");
    await page.goto(`${home}/projects/BIG?todo=150`);
    await expect(field(page, "Add a task")).toBeEnabled();
    await region(page, "To do").getByRole("link", { name: "Show more" }).click();
    await link(page, "BIG-2000").focus();
    const scrolled = await page.evaluate("scrollY");
    await agent.call("update_task", { task: "BIG-1990", title: "Changed far down" });
    await expect(row(page, "BIG-1990")).toContainText("Changed far down");
    await expect(link(page, "BIG-2000")).toBeFocused();
    expect(await page.evaluate("scrollY")).toBe(scrolled);
    await region(page, "To do").getByRole("link", { name: "Next page" }).click();
    await expect(rows.first()).toContainText("BIG-2010");
    await expect(rows).toHaveCount(200);
    await press(page, "/");
    await page.keyboard.type(SEEDED_WORDS.rare);
    await expect(rows).toHaveCount(10);
    await expect(page).toHaveURL(/query=zeppelin/);
    await look(page, "plan-filtered");
    await press(page, "Control+k");
    await page.keyboard.type("big-7777");
    await expect(highlighted(page)).toContainText("BIG-7777");
    await page.getByRole("dialog").getByRole("combobox").fill("re");
    await expect(page.getByRole("option", { name: "Add “re”" })).toBeAttached();
    await look(page, "palette");
  });
  await agent.client.close();
});

test("tasks are selected by mouse, keys and a long press", async ({ page, browser, joinServer }) => {
  const { arrive, system } = await joinServer();
  await arrive(page);
  const workspaceId = workspaceOf(page);
  await callAction(page, "createProjectAction", workspaceId, { name: "Website", key: "WEB" });
  for (const task of [{}, { waits_for: ["WEB-1"] }, { done_by: "human" }, {}, {}])
    await callAction(page, "createTaskAction", workspaceId, { project: "WEB", title: "Do a thing", ...task });
  const address = `${system.url}/w/${workspaceId}/projects/WEB`;
  const ticked = (who: Page) =>
    who.locator("[data-task]:has(:checked)").evaluateAll((rows) => rows.map(({ dataset }) => dataset.task.slice(4)));
  const expectSelected = (numbers: string, who = page) =>
    expect.poll(async () => (await ticked(who)).join(" ")).toBe(numbers);
  await page.goto(address);
  await expect(field(page, "Add a task")).toBeEnabled();

  await expectAccessible(page, "the list before a selection");
  await page.getByRole("checkbox", { name: "Select WEB-2" }).click();
  await link(page, "WEB-5").click({ modifiers: ["Shift"] });
  await link(page, "WEB-3").click();
  await expectSelected("2 4 5");
  await look(page, "selection-list");
  await expectAccessible(page, "the list with a selection");
  await press(page, "g", "b");
  await expect(page).toHaveURL(/view=board/);
  await page.reload();
  await expectSelected("2 4 5");
  await look(page, "selection-board");
  await expectAccessible(page, "the board with a selection");
  await press(page, "Escape");
  await expect(region(page, "Selection")).toBeHidden();

  await link(page, "WEB-2").focus();
  await press(page, "x", "Shift+J", "Shift+J", "x");
  await expectSelected("2 3");
  await button(page, "Stop selecting").click();
  await button(page, "Select").click();
  await button(page, "All ready").click();
  await expectSelected("1 4 5");

  const storageState = await page.context().storageState();
  const context = await browser.newContext({ storageState, viewport: PHONE, hasTouch: true, isMobile: true });
  const phone = await context.newPage();
  await phone.goto(address);
  await expect(field(phone, "Add a task")).toBeEnabled();
  const screen = await context.newCDPSession(phone);
  await screen.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: [await pointIn(link(phone, "WEB-4"))],
  });
  await expect(phone.getByText("Picked up a task.")).toBeAttached();
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expectSelected("4", phone);
  await expect(phone).toHaveURL(address);
  await context.close();
});

test("Enter waits for a search's results, and never creates a task by itself", async ({ page, joinServer }) => {
  const { arrive } = await joinServer();
  await arrive(page);
  await callAction(page, "createProjectAction", workspaceOf(page), { name: "Website", key: "WEB" });
  const agent = await connectHostedAgent(page);
  for (const title of ["Design", "Build"]) await agent.call("create_task", { project: "WEB", title });
  await expect(page.getByRole("link", { name: "Website" }).first()).toBeVisible();
  const input = page.getByRole("dialog").getByRole("combobox");
  async function enterBefore(address: RegExp, typing: () => Promise<void>) {
    let release: () => void;
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    await page.route(address, (route) => released.then(() => route.fallback()));
    await typing();
    await press(page, "Enter");
    release();
  }

  await test.step("before the palette itself has loaded", async () => {
    await enterBefore(/\/_next\/static\/.*\.js/, async () => {
      await press(page, "Control+k");
      await page.keyboard.type("web-2");
      await expect(input).toBeHidden();
    });
    await expect(page).toHaveURL(/tasks\/WEB-2$/);
  });

  await test.step("among the tasks to wait for", async () => {
    await button(page, "Wait for a task").click();
    await enterBefore(/\/search\?/, () => input.fill("web-1"));
    await expect(region(page, "Waits for")).toContainText("WEB-1");
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("a mistyped search is offered for retyping, early or late", async () => {
    await press(page, "Control+k");
    await enterBefore(/\/search\?/, () => input.fill("Desing"));
    await expect(highlighted(page)).toHaveText("Change the search");
    await look(page, "palette-no-match");
    await press(page, "Enter");
    await page.keyboard.type("Publish");
    await expect(input).toHaveValue("Publish");
    await expect(page.getByRole("option", { name: "Add “Publish”" })).toBeVisible();
    await press(page, "ArrowDown", "Enter");
    await expect(page.getByRole("heading", { name: "Publish" })).toBeVisible();
    await expect(page).toHaveURL(/tasks\/WEB-3$/);
  });
  await agent.client.close();
});
