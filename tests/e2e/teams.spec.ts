// A team's life in the browser: a workspace, an invitation, shared work, removal and deletion.
import { expect, type Page } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { connectHostedAgent, getAs } from "./support/server-actions.ts";
import { alert, button, confirm, field, goTo, OWNER, region, workspaceOf } from "./support/steps.ts";

const MATE = { name: "Mate", email: "mate@example.com", password: "another made-up password" };
const claudeCode = { claude: { script: "#!/bin/sh\necho 'Private output'\nexec cat\n" } };

async function openSetting(page: Page, name: string) {
  await goTo(page, "Settings");
  await page
    .getByRole("main")
    .getByRole("link", { name: new RegExp(`^${name}`) })
    .click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
}

test("two people share a workspace, until one is removed", async ({
  page,
  joinServer,
  openBrowser,
  expectedErrors,
}) => {
  const { arrive, system, repository } = await joinServer({ claudeCode });
  const mate = await openBrowser();
  await mate.setViewportSize(PHONE);
  await arrive(page);
  const personal = workspaceOf(page);
  let team: string;

  await test.step("the owner creates a workspace, and a stranger joins by its link", async () => {
    await button(page, "Workspace: Personal").click();
    await page.getByRole("link", { name: "New workspace" }).click();
    await field(page, "Name").fill("Acme");
    await button(page, "Create workspace").click();
    await field(page, "Email").fill(" Mate@Example.com");
    await button(page, "Invite").click();
    const link = await region(page, "Invite someone").locator("code").innerText();
    team = workspaceOf(page);
    await look(page, "teams-invited");

    await mate.goto(link);
    await expect(mate.getByText("Owner invited mate@example.com as a member.")).toBeVisible();
    await look(mate, "teams-invitation");
    await mate.getByRole("link", { name: "Create an account" }).click();
    await field(mate, "Name").fill(MATE.name);
    await mate.getByLabel("Password").fill(MATE.password);
    await button(mate, "Create account").click();
    await expect(button(mate, "Workspace: Acme")).toBeVisible();
    await expect(region(page, "Members").getByRole("listitem")).toContainText(["Mate", "Owner"]);
    await mate.goto(link);
    await expect(mate.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
  });

  await test.step("the start page returns to the workspace that was used last", async () => {
    await mate.goto(system.url);
    await button(mate, "Workspace: Acme").click();
    await look(mate, "teams-switcher");
    await mate.getByRole("link", { name: "Personal" }).click();
    await expect(button(mate, "Workspace: Personal")).toBeVisible();
    await expect.poll(async () => (await getAs(mate, system.url)).url()).toBe(mate.url());
  });

  await test.step("the command line tells two projects of one key apart", async () => {
    const other = makeRepository().folder;
    const run = (words: string, cwd?: string) => system.handback(words.split(" "), { cwd });
    await outputOf(run("project add --key WEB", other));
    const added = await outputOf(run("project add --key WEB --workspace acme", repository.folder));
    expect(added).toMatch(/Created project WEB .* of the workspace Acme/);
    const planner = await connectHostedAgent(page);
    await planner.call("create_task", { project: "WEB", title: "Greet the team" });
    await planner.client.close();
    expect((await run("start WEB-1")).stderr).toContain("Run this in the folder of the one you mean");
    expect((await run("start WEB-1", other)).stderr).toContain("There is no task");
    expect(await outputOf(run("start WEB-1", repository.folder))).toContain("Greet the team");
  });

  await test.step("a teammate sees the session and takes the task, with no terminal, folder or controls", async () => {
    for (const each of [page, mate]) await each.goto(`${system.url}/w/${team}/tasks/WEB-1`);
    await expect(region(page, "Terminal")).toContainText("Private output");
    await expect(region(mate, "Session")).toContainText("Only they can see its terminal");
    const folder = await region(page, "Session").locator("p > code").last().innerText();
    expect(folder).toMatch(/^\//);
    expect(await mate.content()).not.toContain(folder);
    await region(mate, "Session").getByRole("button").click();
    await expect(mate.getByRole("menuitem")).toHaveText([/^Move to review/, /^Close session/]);
    await mate.keyboard.press("Escape");
    await expect(mate.getByRole("menu")).toBeHidden();
    await button(mate, "Assignee: Nobody").click();
    await mate.getByRole("menuitemradio", { name: "Mate" }).click();
    await expect(region(page, "Activity")).toContainText("Mate assigned WEB-1 to Mate");
    await look(mate, "teams-task");
  });

  await test.step("a mention goes from a draft to the other's Inbox, and leaves it when it is seen", async () => {
    await page.goto(`${system.url}/w/${team}`);
    await field(mate, "Comment").fill("**Which** greeting, @ow");
    await look(mate, "teams-mention-chooser");
    await mate.getByRole("option", { name: /^Owner/ }).click();
    await mate.reload();
    await expect(field(mate, "Comment")).toHaveValue("**Which** greeting, @Owner ");
    await button(mate, "Comment").click();
    await expect(field(mate, "Comment")).toHaveValue("");
    const mention = page.getByRole("link", { name: /Mate: .*greeting, @Owner/ });
    await expect(mention).toBeVisible();
    await expect(page.getByRole("main")).toContainText("Mentions and assignments");
    await look(page, "teams-mention");
    await mention.click();
    await expect(region(page, "Activity").locator("strong")).toHaveText("Which");
    await expect(async () => {
      await region(page, "Activity").locator("strong").scrollIntoViewIfNeeded();
      expect(await (await getAs(page, `${system.url}/w/${team}`)).text()).not.toContain("Mentions and assignments");
    }).toPass();

    await button(mate, "Edit or delete comment").click();
    await field(mate, "Your comment").fill("Say hello, @Owner");
    await look(mate, "teams-comment-editor");
    await button(mate, "Save").click();
    await expect(region(page, "Activity")).toContainText("Say hello");
    await button(page, "Change labels").click();
    await field(page, "Labels").fill("Bug, design");
    await page.keyboard.press("Enter");
    await expect(region(mate, "Properties").getByRole("link")).toHaveText(["bug", "design"]);
    await button(mate, "Comment").scrollIntoViewIfNeeded();
    await look(mate, "teams-comments");
    await region(page, "Properties").getByRole("link", { name: "bug" }).click();
    await expect(page.getByRole("combobox", { name: "Label" })).toHaveValue("bug");
    await look(page, "teams-labels");
  });

  await test.step("the form shows a teammate's change before it replaces it, and asks before it ends a session", async () => {
    for (const each of [page, mate]) await each.goto(`${system.url}/w/${team}/tasks/WEB-1/edit`);
    await field(mate, "Title").fill("Greet everyone");
    await mate.getByLabel("Status").selectOption("Backlog");
    await field(page, "Title").fill("Greet the whole team");
    await button(page, "Save task").click();
    await expect(mate.getByText("Greet the whole team")).toBeVisible();
    await look(mate, "teams-edit-conflict");
    await button(mate, "Replace with mine").click();
    await button(mate, "Move it anyway").click();
    await expect(page.getByRole("heading", { name: "Greet everyone" })).toBeVisible();
  });

  await test.step("a role is changed, and removal takes the open page away", async () => {
    await openSetting(page, "Members");
    await page.getByLabel("Role of Mate").selectOption("Admin");
    await button(page, "Change role").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(page.getByLabel("Role of Mate")).toHaveValue("admin");
    await look(page, "teams-members");
    await openSetting(page, "Delete account");
    await expect(page.getByText("You are its only owner")).toBeVisible();
    await page.getByRole("link", { name: "Choose another owner" }).click();
    await confirm(page, "Remove");
    await expect(mate.getByRole("heading", { name: "Inbox", exact: true })).toBeVisible();
    expect(workspaceOf(mate)).not.toBe(team);
    await mate.goto(`${system.url}/w/${team}/tasks/WEB-1`);
    await expect(mate.getByText("Owner removed you from the workspace Acme")).toBeVisible();
    await look(mate, "teams-removed");
    await button(mate, "Got it").click();
    await expect(mate.getByText("Owner removed you")).toBeHidden();
    expectedErrors.push(/status of 404/);
    await mate.goto(`${system.url}/w/${team}`);
    await expect(mate.getByRole("heading", { name: "Not found" })).toBeVisible();
    await look(mate, "not-found");
    await openSetting(page, "Activity");
    await expect(page.getByRole("list", { name: "Activity" })).toContainText(/removed Mate.*Owner's agent created/s);
    await look(page, "teams-activity");
  });

  await test.step("the workspace and an account are deleted", async () => {
    await openSetting(page, "General");
    await field(page, "Name").fill("Acme Labs");
    await button(page, "Rename").click();
    await expect(button(page, "Workspace: Acme Labs")).toBeVisible();
    await field(page, "Type its name to confirm").fill("Acme");
    await button(page, "Delete workspace").click();
    await expect(alert(page)).toContainText("Type Acme Labs");
    await look(page, "teams-general");
    await field(page, "Type its name to confirm").fill("Acme Labs");
    await button(page, "Delete workspace").click();
    await expect(page).toHaveURL(`${system.url}/w/${personal}`);

    await goTo(page, "Settings");
    await look(page, "teams-settings");
    await openSetting(page, "Delete account");
    await page.getByLabel("Password").fill(OWNER.password);
    await look(page, "teams-delete-account");
    await confirm(page, "Delete account");
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await expect.poll(async () => (await system.handback(["status"])).code).toBe(1);
  });
});
