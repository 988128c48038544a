// Two tasks' apps run at once and a browser opens each, with the real Claude Code.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, goTo, reachTask, region, start, writeTask } from "./support/steps.ts";

const serverSaying = (words: string) => `require("node:http")
  .createServer((_, response) => response.end("${words}"))
  .listen(process.env.PORT, "localhost", () => console.log("Ready to say: ${words}"));`;

test("two tasks' apps run at once, and a browser opens each", async ({ page, joinServer }) => {
  const world = await joinServer();
  const { model, repository, system } = world;
  const tryIt = region(page, "Try it");
  const set = (line: string) => system.handback(["project", "set", "WEB", "run", line]);

  async function handBack(task: string) {
    model.script(async (agent) => {
      expect((await agent.callTool("mcp__handback__start_task", { task })).text).toContain("HANDBACK_PORT");
      writeFileSync(join(taskWorktree(repository.folder, task), "server.cjs"), serverSaying(`Hello from ${task}`));
      await agent.callTool("mcp__handback__finish_task", { task, summary: "It greets." });
    });
    await start(page);
    await expect(region(page, "Changes")).toContainText("server.cjs");
  }

  async function runAndOpen() {
    await button(page, "Run the app").click();
    const opening = page.context().waitForEvent("page");
    await tryIt.getByRole("link").click();
    return opening;
  }

  await reachTask(page, world);
  await handBack("WEB-1");
  await button(page, "Run the app").click();
  await expect(tryIt).toContainText("project set WEB run");
  await set("echo Cannot find the server; exit 3");
  await expect(tryIt).not.toContainText("project set WEB run");
  await button(page, "Run the app").click();
  await expect(tryIt).toContainText(/The app exited with code 3.*Cannot find the server/s);
  await look(page, "app-exited");
  await set("node server.cjs");
  const first = await runAndOpen();

  await goTo(page, "Website");
  await writeTask(page, { Title: "Greet again" });
  await handBack("WEB-2");
  const second = await runAndOpen();
  await expect(second.locator("body")).toHaveText("Hello from WEB-2");
  await first.reload();
  await expect(first.locator("body")).toHaveText("Hello from WEB-1");

  await page.bringToFront();
  await system.handback(["config", "set", "preview-host", "laptop.test"]);
  await expect(tryIt).toContainText("listens only on loopback, so laptop.test does not reach it");
  await look(page, "app-running");
  await tryIt.getByText("The app's output").click();
  await expect(tryIt).toContainText("Ready to say: Hello from WEB-2");
  await look(page, "app-output");
  await button(page, "Stop the app").click();
  await expect(button(page, "Run the app")).toBeVisible();
  await expect(fetch(second.url())).rejects.toThrow();

  await button(page, "Open a shell here").click();
  await expect(page.getByRole("heading", { name: "Shell for WEB-2" }).last()).toBeVisible();
  await expect(region(page, "Session")).toContainText(taskWorktree(repository.folder, "WEB-2"));
});
