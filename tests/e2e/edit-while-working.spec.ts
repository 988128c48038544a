// A model is chosen at Start, the task is edited under its working agent, and the work goes back into its conversation.
import { expect } from "@playwright/test";
import type { Agent } from "../support/model/conversation.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, field, reachTask } from "./support/steps.ts";
import { dialog } from "./support/worktree-steps.ts";

const TASK = { task: "WEB-1" };

test("the agent gets the chosen model, and the edits that it is told of", async ({ page, joinServer }) => {
  const world = await joinServer();
  const begun = new Promise<Agent>((resolve) => world.model.script((agent) => new Promise(() => resolve(agent))));
  const olderText = page.getByText("Claude Code works from an older text");
  await reachTask(page, world);

  await button(page, "Start").click();
  await field(page, "Model").fill("--yolo");
  await expect(dialog(page).getByRole("alert")).toContainText("must be a model's name");
  await expect(button(page, "Start Claude Code")).toBeDisabled();
  await field(page, "Model").fill("claude-sonnet-5");
  await page.getByLabel("Effort").selectOption("low");
  await look(page, "start-with-model");
  await button(page, "Start Claude Code").click();
  const agent = await begun;
  expect(agent.lastRequest.body).toMatchObject({ model: "claude-sonnet-5" });
  await agent.callTool("start_task", TASK);

  await test.step("from an editor on the task's page", async () => {
    await button(page, "Change description").click();
    await field(page, "Description").fill("Say it in French.");
    await expect(page.getByText("will not see this edit unless you tell it")).toBeVisible();
    await look(page, "edit-while-working");
    await button(page, "Save and tell the agent").click();
    await expect(dialog(page)).toContainText("Say it in French.");
    await look(page, "tell-the-agent");
    await dialog(page).getByRole("button", { name: "Tell the agent" }).click();
    await expect(page.getByText("Given the edited task")).toBeVisible();
    await expect(olderText).toBeHidden();
    expect((await agent.callTool("start_task", TASK)).text).toContain("Say it in French.");
  });

  await test.step("from the form, where it is saved and then not told", async () => {
    await page.goto(`${page.url()}/edit`);
    await field(page, "Title").fill("Greet  all of France ");
    await look(page, "form-while-working");
    await button(page, "Save and tell the agent").click();
    await expect(dialog(page)).toContainText("WEB-1: Greet all of France");
    await dialog(page).getByRole("button", { name: "Cancel" }).click();
    await expect(olderText).toBeVisible();
    await look(page, "older-text");
    await agent.callTool("finish_task", { ...TASK, summary: "Bonjour" });
    await expect(page.getByText("Answers an older text")).toBeVisible();
  });

  await button(page, "Request changes").click();
  await field(page, "What should change?").fill("Louder");
  await page.getByRole("checkbox", { name: "Go on in the same conversation" }).check();
  await expect(dialog(page)).toContainText("claude-sonnet-5, low effort");
  await look(page, "same-conversation");
  await button(page, "Send back").click();
  await expect
    .poll(() => agent.lastRequest.userMessages.join("\n"), { timeout: 90_000 })
    .toContain("my reply to your report");
});
