// Everything that needs the user, dealt with on the first screen; and turning notifications on.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { INBOX_KINDS } from "../../apps/cloud/src/core/inbox/items.ts";
import { askUntilAnswered } from "../support/mcp-client.ts";
import { outputOf } from "../support/program.ts";
import { makePushBrowser } from "../support/push-service.ts";
import { taskWorktree } from "../support/repository.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { connectHostedAgent } from "./support/server-actions.ts";
import { allow, button, field, goTo, reachTask, region, start } from "./support/steps.ts";

test("the Inbox deals with prompts, questions, requests, stuck starts and finished work in place", async ({
  page,
  startWorld,
  expectedErrors,
}) => {
  const world = await startWorld({ claudeCode: { askBeforeEdits: true } });
  const { system, model, repository } = world;
  const results = [];
  model.script(async (agent) => {
    // Each agent stays at work, since one that ended its turn would be in the Inbox as quiet.
    if (!agent.firstMessage.includes("WEB-1")) return void (await agent.nextMessage());
    await agent.callTool("start_task", { task: "WEB-1" });
    results.push(await agent.runCommand("touch 'denied\u202E<b>.txt' && echo done"));
    results.push(await agent.runCommand("touch allowed.txt"));
    const options = ["Formal", "Friendly"].map((label) => ({ label, description: `Sounds ${label.toLowerCase()}` }));
    const questions = [{ question: "Which tone?", header: "Tone", multiSelect: false, options }];
    results.push(await agent.callTool("AskUserQuestion", { questions }));
    await agent.nextMessage();
  });
  await reachTask(page, world);
  await start(page);
  const planner = await connectHostedAgent(page);
  for (const title of ["Choose a font", "Write the changelog", "Fix the footer", "Add a sitemap", "Proofread"]) {
    await planner.call("create_task", { project: "WEB", title, done_when: ["It reads well", "It is linked"] });
  }
  await planner.call("start_task", { task: "WEB-2" });
  const answered = askUntilAnswered((input) => planner.call("ask_user", { task: "WEB-2", ...input }), "Serif or sans?");
  const criteria = [1, 2].map((item) => ({ item: String(item), verdict: "met" }));
  for (const task of ["WEB-3", "WEB-6"]) {
    await planner.call("finish_task", { task, summary: "Listed every change since the last release.", criteria });
  }
  await outputOf(system.handback(["start", "WEB-4"]));
  await outputOf(system.handback(["stop", "WEB-4"]));
  await system.handback(["config", "set", "two-factor", "off"]);
  await system.handback(["config", "set", "remote-start", "ask"]);
  await planner.call("start_session", { task: "WEB-5" });
  const row = (key: string) => page.locator("[data-inbox-row]").filter({ hasText: key });
  const press = (key: string, name: string) => row(key).getByRole("button", { name, exact: true }).click();

  await test.step("most urgent first, counted in every page's title", async () => {
    await expect(page).toHaveTitle("(6) WEB-1 · Handback");
    await goTo(page, "Inbox");
    await expect(page).toHaveTitle("(6) Inbox · Handback");
    await expect(page.locator("[data-inbox-row]")).toContainText([
      "WEB-5",
      "WEB-1",
      "WEB-2",
      "WEB-4",
      "WEB-3",
      "WEB-6",
    ]);
    await expect(region(page, "Permission prompt")).toContainText("touch 'denied‹U+202E›<b>.txt' && echo done");
    await expect(row("WEB-1").getByRole("button", { name: "Allow", exact: true })).toBeEnabled();
    await look(page, "inbox-full");
    await expectAccessible(page, "the Inbox with a request");
  });

  await test.step("by thumb: a request, two prompts and two questions", async () => {
    const desk = page.viewportSize();
    await page.setViewportSize(PHONE);
    await press("WEB-5", "Deny");
    await expect(region(page, "Requests")).toBeHidden();
    await look(page, "inbox-prompt");
    await press("WEB-1", "Deny");
    await expect(row("WEB-1")).not.toContainText("denied");
    await expect(row("WEB-1")).toContainText("touch allowed.txt");
    await allow(row("WEB-1"));
    await page.getByRole("radio", { name: "Friendly" }).click();
    await look(page, "inbox-questions");
    await press("WEB-1", "Send answer");
    await expect.poll(() => results.map(({ isError }) => isError)).toEqual([true, false, false]);
    expect(results[2].text).toContain('"Which tone?"="Friendly"');
    expect(existsSync(join(taskWorktree(repository.folder, "WEB-1"), "allowed.txt"))).toBe(true);
    await field(page, "Your answer").fill("Sans.");
    await press("WEB-2", "Send answer");
    expect(await answered).toContain("Sans.");
    await expect(region(page, "Waiting for you")).toBeHidden();
    await look(page, "inbox-review");
    await page.setViewportSize(desk);
  });

  await test.step("by keyboard: dismiss, bring back, and the focus moves on", async () => {
    await page.keyboard.press("k");
    await expect(row("WEB-4").getByRole("link").first()).toBeFocused();
    await page.keyboard.press("j");
    await expect(row("WEB-3").getByRole("link").first()).toBeFocused();
    await row("WEB-3").getByRole("button", { name: "Mark done" }).press("Enter");
    await expect(row("WEB-6").getByRole("link").first()).toBeFocused();
    await button(page, "Dismiss WEB-4").press("Enter");
    await expect(page).toHaveTitle("(1) Inbox · Handback");
    await page.getByText("1 dismissed").press("Enter");
    await button(page, "Bring back WEB-4").press("Enter");
    await expect(region(page, "Failed or stuck")).toContainText("WEB-4");
  });

  await test.step("changes are requested and a start is tried again without leaving", async () => {
    const requestChanges = row("WEB-6").getByRole("link", { name: "Request changes" });
    await planner.call("update_task", { task: "WEB-6", done_by: "human" });
    await expect(requestChanges).toBeHidden();
    await planner.call("update_task", { task: "WEB-6", done_by: "claude" });
    await requestChanges.click();
    await field(page, "What should change?").fill("Shorter.");
    await button(page, "Save for the next agent").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(region(page, "In review")).toBeHidden();
    await row("WEB-4").getByRole("link", { name: "Start again" }).click();
    await button(page, "Start Claude Code").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(page).toHaveTitle("Inbox · Handback");
    await expect(page.getByRole("main")).not.toContainText("cannot be done");
    await planner.client.close();
  });

  await test.step("notifications are turned on, and the app installs and says when it is offline", async () => {
    // The browser's own push service is out of the test's reach, so only its part is stubbed.
    await page.addInitScript((address) => {
      const subscription = { toJSON: () => address, unsubscribe: async () => true };
      Object.defineProperty(Notification, "permission", { get: () => localStorage.permission ?? "default" });
      Notification.requestPermission = async () => "granted";
      PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? subscription : null);
      PushManager.prototype.subscribe = async () => localStorage.setItem("subscribed", "yes") ?? subscription;
    }, makePushBrowser().address);
    await page.reload();
    await goTo(page, "Settings");
    await page.getByRole("link", { name: "Notifications" }).click();
    await expect(button(page, "Turn on")).toBeEnabled();
    await look(page, "notifications-off");
    // With every kind off, the server posts nothing to the made-up endpoint.
    const kinds = region(page, "Notify me of").getByRole("checkbox");
    for (const kind of await kinds.all()) await kind.click();
    await button(page, "Turn on").click();
    await expect(button(page, "Send a test")).toBeVisible();
    await page.reload();
    await expect(page.getByText("Notifications are on")).toBeVisible();
    await expect(region(page, "Notify me of").getByRole("checkbox", { checked: false })).toHaveCount(
      INBOX_KINDS.length,
    );
    const quiet = region(page, "Quiet hours");
    await quiet.getByRole("checkbox").click();
    await quiet.getByLabel("Until").fill("06:30");
    await button(page, "Save quiet hours").click();
    await expect(button(page, "Save quiet hours")).toBeHidden();
    await page.reload();
    await expect(quiet.getByLabel("Until")).toHaveValue("06:30");
    await look(page, "notifications-on");
    await button(page, "Turn off").click();
    await expect(page.getByText("Notifications are off")).toBeVisible();
    await page.evaluate("localStorage.permission = 'denied'; dispatchEvent(new Event('focus'))");
    await expect(page.getByText("Notifications are blocked for this site")).toBeVisible();

    const { data, errors } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
    expect(errors).toEqual([]);
    for (const { src } of JSON.parse(data).icons) {
      expect((await page.request.get(system.url + src)).headers()["content-type"]).toBe("image/png");
    }
    expectedErrors.push(/WebSocket|status of 503|ERR_CONNECTION/);
    // An open page would hear its computer leave, and refresh just as the server goes.
    const address = page.url();
    await page.goto("about:blank");
    await system.halt();
    await page.goto(address);
    await expect(page.getByRole("heading", { name: "Handback is out of reach" })).toBeVisible();
    await look(page, "offline");
    expect(await page.evaluate("caches.keys()")).toEqual([]);
  });
});
