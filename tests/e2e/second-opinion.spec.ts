// A second opinion, from its button to the findings that reach the author, with the real Claude Code on both sides.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { addProject, button, region, start, writeTask } from "./support/steps.ts";

const MARKUP = "<b>Evenings</b> are **not** covered.";

test("a reviewer's disagreement comes first, and only the findings that are kept reach the author", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { model, repository } = world;
  const file = join(taskWorktree(repository.folder, "WEB-1"), "greet.py");
  const opinion = region(page, "Second opinion");
  const dialog = page.getByRole("dialog");
  const finding = (place: string) => page.getByRole("article", { name: `Claude Code's finding on ${place}` });
  const call = (agent, tool: string, input: object = {}) => agent.callTool(tool, { task: "WEB-1", ...input });

  model.script(async (agent) => {
    await call(agent, "start_task");
    writeFileSync(file, 'def greet(name):\n    return "Good morning, " + name\n');
    const criteria = ["1", "2"].map((item) => ({ item, verdict: "met", note: "I tried it." }));
    await call(agent, "finish_task", { summary: "It greets.", criteria });
  });
  await world.arrive(page);
  await addProject(page, repository.folder);
  await writeTask(page, { Title: "Greet the world", "Done when": "It greets by name\nIt greets at any hour" });
  await start(page);
  await button(page, "Get a second opinion").click();
  await look(page, "opinion-ask");

  model.script(async (agent) => {
    await agent.callTool("finish_review", {
      summary: "It greets by name, but only in the morning.",
      criteria: [
        { item: 1, verdict: "met", reason: "The name is appended." },
        { item: 2, verdict: "not_met", reason: MARKUP },
      ],
      findings: [
        { file: "greet.py", line: 1, text: "It has no docstring." },
        { file, line: 2, text: "The time of day is fixed." },
        { file: "README.md", line: 1, text: "The greeting is not documented." },
      ],
    });
  });
  await dialog.getByRole("button", { name: "Ask Claude Code" }).click();
  await expect(opinion).toContainText("Disagrees on 1 item");
  await expect(opinion.getByRole("list", { name: "Verdicts" }).getByRole("listitem")).toHaveText([
    `2. It greets at any hourThe author saysMetI tried it.The reviewer saysNot met${MARKUP}`,
    /^1\. It greets by name/,
  ]);
  await expect(finding("greet.py, line 2")).toContainText("The time of day is fixed.");
  await look(page, "opinion");
  await button(page, "Merge").click();
  await expect(dialog).toContainText("second opinion, the work falls short on 1 item.");
  await page.keyboard.press("Escape");

  await finding("greet.py, line 2").getByRole("button", { name: "Keep" }).click();
  await finding("greet.py, line 1").getByRole("button", { name: "Drop" }).click();
  await page.reload();
  await expect(region(page, "Changes")).toContainText("Your comment on line 2, not sent yet");
  await expect(page.getByRole("article", { name: /finding on/ })).toHaveText([/README\.md/]);

  const mended = model.script(async (agent) => {
    const { text } = await call(agent, "start_task");
    expect(text).toContain("greet.py, line 2:\nThe time of day is fixed.");
    expect(text).not.toMatch(/docstring|documented/);
    writeFileSync(file, 'def greet(name):\n    return "Hello, " + name\n');
    await call(agent, "finish_task", { summary: "It says hello.", criteria: [{ item: "2", verdict: "met" }] });
  });
  await button(page, "Request changes").click();
  await dialog.getByRole("button", { name: /^Send/ }).click();
  await mended.finished();
  await expect(opinion).toContainText("The work has changed since");
  await expect(opinion).not.toContainText("Disagrees");
  await look(page, "opinion-stale");
});
