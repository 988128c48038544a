// Questions, images and sending work back, with the real Claude Code.
import { EventEmitter, once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { askUntilAnswered } from "../support/mcp-client.ts";
import type { Agent } from "../support/model/conversation.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { connectHostedAgent } from "./support/server-actions.ts";
import { addProject, button, field, goTo, reachTask, region, start, writeTask } from "./support/steps.ts";
import { chooseForSession } from "./support/worktree-steps.ts";

const CHANGES = "Add the Chinese greeting too: 你好";

async function call(agent: Agent, tool: string, input: object = {}) {
  const { text, isError } = await agent.callTool(`mcp__handback__${tool}`, { task: "WEB-1", ...input });
  expect(isError, text).toBeFalsy();
  return text;
}

const ask = (agent: Agent, question: string) => askUntilAnswered((input) => call(agent, "ask_user", input), question);

const expectLoaded = (page: Page, name: string) =>
  expect(page.getByRole("img", { name }).last()).toHaveJSProperty("naturalWidth", 1440);

test("an agent asks, hands back partial, reads the changes first in a new conversation, and only then frees the next task", async ({
  page,
  joinServer,
}) => {
  const { arrive, model, repository } = await joinServer();
  await arrive(page);
  await addProject(page, repository.folder);
  await writeTask(page, { Title: "Greet the world", "Done when": "It greets in English\nIt greets in Chinese" });
  await page.screenshot({ path: join(repository.folder, "shot.png") });
  const planner = await connectHostedAgent(page);
  await planner.call("create_task", { project: "WEB", title: "Publish the greeting", waits_for: ["WEB-1"] });
  const nextTask = () => planner.call("get_next_task", { project: "WEB" });
  const verdicts = (chinese: string) => [
    { item: "1", verdict: "met" },
    { item: "2", verdict: chinese },
  ];

  const firstRun = model.script(async (agent) => {
    await call(agent, "start_task");
    expect(await ask(agent, "Formal or friendly?")).toContain("Friendly, please");
    await call(agent, "attach_image", { path: join(repository.folder, "shot.png"), caption: "The new greeting" });
    expect(await ask(agent, "With an **exclamation** mark?")).toContain("Just one");
    await call(agent, "finish_task", {
      summary: "English is done.",
      outcome: "partial",
      criteria: verdicts("not_met"),
      questions: ["Simplified or traditional?"],
    });
  });
  await start(page);
  await goTo(page, "Inbox");
  await expect(region(page, "Question")).toContainText("Formal or friendly?");
  await field(page, "Your answer").fill("Friendly, please");
  await look(page, "inbox-question");
  await button(page, "Send answer").click();
  await expect(region(page, "Question")).toContainText("With an exclamation mark?");
  await page.getByRole("link", { name: "Greet the world" }).click();
  await expect(region(page, "Images")).toContainText("The new greeting");
  await expect(region(page, "History")).toContainText("With an exclamation mark?");
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await goTo(otherTab, "Inbox");
  await field(otherTab, "Your answer").fill("Three of th");
  await field(page, "Your answer").fill("Just one");
  await look(page, "task-question");
  await button(page, "Send answer").click();
  await firstRun.finished();
  const unsent = /Your answer was not sent.*Three of th/s;
  await expect(otherTab.getByRole("main")).toContainText(unsent);
  await look(otherTab, "unsent-answer");
  await otherTab.getByRole("link", { name: "Greet the world" }).click();
  await expect(region(otherTab, "Report")).toBeVisible();
  await expect(otherTab.getByRole("main")).toContainText(unsent);
  await otherTab.close();

  await expect(region(page, "Report")).toContainText(/Agent says it did a part.*1 image.*The new greeting/s);
  await expect(region(page, "Images")).toBeHidden();
  await expect(page.getByText("Your answer was not sent")).toBeHidden();
  await expect(region(page, "Model and tools")).toContainText(/transcript.*tokens/s);
  await look(page, "task-partial");
  await button(page, "The new greeting").click();
  await expectLoaded(page, "The new greeting");
  await look(page, "image");
  await button(page, "Close").click();
  expect(await nextTask()).not.toContain("Publish the greeting");

  const steps = new EventEmitter();
  const mayFinish = once(steps, "seen");
  const secondRun = model.script(async (agent) => {
    expect(agent.lastRequest.toolResults.size).toBe(0);
    const [heading, changes] = (await call(agent, "start_task")).split("\n");
    expect([heading, changes]).toEqual([expect.stringContaining("Make them first"), CHANGES]);
    await mayFinish;
    await call(agent, "finish_task", {
      summary: "Both are done.",
      criteria: verdicts("met"),
      questions: ["More **languages**?", "A comma?"],
    });
  });
  await button(page, "Request changes").click();
  await field(page, "What should change?").fill(CHANGES);
  await expect(page.getByRole("dialog")).toContainText("It greets in Chinese");
  await look(page, "request-changes");
  await button(page, "Send back").click();
  await expect(region(page, "Properties")).toContainText("In progress");
  await look(page, "task-sent-back");
  expect(await nextTask()).not.toContain("Publish the greeting");
  steps.emit("seen");
  await secondRun.finished();
  await expect(region(page, "Report")).toContainText("Both are done.");
  expect(await nextTask()).toContain("Publish the greeting");
  await page.getByText("1 earlier report").click();
  await expect(page.getByRole("article").last()).toContainText(CHANGES);

  const thirdRun = model.script(async (agent) => {
    expect(await call(agent, "start_task")).toContain("Question: A comma?\nAnswer: Yes");
  });
  await button(page, "Mark done").click();
  // It asks first if the computer has yet to say that there is nothing to merge.
  const anyway = button(page, "Mark done anyway");
  await expect(anyway.or(region(page, "Properties").filter({ hasText: "StatusDone" }))).toBeVisible();
  if (await anyway.isVisible()) await anyway.click();
  await expect(region(page, "Properties")).toContainText("StatusDone");
  await button(page, "Answer its questions").click();
  await expect(field(page, "More languages?")).toBeVisible();
  await field(page, "A comma?").fill("Yes");
  await look(page, "answer-questions");
  await button(page, "Send back").click();
  await thirdRun.finished();
  await planner.client.close();
});

test("changes are kept when their launch fails", async ({ page, joinServer }) => {
  const world = await joinServer();
  world.model.script(async (agent) => {
    await call(agent, "start_task");
    await call(agent, "finish_task", { summary: "Done." });
  });
  await reachTask(page, world);
  await start(page);
  await button(page, "Request changes").click();
  await field(page, "What should change?").fill(CHANGES);
  await world.system.handback(["config", "set", "agents.claude.command", "/bin/false"]);
  await button(page, "Send back").click();
  await expect(page.getByText("Sending back failed")).toBeVisible();
  await expect(region(page, "Properties")).toContainText("In review");
  await look(page, "send-back-failed");
  await page.reload();
  await button(page, "Request changes").click();
  await expect(field(page, "What should change?")).toHaveValue(CHANGES);
});

test("an agent's wish to close a session waits behind an open dialog, and Escape denies it", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  await reachTask(page, world);
  const other = await connectHostedAgent(page);
  await other.call("create_task", { project: "WEB", title: "Another" });
  const [, session] = /Your session is (\w{8})/.exec(await other.call("start_task", { task: "WEB-2" }));
  const steps = new EventEmitter();
  const isFilling = once(steps, "filling");
  const run = world.model.script(async (agent) => {
    const close = () => agent.callTool("mcp__handback__close_session", { session });
    await call(agent, "start_task");
    await isFilling;
    expect((await close()).isError).toBe(true);
    expect((await close()).isError).toBeFalsy();
  });
  await start(page);
  await chooseForSession(page, "Move to review");
  await expect(page.getByRole("dialog")).toBeVisible();
  steps.emit("filling");
  await expect(page.locator("nav a", { hasText: "Inbox" }).first()).toHaveText("Inbox1");
  const question = page.getByRole("dialog", { name: "Close the session of WEB-2?" });
  await expect(question).toBeHidden();
  await button(page, "Cancel").click();
  await expect(question).toContainText(session);
  await look(page, "close-request");
  const first = await question.elementHandle();
  await page.keyboard.press("Escape");
  await first.waitForElementState("hidden");
  await expect(question).toBeVisible();
  process.kill(world.system.pid(), "SIGSTOP");
  try {
    await button(page, "Allow").click();
    await expect(question.getByRole("alert")).toContainText("may still carry this out");
  } finally {
    process.kill(world.system.pid(), "SIGCONT");
  }
  await run.finished();
  await expect(question).toBeHidden();
  expect(await other.call("list_sessions", { task: "WEB-2" })).toContain("closed");
  await other.client.close();
});

test("a report shows the places of images that have yet to arrive, and why one never will", async ({
  page,
  startWorld,
}) => {
  const world = await startWorld({ environment: { HANDBACK_QUOTA_IMAGES_MB: "1" } });
  await reachTask(page, world);
  const shot = await page.screenshot({ path: join(world.repository.folder, "shot.png") });
  writeFileSync(join(world.repository.folder, "large.png"), Buffer.concat([shot], 2 * 1024 ** 2));
  // With a file in its folder's place, the server can store no image.
  const store = join(world.system.home, "cloud", "images");
  rmSync(store, { recursive: true, force: true });
  writeFileSync(store, "");
  const images = ["large", "shot"].map((name) => ({
    path: join(world.repository.folder, `${name}.png`),
    caption: `The ${name} one`,
  }));
  world.model.script(async (agent) => {
    await call(agent, "start_task");
    await call(agent, "finish_task", { summary: "It greets.", images });
  });
  await start(page);
  await expect(region(page, "Report")).toContainText(/1 image.*no room.*The large one.*Waiting for.*The shot one/s);
  await look(page, "task-images-awaited");
  rmSync(store);
  await expectLoaded(page, "The shot one");
});
