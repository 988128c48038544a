// What a user does in the dashboard, step by step.
import { expect, type Locator, type Page } from "@playwright/test";
import type { System } from "../../support/system.ts";
import { look } from "./look.ts";

export const OWNER = { name: "Owner", email: "owner@example.com", password: "a long made-up password" };

export const workspaceOf = (page: Page) => new URL(page.url()).pathname.split("/")[2];
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
/** Next has an alert of its own outside the page, to announce navigations. */
export const alert = (page: Page) => page.getByRole("main").getByRole("alert");

export async function goTo(page: Page, name: string) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
}

export async function fillAccount(page: Page, account = OWNER) {
  await field(page, "Name").fill(account.name);
  await field(page, "Email").fill(account.email);
  await page.getByLabel("Password").fill(account.password);
}

export async function claimServer(page: Page, system: System) {
  await page.goto(system.firstRunLink);
  await fillAccount(page);
  await page.getByRole("radio", { name: "Start automatically" }).check();
  await look(page, "welcome");
  await button(page, "Create account").click();
  // A cold server hashes the password, pairs its relay, links the browser and draws three pages.
  await expect(page.getByRole("heading", { name: "Add your first project" })).toBeVisible({ timeout: 120_000 });
}

export async function signIn(page: Page, account = OWNER) {
  await field(page, "Email").fill(account.email);
  await page.getByLabel("Password").fill(account.password);
  await button(page, "Sign in").click();
}

export async function addProject(page: Page, folder: string, name = "Website") {
  await goTo(page, "Add a project");
  await field(page, "Name").fill(name);
  await field(page, "Folder").fill(folder);
  await look(page, "new-project");
  await button(page, "Add project").click();
}

export async function writeTask(page: Page, task: Record<string, string>) {
  await page.getByRole("link", { name: "New task" }).click();
  for (const [name, value] of Object.entries(task)) await field(page, name).fill(value);
  await look(page, "new-task");
  await button(page, "Create task").click();
  await expect(page.getByRole("heading", { name: task.Title })).toBeVisible();
}

/** From a new account to the page of WEB-1. */
export async function reachTask(page: Page, { arrive, repository }, title = "Greet the world") {
  await arrive(page);
  await addProject(page, repository.folder);
  await writeTask(page, { Title: title });
}

export async function start(page: Page) {
  await page.getByRole("button", { name: /^Start( again)?$/ }).click();
  await button(page, "Start Claude Code").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

export async function confirm(page: Page, name: string) {
  await button(page, name).click();
  await page.getByRole("dialog").getByRole("button", { name }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Allow takes no press for a moment after it has moved, and a live update can move it just as it is pressed. */
export async function allow(within: Page | Locator) {
  const target = within.getByRole("button", { name: "Allow", exact: true });
  await expect(target).toBeEnabled();
  await expect(async () => {
    if (await target.isVisible()) await target.click({ timeout: 10_000 });
    await expect(target).toBeHidden({ timeout: 5000 });
  }).toPass({ timeout: 60_000 });
}

export async function signInWith(page: Page, address: string, code: { recovery: string } | { totp: string }) {
  await page.goto(address);
  await signIn(page);
  if ("recovery" in code) await button(page, "Use a recovery code").click();
  await field(page, "recovery" in code ? "Recovery code" : "Code").fill("recovery" in code ? code.recovery : code.totp);
  await look(page, "sign-in-code");
  await button(page, "Sign in").click();
  await expect(page).toHaveURL(address);
}
