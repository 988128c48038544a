// A page that is reloaded, slow to load, or behind what has happened elsewhere.
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction, connectHostedAgent } from "./support/server-actions.ts";
import { button, goTo, reachTask, region, workspaceOf } from "./support/steps.ts";
import { dialog } from "./support/worktree-steps.ts";

test("a page keeps its place and early keys, and says what cannot be done", async ({ page, joinServer }) => {
  const world = await joinServer({ claudeCode: { claude: { script: "#!/bin/sh\nexec cat\n" } } });
  const { system, repository } = world;
  await reachTask(page, world);
  const workspaceId = workspaceOf(page);
  const home = `${system.url}/w/${workspaceId}`;
  const description = "A line.\n\n".repeat(200);
  await callAction(page, "createTaskAction", workspaceId, { project: "WEB", title: "Check the links", description });

  await test.step("keys that are typed while the chooser loads go into its field", async () => {
    let letLoad: () => void;
    const typed = new Promise<void>((resolve) => {
      letLoad = resolve;
    });
    await page.route("**/_next/static/**", (route) => typed.then(() => route.continue()));
    await button(page, "Wait for a task").click();
    await page.keyboard.type("check");
    await page.keyboard.press("Enter");
    letLoad();
    await expect(region(page, "Waits for")).toContainText("Check the links");
    await page.unrouteAll({ behavior: "wait" });
  });

  await test.step("a reload comes back to the same place", async () => {
    await page.goto(`${home}/tasks/WEB-2`);
    await expect(region(page, "Description")).toBeVisible();
    // The page takes the pass out of its address as its scripts begin.
    await expect(page).toHaveURL(`${home}/tasks/WEB-2`);
    await page.evaluate("scrollTo(0, 1500)");
    await page.reload();
    await page.waitForFunction(() => scrollY === 1500);
  });

  await test.step("Allow in a tab that is behind says that the request was denied", async () => {
    await outputOf(system.handback(["config", "set", "remote-start", "ask"]));
    await outputOf(system.handback(["config", "set", "two-factor", "off"]));
    const planner = await connectHostedAgent(page);
    await planner.call("start_session", { task: "WEB-2" });
    await planner.client.close();
    await expect(button(page, "Deny")).toBeVisible();
    const behind = await page.context().newPage();
    await behind.routeWebSocket(/\/api\/live/, () => {});
    await behind.goto(home);
    await expect(button(behind, "Allow")).toBeVisible();
    await button(page, "Deny").click();
    await expect(button(page, "Deny")).toBeHidden();
    await button(behind, "Allow").click();
    await expect(dialog(behind)).toContainText(/Allow did not work.*denied it/s);
    await look(behind, "allow-too-late");
    await behind.close();
  });

  await test.step("a done task whose worktree is gone has to be reopened", async () => {
    await outputOf(system.handback(["start", "WEB-2"]));
    await expect(region(page, "Terminal")).toBeVisible();
    const done = { task: "WEB-2", status: "done", endsSession: true, leavesUnmerged: true };
    await callAction(page, "updateTaskAction", workspaceId, done);
    await expect(region(page, "Terminal")).toBeHidden();
    repository.git("worktree", "remove", "--force", taskWorktree(repository.folder, "WEB-2"));
    repository.git("branch", "-D", "handback/web-2");
    await expect(region(page, "Session")).toContainText("reopen the task");
  });

  await test.step("no worktree is offered before the first commit", async () => {
    await goTo(page, "Website");
    await expect(button(page, "New worktree")).toBeVisible();
    for (const branch of repository.git("for-each-ref", "--format=%(refname)", "refs/heads").split("\n")) {
      repository.git("update-ref", "-d", branch);
    }
    await expect(page.getByText("after the first commit")).toBeVisible();
    await expect(button(page, "New worktree")).toBeHidden();
    await look(page, "no-commit");
  });
});
