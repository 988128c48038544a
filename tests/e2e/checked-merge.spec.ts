// A merge that is checked first, as its pages show it, with the real Claude Code and real git.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { test } from "./support/fixtures.ts";
import { DESK, look, PHONE } from "./support/look.ts";
import { button, goTo, reachTask, region, start } from "./support/steps.ts";

test("a merge is checked with its moved base, withdrawn, stopped, and then lands by itself", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { model, repository, system } = world;
  const held = join(makeScratchFolder("held"), "held");
  const dialog = page.getByRole("dialog");
  const inDialog = (name: string) => dialog.getByRole("button", { name, exact: true });
  const notice = region(page, "Merge");
  async function merge() {
    await button(page, "Merge").click();
    await inDialog("Check and merge").click();
  }
  model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    writeFileSync(join(taskWorktree(repository.folder, "WEB-1"), "left"), "left\n");
    writeFileSync(join(taskWorktree(repository.folder, "WEB-1"), "marked"), "<<<<<<< a\n=======\n>>>>>>> b\n");
    writeFileSync(join(repository.folder, "right"), "right\n");
    repository.git("add", "right");
    repository.git("commit", "--message=Add right");
    await agent.callTool("mcp__handback__finish_task", { task: "WEB-1", summary: "It is done." });
  });
  await reachTask(page, world);
  const line = `sh -c 'while [ -e ${held} ]; do sleep 0.1; done; ! ls left right'`;
  await outputOf(system.handback(["project", "set", "WEB", "check.test", line]));
  await start(page);

  // The diff follows the files that the checks speak of.
  const verdict = region(page, "Report").locator("[data-checks]");
  const late = join(taskWorktree(repository.folder, "WEB-1"), "late.txt");
  await expect(verdict).toHaveText("Checks passed", { timeout: 90_000 });
  await expect(button(page, "Merge")).toHaveClass(/bg-action/);
  writeFileSync(late, "late\n");
  await expect(verdict).toHaveText("Checks are stale");
  await expect(region(page, "Changes")).toContainText("late.txt");
  rmSync(late);
  await expect(verdict).toHaveText("Checks passed");
  await expect(region(page, "Changes")).not.toContainText("late.txt");

  await button(page, "Merge").click();
  await expect(dialog).toContainText(/Checks passed.*main has moved on/s);
  await look(page, "merge-checked-first");
  writeFileSync(held, "");
  await inDialog("Check and merge").click();
  await expect(notice).toContainText(/being checked together with main.*Running/s);
  await look(page, "merge-checking");
  await button(page, "Withdraw the merge").click();
  await expect(notice).toContainText("was withdrawn");

  rmSync(held);
  await merge();
  await expect(notice).toContainText("Together with main, it fails: test.");
  await look(page, "merge-stopped");
  // A phone's browser keeps part of the screen for its own bars.
  await page.setViewportSize({ ...PHONE, height: 660 });
  await page.evaluate("scrollTo(0, 0)");
  await expect(notice.getByText("It was not merged.")).toBeInViewport({ ratio: 1 });
  await expect(button(page, "Send the failure back")).toHaveClass(/bg-action/);
  await expect(button(page, "Merge")).toBeEnabled();
  await expect(button(page, "Merge")).not.toHaveClass(/bg-action/);
  await button(page, "Merge").click();
  await expect(dialog.getByText("There are conflict markers in marked.")).toBeInViewport({ ratio: 1 });
  await page.setViewportSize(DESK);
  await dialog.getByRole("checkbox", { name: "Merge anyway" }).check();
  await expect(inDialog("Merge anyway")).toBeEnabled();
  await look(page, "merge-anyway");
  await inDialog("Cancel").click();

  const taskPage = page.url();
  await goTo(page, "Inbox");
  await expect(region(page, "In review")).toContainText(/Checks failed: test.*Merge stopped/s);
  await look(page, "merge-stopped-inbox");
  await page.getByRole("link", { name: "Send the failure back" }).click();
  await expect(dialog).toContainText("merge the local branch main into yours");

  repository.git("mv", "right", "elsewhere");
  repository.git("commit", "--message=Move right");
  await page.goto(taskPage);
  await merge();
  await expect(dialog).toContainText(/Mark WEB-1 done\?.*has landed/s);
  expect(repository.git("show", "main:left")).toBe("left");
});
