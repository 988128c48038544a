// From the first-run link to a reviewed report, with the real Claude Code.

import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { installTarball } from "../support/install-tarball.ts";
import { taskWorktree } from "../support/repository.ts";
import { test, type World } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { addProject, button, claimServer, goTo, region, writeTask } from "./support/steps.ts";

const TASK = {
  Title: "Greet the whole world",
  Description: "Make `greeting.txt` greet **everyone**, in 中文 too.\n\n<img src=x onerror=alert(1)>",
  "Done when": "The greeting names the world\nIt is translated",
};

const HAND_BACK = {
  task: "WEB-1",
  summary: "The greeting now names the world, in English and in Chinese.",
  criteria: [
    { item: "1", verdict: "met" },
    { item: "translated", verdict: "partly", note: "Only into Chinese." },
  ],
  verify: ["Run `cat greeting.txt`."],
  questions: ["Which other languages matter?"],
  details: "One line changed. ![A chart](https://example.com/chart.png)",
  links: [{ label: "Style guide", url: "https://example.com/style" }],
  follow_ups: ["WEB-2"],
};

async function walk(page: Page, { system, model, repository, claude }: World) {
  const configuration = claude.snapshotConfiguration();
  const worktree = taskWorktree(repository.folder, "WEB-1");
  const file = join(worktree, "greeting.txt");
  // The agent goes on only once the page has shown its last step, so each step is seen to arrive live.
  const seen = new EventEmitter();
  const [planSeen, editSeen] = [once(seen, "plan"), once(seen, "edit")];
  const runs = model.script(async (agent) => {
    const call = async (name: string, input: Record<string, unknown>) => {
      const { text, isError } = await agent.callTool(name, input);
      expect(isError, text).toBeFalsy();
      return text;
    };
    const plan = (done: boolean) => [
      { step: "Read the greeting", done: true },
      { step: "Rewrite it", done },
    ];
    expect(await call("mcp__handback__start_task", { task: "WEB-1" })).toContain(TASK.Description);
    await call("Read", { file_path: file });
    await call("mcp__handback__report_progress", { task: "WEB-1", plan: plan(false) });
    await planSeen;
    await call("Edit", { file_path: file, old_string: "Hello", new_string: "Hello, world. 你好" });
    await call("mcp__handback__report_progress", { task: "WEB-1", plan: plan(true), message: "It is rewritten." });
    await editSeen;
    await call("mcp__handback__create_task", {
      title: "Translate into more languages",
      priority: "high",
      waits_for: ["WEB-1"],
    });
    await call("mcp__handback__finish_task", HAND_BACK);
    await agent.say("The work is handed back.");
  });

  await claimServer(page, system);
  await look(page, "inbox-new");
  await addProject(page, repository.folder);
  await writeTask(page, TASK);
  await expect(region(page, "Description")).toContainText("<img src=x onerror=alert(1)>");
  await look(page, "task-new");
  page.on("load", () => expect.soft(page.url(), "the page was loaded again").toBeNull());

  await button(page, "Start").click();
  await expect(page.getByRole("dialog")).toContainText(TASK.Description);
  await expect(page.getByRole("dialog")).toContainText(repository.folder);
  await look(page, "start");
  await button(page, "Start Claude Code").click();

  await expect(region(page, "Terminal")).toContainText("Work on Handback task WEB-1");
  await expect(region(page, "Plan")).toContainText("1 of 2");
  await expect(region(page, "Session")).toContainText("Running · working");
  seen.emit("plan");
  await expect(region(page, "Plan")).toContainText("2 of 2");
  await expect(region(page, "Terminal")).toContainText("Hello, world.");
  await expect(region(page, "History")).toContainText("It is rewritten.");
  await look(page, "task-running");
  seen.emit("edit");

  const report = region(page, "Report");
  await expect(report).toContainText(HAND_BACK.summary);
  await expect(report.getByRole("listitem")).toContainText([
    /The greeting names the world.*Met/,
    /It is translated.*Only into Chinese.*Partly met/,
    "Which other languages matter?",
    "cat greeting.txt",
  ]);
  await expect(report.getByRole("link")).toHaveText(["Image: A chart", "Style guide", "WEB-2"]);
  await expect(region(page, "Terminal")).toContainText("The work is handed back.");
  await runs.finished();
  await look(page, "task-report");

  await goTo(page, "Website");
  await expect(region(page, "To do")).toContainText("Translate into more languages");
  await look(page, "project");
  await goTo(page, "Sessions");
  await expect(region(page, "Recent")).toContainText("In review");
  await look(page, "sessions");
  await goTo(page, "Inbox");
  await expect(region(page, "In review")).toContainText("1 of 2 items met");
  await look(page, "inbox");
  await page.getByRole("link", { name: TASK.Title }).click();
  await expect(region(page, "Terminal")).toContainText("The work is handed back.");

  await button(page, "Mark done").click();
  await button(page, "Mark done anyway").click();
  await expect(region(page, "Properties")).toContainText("StatusDone");
  await expect(region(page, "History")).toContainText("Terminal ended");
  await expect(region(page, "Terminal")).toBeHidden();
  await goTo(page, "Inbox");
  await expect(page.getByRole("heading", { name: "Nothing needs you" })).toBeVisible();

  expect(readFileSync(file, "utf8")).toBe("Hello, world. 你好\n");
  expect(repository.git("-C", worktree, "status", "--short")).toBe("M greeting.txt");
  expect(repository.git("status", "--short")).toBe("");
  expect(claude.snapshotConfiguration()).toEqual(configuration);
}

test("a task is handed to Claude Code and its report reviewed, with the queue on Postgres", async ({
  page,
  startWorld,
}) => {
  await walk(page, await startWorld({ queue: "postgres" }));
});

test("the same path works on the package installed from its tarball, with the queue on Redis", {
  tag: "@services",
}, async ({ page, startWorld }) => {
  test.slow();
  await walk(page, await startWorld({ queue: "redis", programs: await installTarball() }));
});
