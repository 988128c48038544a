// A merge that is checked first, as its pages show it, with the real Claude Code and real git.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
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
    writeFileSync(join(repository.folder, "right"), "right\n");
    repository.git("add", "right");
    repository.git("commit", "--message=Add right");
    await agent.callTool("mcp__handback__finish_task", { task: "WEB-1", summary: "It is done." });
  });
  await reachTask(page, world);
  const line = `sh -c 'while [ -e ${held} ]; do sleep 0.1; done; ! ls left right'`;
  await outputOf(system.handback(["project", "set", "WEB", "check.test", line]));
  await start(page);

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
  await button(page, "Merge").click();
  await dialog.getByRole("checkbox", { name: "Merge anyway" }).check();
  await expect(inDialog("Merge anyway")).toBeEnabled();
  await look(page, "merge-anyway");
  await inDialog("Cancel").click();

  const taskPage = page.url();
  await goTo(page, "Inbox");
  await expect(region(page, "Ready for review")).toContainText(/Checks failed: test.*Merge stopped/s);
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
