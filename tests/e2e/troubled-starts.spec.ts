// Whatever keeps an agent from working is shown with what to do about it.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { taskWorktree } from "../support/repository.ts";
import { openTerminal } from "../support/terminal.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { alert, button, confirm, goTo, reachTask, region, start } from "./support/steps.ts";
import { chooseForSession, goAhead } from "./support/worktree-steps.ts";

test("a missing CLI and a folder that is gone are named, on the task and in the Inbox", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer({ claudeCode: { claude: "missing" } });
  await reachTask(page, world);
  await start(page);
  await expect(alert(page)).toContainText(/claude.*\.local\/bin/s);
  await expect(alert(page)).toContainText(/install/i);
  await look(page, "task-missing-cli");

  rmSync(world.repository.folder, { recursive: true });
  await start(page);
  await expect(alert(page)).toContainText(`${world.repository.folder} does not exist`);
  await goTo(page, "Inbox");
  await expect(region(page, "Failed or stuck").getByRole("link")).toContainText(["does not exist"]);
  await look(page, "inbox-failed");
});

test("Start offers the computer's branches, and the upstream of one that is behind", async ({ page, joinServer }) => {
  const world = await joinServer({ claudeCode: { claude: { script: "#!/bin/sh\nexec sleep 600\n" } } });
  const { git, folder } = world.repository;
  const newer = git("commit-tree", "-p", "main", "-m", "Newer", "main^{tree}");
  git("remote", "add", "origin", join(folder, "nowhere"));
  git("update-ref", "refs/remotes/origin/release/2.5", newer);
  git("branch", "release/2.5");
  git("branch", "--set-upstream-to=origin/release/2.5", "release/2.5");
  await reachTask(page, world);
  await button(page, "Start").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Base").locator("option:checked")).toHaveText("Default (main)");
  await dialog.getByLabel("Base").selectOption("release/2.5");
  await expect(dialog).toContainText("release/2.5 is 1 commit behind origin/release/2.5.");
  await dialog.getByLabel("Start from origin/release/2.5").check();
  await look(page, "start-base");
  await button(page, "Start Claude Code").click();
  await expect(region(page, "Properties")).toContainText("release/2.5");
  expect(git("rev-parse", "handback/web-1")).toBe(newer);
  await look(page, "task-base");
});

test("a CLI that exits at once shows its code and last output", async ({ page, joinServer }) => {
  const script = "#!/bin/sh\necho 'Cannot read <b>settings</b>' >&2\nexit 7\n";
  await reachTask(page, await joinServer({ claudeCode: { claude: { script } } }));
  await start(page);
  await expect(alert(page)).toContainText("Claude Code could not start");
  await expect(alert(page)).toContainText("Exit code 7");
  await expect(alert(page)).toContainText("Cannot read <b>settings</b>");
  await expect(button(page, "Start again")).toBeEnabled();
  await look(page, "task-exited");
});

test("an untrusted folder waits for its user, who answers with the line that the page gives", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer({ claudeCode: { trustedFolders: [] } });
  const configuration = world.claude.snapshotConfiguration();
  world.model.script(async (agent) => void (await agent.callTool("mcp__handback__start_task", { task: "WEB-1" })));
  await reachTask(page, world);
  await start(page);
  const notice = page.getByRole("status").filter({ hasText: "asks whether to trust this folder" });
  await expect(notice).toBeVisible();
  await expect(region(page, "Terminal")).toContainText("Yes, I trust this");
  await look(page, "task-untrusted");
  expect(world.claude.snapshotConfiguration()).toEqual(configuration);

  const line = await notice.locator("code").innerText();
  const terminal = openTerminal("/bin/bash", ["-c", line], { cwd: world.claude.home, env: world.system.environment });
  try {
    await expect.poll(terminal.screen).toMatch(/❯.*No, exit/);
    // Claude Code ignores keys for a moment after it shows a question.
    await expect(async () => {
      terminal.type("\x1b[B");
      await expect.poll(terminal.screen, { timeout: 2000 }).toMatch(/❯.*Yes/);
    }).toPass();
    terminal.type("\r");
    await expect(region(page, "History")).toContainText("Checked in");
    await expect(notice).toBeHidden();
  } finally {
    await terminal.close();
  }
});

test("an agent at a permission prompt is in the Inbox, and can be stopped, closed or moved to review", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer({ claudeCode: { askBeforeEdits: true } });
  const file = join(taskWorktree(world.repository.folder, "WEB-1"), "new.txt");
  world.model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    await agent.callTool("Write", { file_path: file, content: "New\n" });
  });
  await reachTask(page, world);
  await start(page);
  await goTo(page, "Inbox");
  await region(page, "Waiting for you").getByRole("link", { name: "waiting for a permission" }).click();
  await expect(region(page, "Session")).toContainText("waiting for a permission");
  await expect(region(page, "Permission prompt")).toContainText("new.txt");
  await expect(page.getByText("Answer in the terminal")).toBeHidden();

  await button(page, "More for session Claude Code").click();
  await expect(page.getByRole("menuitem")).toHaveText([
    /^Interrupt.*Keeps/,
    /^Move to review.*Keeps/,
    /^Close session.*Keeps/,
    /^Delete session.*Keeps/,
  ]);
  await look(page, "session-menu");
  await page.keyboard.press("Escape");
  await confirm(page, "Stop");
  await expect(page.getByText("stopped without handing back")).toBeVisible();
  await expect(button(page, "Resume")).toBeVisible();
  await look(page, "task-stopped");
  await chooseForSession(page, "Close session");
  await goAhead(page, "Close session");
  await expect(region(page, "Properties")).toContainText("To do");

  await start(page);
  await expect(region(page, "Session")).toContainText("waiting for a permission");
  await chooseForSession(page, "Move to review");
  await goAhead(page, "Move to review");
  await expect(region(page, "Properties")).toContainText("In review");
  expect(existsSync(file)).toBe(false);
});
