// Tasks are changed, moved and deleted with one thumb, while a real agent works on one and a second tab shows it.
import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { taskWorktree } from "../support/repository.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";
import { choose, dialog, goAhead } from "./support/worktree-steps.ts";

test.use({ hasTouch: true });

test("tasks are deleted, restored, changed and moved, and their project is archived and deleted", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const work = taskWorktree(world.repository.folder, "WEB-1");
  const row = (title: string) => page.getByRole("link", { name: title }).and(page.locator("main :not(aside *)"));
  world.model.script((agent) => agent.callTool("mcp__handback__start_task", { task: "WEB-1" }));
  await reachTask(page, world);
  const taskAddress = page.url();
  const home = taskAddress.replace(/\/tasks\/.*/, "");
  await start(page);
  await expect(page.getByText("In progress").first()).toBeVisible({ timeout: 60_000 });
  await page.setViewportSize(PHONE);
  const tab = await page.context().newPage();
  await tab.goto(`${home}/new-project`);
  await field(tab, "Name").fill("Shop");
  await button(tab, "Add project").tap();
  await expect(field(tab, "Add a task")).toBeVisible();
  await tab.goto(taskAddress);
  await expect(button(tab, "More for WEB-1")).toBeEnabled();

  await test.step("tasks that are added under a filter stay in view", async () => {
    await page.goto(`${home}/projects/WEB?query=greet&priority=high&label=bug`);
    await field(page, "Add a task").tap();
    await page.keyboard.type("Say goodbye\nWave\n");
    for (const title of ["Say goodbye", "Wave"]) await expect(row(title)).toBeVisible();
    await expect(row("Greet the world")).toBeHidden();
    await page.goto(`${home}/projects/WEB?priority=high&label=bug`);
    await expect(row("Wave")).toBeVisible();
  });

  await test.step("deleting stops the agent, offers the worktree for removal, and is undone", async () => {
    await page.goto(`${home}/projects/WEB`);
    await button(page, "Select").tap();
    await row("Greet the world").tap();
    await look(page, "tidy-selection");
    await choose(page, "the selected tasks", "Delete");
    await expect(dialog(page)).toContainText("An agent is at work on WEB-1");
    await look(page, "tidy-question");
    await goAhead(page, "Delete anyway");
    await expect(button(page, "Delete worktree web-1…")).toBeVisible();
    await expect(row("Greet the world")).toBeHidden();
    await look(page, "tidy-undo");
    await expect(tab.getByRole("heading", { name: "WEB-1 was deleted" })).toBeVisible();
    await look(tab, "tidy-deleted-page");
    await expect
      .poll(() => readRecords(relayPaths(world.system.home), console.error).map(({ process }) => process))
      .toEqual(["ended"]);
    expect(existsSync(work)).toBe(true);
    await button(page, "Undo").tap();
    await expect(row("Greet the world")).toBeVisible();
    await expect(tab.getByRole("heading", { name: "Greet the world" })).toBeVisible();
  });

  await test.step("several are changed and moved at once, and an open page follows its task", async () => {
    await button(page, "Select").tap();
    for (const title of ["Greet the world", "Wave"]) await row(title).tap();
    await choose(page, "the selected tasks", "Change…");
    await dialog(page).getByRole("combobox", { name: "Status" }).selectOption("backlog");
    await field(page, "Add a label").fill("Later");
    await look(page, "tidy-change");
    await expectAccessible(page, "Changing several tasks");
    await goAhead(page, "Change");
    await expect(page.getByText("Changed 2 tasks.")).toBeVisible();
    await choose(page, "the selected tasks", "Move to project…");
    await goAhead(page, "Move");
    await expect(page.getByText("Moved to project SHO, as SHO-1 and SHO-2.")).toBeVisible();
    await expect(tab).toHaveURL(`${home}/tasks/SHO-1`);
    await expect(button(tab, "Status: Backlog")).toBeVisible();
    await look(tab, "tidy-moved");
  });

  await test.step("a task is deleted from its own page, and waits under Recently deleted", async () => {
    await row("Say goodbye").tap();
    await choose(page, "WEB-2", "Delete");
    await expect(page.getByRole("heading", { name: "WEB-2 was deleted" })).toBeVisible();
    await page.goto(`${home}/projects/WEB`);
    await region(page, "Recently deleted").locator("summary").tap();
    await expect(region(page, "Recently deleted")).toContainText("WEB-2: Say goodbye");
    await look(page, "tidy-recently-deleted");
  });

  await test.step("the old project is archived and deleted, and the old key still finds the task", async () => {
    await page.getByRole("link", { name: "Edit project" }).tap();
    await button(page, "Archive project").tap();
    await goAhead(page, "Archive project");
    await expect(button(page, "Unarchive project")).toBeVisible();
    await look(page, "tidy-edit-project");
    await goTo(page, "Projects");
    await region(page, "Archived").getByRole("link", { name: "Website" }).tap();
    await expect(page.getByText("Project WEB is archived")).toBeVisible();
    await look(page, "tidy-archived");
    await page.getByRole("link", { name: "Edit project" }).tap();
    await button(page, "Delete project").tap();
    await field(page, "Type WEB to confirm").fill("web");
    await dialog(page).getByRole("button", { name: "Delete for good" }).tap();
    await expect(page).toHaveURL(`${home}/projects`);
    await tab.goto(taskAddress);
    await expect(tab).toHaveURL(`${home}/tasks/SHO-1`);
    expect(existsSync(work)).toBe(true);
  });
});
