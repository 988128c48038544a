// An agent that stops without handing back is dealt with in the Inbox.
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";

test("a quiet agent takes a reply, a limited one Carry on, and a question its answer", async ({ page, joinServer }) => {
  const world = await joinServer();
  const { model } = world;
  const heard = [];
  const runs = model.script(async (agent) => {
    await agent.callTool("start_task", { task: "WEB-1" });
    await agent.say("Shall I use A or B?");
    while (!heard.at(-1)?.includes("Carry on with your task")) heard.push(await agent.nextMessage());
    await agent.callTool("report_progress", { task: "WEB-1", kind: "question", message: "Is **blue** right?" });
    await agent.say("I have asked.");
    expect(await agent.nextMessage()).toContain("Green");
    await agent.callTool("finish_task", { task: "WEB-1", summary: "Used A, in green." });
  });
  await reachTask(page, world);
  await start(page);
  await goTo(page, "Inbox");
  const row = page.locator("[data-inbox-row]");

  await expect(row).toContainText("Claude Code has gone quiet", { timeout: 60_000 });
  await expect(row.getByRole("blockquote")).toHaveText("Shall I use A or B?");
  await expect(button(page, "Carry on")).toBeEnabled();
  await look(page, "inbox-quiet");
  await expectAccessible(page, "the Inbox with a quiet agent");
  await field(page, "Message").fill("Use A.");
  await page.reload();
  await expect(field(page, "Message")).toHaveValue("Use A.");
  model.failsWith = 429;
  await button(page, "Send").click();

  await expect(row).toContainText("Claude Code hit a usage limit");
  await expect(field(page, "Message")).toHaveValue("");
  await row.getByRole("link", { name: "Open conversation" }).click();
  await expect(region(page, "Conversation")).toContainText("Use A.");
  await expect(button(page, "Carry on")).toBeEnabled();
  await look(page, "task-limit");
  await goTo(page, "Inbox");
  model.failsWith = undefined;
  await button(page, "Carry on").click();

  await expect(region(page, "Question").locator("strong")).toHaveText("blue");
  expect(heard.join("\n")).toContain("Use A.");
  await look(page, "inbox-progress-question");
  await field(page, "Your answer").fill("Green");
  await button(page, "Send answer").click();
  await runs.finished();
  await expect(row).toContainText("Used A, in green.");
});
