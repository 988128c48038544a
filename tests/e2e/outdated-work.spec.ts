// Work that was built on a task which is then sent back, as its pages show it, with the real Claude Code and real git.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";

const SLOW = { timeout: 90_000 };

test("work on a task that was sent back is marked, and one press brings the new work in", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { model, repository, system } = world;
  const fileOf = (task: string, name: string) => join(taskWorktree(repository.folder, task), name);
  let runs = 0;
  model.script(async (agent) => {
    const [task] = /WEB-\d+/.exec(agent.firstMessage);
    const run = ++runs;
    await agent.callTool("start_task", { task });
    if (run === 1) await agent.callTool("create_task", { project: "WEB", title: "Use it", waits_for: [task] });
    writeFileSync(fileOf(task, task), `Run ${run}`);
    await agent.callTool("finish_task", { task, summary: `Done in run ${run}.` });
  });
  await reachTask(page, world);
  const firstPage = page.url();
  await start(page);
  await expect(region(page, "Report")).toContainText("Done in run 1.", SLOW);
  await outputOf(system.handback(["start", "WEB-2"]));
  const sessions = async () => JSON.parse(await outputOf(system.handback(["sessions", "--json"])));
  await expect.poll(sessions, SLOW).toMatchObject(Array(2).fill({ state: "finished", activity: "idle" }));

  await button(page, "Request changes").click();
  await field(page, "What should change?").fill("Once more");
  await button(page, "Send back").click();
  await expect(page.getByText("WEB-2 lacks this task's new work")).toBeVisible(SLOW);
  await look(page, "outdated-dependents");
  await goTo(page, "Inbox");
  await expect(region(page, "In review")).toContainText("Built on older WEB-1");
  await look(page, "outdated-inbox");

  await page.goto(firstPage.replace("WEB-1", "WEB-2"));
  const notice = page.getByText("This lacks the new work of WEB-1");
  await expect(notice).toBeVisible();
  await look(page, "outdated-prerequisite");
  await button(page, "Bring the new work in").click();
  await expect(notice).toBeHidden(SLOW);
  expect(readFileSync(fileOf("WEB-2", "WEB-1"), "utf8")).toBe("Run 3");
});
