// What a user does in a project's sidebar and in a terminal.
import { expect, type Locator, type Page } from "@playwright/test";
import type { World } from "./fixtures.ts";
import { look } from "./look.ts";
import { addProject, button, field, region } from "./steps.ts";

export const worktree = (page: Page, name: string) => region(page, `Worktree ${name}`);
export const dialog = (page: Page) => page.getByRole("dialog");
export const screenOf = (page: Page) => region(page, "Terminal").locator(".xterm-rows");

export async function reachProject(page: Page, { arrive, repository }: World) {
  await arrive(page);
  await addProject(page, repository.folder);
  await expect(worktree(page, "default")).toContainText("main");
}

export async function choose(page: Page, menu: string, item: string) {
  await button(page, `More for ${menu}`).click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

/** From the menu of the session that the page shows. */
export const chooseForSession = (page: Page, item: string) => choose(page, "session Claude Code", item);

/** Presses a dialog's button and waits for the computer to have done it. */
export async function goAhead(page: Page, name: string) {
  await dialog(page).getByRole("button", { name, exact: true }).click();
  await expect(dialog(page)).toBeHidden();
}

/** From a project's page to the new session's. */
export async function startSession(page: Page, { where = "default", run = "Shell", label = "", prompt = "" }) {
  await button(page, `New session in ${where}`).click();
  await page.getByLabel("Run", { exact: true }).selectOption({ label: run });
  await field(page, "Label").fill(label);
  await field(page, run === "Shell" ? "First command" : "First prompt").fill(prompt);
  await look(page, "new-session");
  await goAhead(page, `Start ${run}`);
  await expect(page).toHaveURL(/\/sessions\/\w{8}$/);
}

export async function openTyping(page: Page, by?: Locator) {
  await expect(button(page, "Type here")).toBeVisible();
  await (by ? by.click() : screenOf(page).click({ force: true }));
  await expect(region(page, "Terminal")).toContainText("Typing is on");
}
