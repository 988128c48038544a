// Two tasks in review that change the same line, with the real Claude Code and real git.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";

const SLOW = { timeout: 90_000 };

test("tasks that conflict say so before a merge, and Next leads from one to the other", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { model, repository, system } = world;
  const handedBack = new Set<string>();
  model.script(async (agent) => {
    const [task] = /WEB-\d+/.exec(agent.firstMessage);
    await agent.callTool("start_task", { task });
    if (handedBack.has(task)) return;
    handedBack.add(task);
    writeFileSync(join(taskWorktree(repository.folder, task), "greeting.txt"), `Hello from ${task}\n`);
    await agent.callTool("finish_task", { task, summary: `Greeted in ${task}.` });
  });
  const next = page.getByRole("link", { name: /^Next: / });
  await reachTask(page, world);
  await start(page);
  await expect(region(page, "Report")).toContainText("Greeted in WEB-1.", SLOW);
  await outputOf(system.handback(["task", "add", "Greet again", "--project", "WEB"]));
  await outputOf(system.handback(["start", "WEB-2"]));
  await expect(page.getByText("Conflicts with WEB-2")).toBeVisible(SLOW);
  await expect(next).toBeHidden();
  await look(page, "conflicting-tasks");
  const firstPage = page.url();
  await goTo(page, "Inbox");
  await expect(region(page, "In review")).toContainText("Conflicts with WEB-1");

  await page.goto(firstPage);
  await button(page, "Request changes").click();
  await field(page, "What should change?").fill("Use another file");
  await button(page, "Send back").click();
  await expect(next).toHaveText("Next: WEB-2", SLOW);
  await look(page, "next-to-review");
  await next.click();
  await expect(region(page, "Report")).toContainText("Greeted in WEB-2.");
  await expect(page.getByText("Conflicts with")).toBeHidden(SLOW);
});
