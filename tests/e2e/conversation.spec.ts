// Reading and steering the real Codex from a phone whose browser is not linked.
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { enrol } from "./support/authenticator.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { callAction } from "./support/server-actions.ts";
import { allow, button, field, reachTask, region, signInWith, workspaceOf } from "./support/steps.ts";
import { goAhead, screenOf } from "./support/worktree-steps.ts";

const STEPS = 50;
const PLAN = `The greeting is in \`greeting.txt\`, and I have made it **friendlier**. Two things are left:

1. The tests expect the old words.
2. The footer repeats them, as <b>Hello</b>.

Shall I go through the rest of the site?`;
const PATCH = "*** Begin Patch\n*** Update File: greeting.txt\n@@\n-Hello\n+Hello, world.\n*** End Patch";

test("a phone reads a long session, corrects it with a screenshot while it works, and allows a prompt", async ({
  page: desk,
  joinServer,
  openBrowser,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const world = await joinServer({ agents: ["codex"], permissionPrompts: true });
  let goOn: () => void;
  const corrected = new Promise<void>((resolve) => {
    goOn = resolve;
  });
  let correction = "";
  const runs = world.model.script(async (agent) => {
    const run = (cmd: string) => agent.callTool("exec_command", { cmd, login: false });
    await agent.callTool("start_task", { task: "WEB-1" });
    await run(`apply_patch <<'END'\n${PATCH}\nEND`);
    await run("cat missing.txt");
    await agent.say(PLAN);
    expect(await agent.nextMessage()).toBe("Yes, all of it.");
    for (let step = 1; step <= STEPS; step++) await run(`seq -f 'page ${step}, line %g' 200`);
    await corrected;
    correction = await agent.nextMessage();
    expect((await agent.runCommand("echo allowed-$((1 + 1))")).text).toContain("allowed-2");
    expect(await agent.nextMessage()).toBe("Only on this page.");
    await agent.say("I see it. The button will be **green**.");
  });
  await reachTask(desk, world);
  const address = desk.url();
  const screenshot = { name: "button.png", mimeType: "image/png", buffer: await button(desk, "Start").screenshot() };
  await callAction(desk, "updateTaskAction", workspaceOf(desk), { task: "WEB-1", done_by: "codex" });
  await desk.reload();
  await button(desk, "Start").click();
  await goAhead(desk, "Start Codex");
  await expect(screenOf(desk)).toContainText("Shall I go through", { timeout: 90_000 });
  await field(desk, "Message").fill("Yes, all of it.");
  await field(desk, "Message").press("Enter");
  await expect(field(desk, "Message")).toHaveValue("");
  const authenticator = await enrol(desk);
  await expect(region(desk, "Two-factor")).toContainText(": accepted");
  const lastCall = `page ${STEPS}, line 200`;
  const hasRunAll = () =>
    [...world.model.requests.at(-1).toolResults.values()].some(({ text }) => text.includes(lastCall));
  await expect.poll(hasRunAll, { timeout: 120_000 }).toBe(true);

  const phone = await openBrowser();
  await phone.setViewportSize(PHONE);
  await signInWith(phone, address, { totp: await authenticator.next() });
  const conversation = region(phone, "Conversation");
  const line = (name: string | RegExp) => conversation.getByRole("button", { name });
  const unread = phone.getByRole("list", { name: "Messages that wait" });

  await test.step("it opens at the end, and goes back to the first step", async () => {
    await expect(line(`page ${STEPS},`)).toBeVisible();
    await expect(conversation).toContainText("Codex is working");
    await expect(field(phone, "Message")).toBeInViewport({ ratio: 1 });
    await expect(line("page 40,")).toBeHidden();
    await expect(async () => {
      await conversation.locator("[data-transcript]").evaluate((frame) => frame.scrollTo({ top: 0 }));
      await expect(conversation).toContainText("The conversation begins here", { timeout: 1000 });
    }).toPass();
    await expect(conversation.locator("strong")).toHaveText("friendlier");
    await expect(conversation).toContainText("<b>Hello</b>");
    await line(/^Edit greeting\.txt/).click();
    await expect(conversation.locator(".diff-code-insert")).toHaveText("Hello, world.");
    await line(/cat missing\.txt.* Failed/).click();
    await expect(conversation.getByRole("group", { name: "Result" })).toContainText("No such file");
    await button(phone, "Full screen").click();
    await look(phone, "conversation-start");
    await expectAccessible(phone, "a conversation");
    await phone.setViewportSize(PHONE);
    await button(phone, "Leave full screen").click();
    await line(`Ran ${STEPS} commands`).click();
    await expect(line(/page \d+,/)).toHaveCount(STEPS);
    await line(`Ran ${STEPS} commands`).click();
  });

  await test.step("a correction is read while it works", async () => {
    await field(phone, "Message").fill("Make this button green.");
    async function attach() {
      const picking = phone.waitForEvent("filechooser");
      await region(phone, "Session").getByRole("button", { name: "Attach files" }).click();
      await (await picking).setFiles(screenshot);
    }
    await attach();
    await expect(button(phone, "Remove button.png")).toBeVisible();
    await phone.reload();
    await expect(phone.getByText("attach button.png again")).toBeVisible();
    await look(phone, "conversation-reloaded");
    await attach();
    await expect(phone.getByText("attach button.png again")).toBeHidden();
    await look(phone, "conversation-writing");
    await button(phone, "Send").click();
    await expect(conversation).toContainText(/Make this button green\.\s*button\.png\s*Read /);
    await expect(field(phone, "Message")).toHaveValue("");
    // Codex drops the request that the script holds, and makes another with the message.
    await expect.poll(() => world.model.requests.at(-1).userMessages.join()).toContain("button.png");
  });

  await test.step("a message waits behind a prompt, which is allowed in place", async () => {
    goOn();
    const prompt = conversation.getByRole("region", { name: "Permission prompt" });
    await expect(prompt).toContainText("echo allowed-");
    await field(phone, "Message").fill("Only on this page.");
    await button(phone, "Send").click();
    await expect(unread).toContainText("Only on this page.");
    await look(phone, "conversation-prompt");
    await allow(prompt);
    await expect(prompt).toBeHidden();
    await runs.finished();
    expect(correction).toContain("Make this button green.");
    expect(readFileSync(/- (.+button\.png)/.exec(correction)[1])).toEqual(screenshot.buffer);
    await expect(conversation).toContainText(/Only on this page\.\s*Read .*The button will be green/s);
    await expect(unread).toBeHidden();
    await look(phone, "conversation");
  });

  await test.step("its terminal fits the phone and scrolls back, with no typing", async () => {
    await button(phone, "Terminal").click();
    await expect(screenOf(phone)).toContainText("The button will be green");
    const overflow = () =>
      region(phone, "Terminal").evaluate((box) => box.querySelector(".xterm-screen").clientWidth - box.clientWidth);
    await expect.poll(overflow).toBeLessThan(0);
    await screenOf(phone).hover({ force: true });
    await expect(async () => {
      await phone.mouse.wheel(0, -2000);
      await expect(screenOf(phone)).toContainText("Work on Handback task", { timeout: 300 });
    }).toPass({ intervals: [10] });
    await expect(region(phone, "Terminal")).toContainText("Watching");
    await expect.poll(() => screenOf(phone).evaluate((rows) => getComputedStyle(rows).fontFamily)).toContain("Symbols");
    await look(phone, "conversation-terminal");
  });

  await test.step("it is still there after the agent has ended", async () => {
    await button(phone, "Stop").click();
    await goAhead(phone, "Stop");
    await button(phone, "Show the conversation").click();
    await expect(conversation).toContainText("The button will be green");
    await expect(field(phone, "Message")).toBeHidden();
  });
});
