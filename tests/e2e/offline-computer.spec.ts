// A computer that is paired by hand, goes offline and comes back.
import { expect, type Page } from "@playwright/test";
import { test, type World } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { addProject, button, field, fillAccount, goTo, reachTask, region, start, writeTask } from "./support/steps.ts";

const args = ["up", "--no-relay"];

/** Runs `work` on the page of a new task, with a relay that it can end and start. */
async function withLaptop(
  page: Page,
  { system, repository }: World,
  work: (relay: { start(): void; end(): Promise<unknown> }) => Promise<void>,
) {
  await page.goto(system.firstRunLink);
  await fillAccount(page);
  await button(page, "Create account").click();
  await page.getByRole("link", { name: "Go to Computers" }).click();
  await button(page, "Add a computer").click();
  const [, ...words] = (await page.getByText(/^handback pair /).innerText()).split(" ");
  await look(page, "add-computer");
  await system.handback([...words, "--name", "Laptop"]);

  let running = system.launchRelay();
  const relay = {
    start() {
      running = system.launchRelay();
    },
    end() {
      running.child.kill();
      return running.finished;
    },
  };
  try {
    await expect(region(page, "Laptop")).toContainText("Online");
    await page.goto(JSON.parse((await system.handback(["open", "--no-browser", "--json"])).stdout).url);
    await addProject(page, repository.folder);
    await writeTask(page, { Title: "Wait for the laptop" });
    await work(relay);
  } finally {
    await system.handback(["stop", "--all"]);
    await relay.end();
  }
}

test("a start waits for an offline computer, and its terminal returns with its relay", async ({ page, startWorld }) => {
  const script = "#!/bin/sh\necho 'Still at work'\nexec cat\n";
  await withLaptop(page, await startWorld({ args, claudeCode: { claude: { script } } }), async (relay) => {
    await relay.end();
    await start(page);
    await expect(page.getByRole("main")).toContainText(/Laptop is offline.*Your start is waiting/s);
    await expect(button(page, "Start")).toBeHidden();
    await look(page, "task-offline");
    await button(page, "Cancel start").click();
    await expect(page.getByRole("main")).toContainText("Start withdrawn");
    await start(page);
    await goTo(page, "Inbox");
    await expect(button(page, "Cancel start")).toBeVisible();
    await look(page, "inbox-start-waiting");
    await region(page, "Failed or stuck").getByRole("link", { name: "Start is waiting" }).click();
    relay.start();
    await expect(region(page, "Terminal")).toContainText("Still at work");

    await relay.end();
    await expect(region(page, "Session")).toContainText("Laptop is offline");
    await expect(region(page, "Session")).toContainText("Starting · computer offline");
    relay.start();
    await expect(region(page, "Terminal")).toContainText("Still at work");

    await relay.end();
    await expect(region(page, "Session")).toContainText("Laptop is offline");
    await button(page, "Stop").click();
    await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(region(page, "Session")).toContainText("stop is waiting");
    await look(page, "stop-waiting");
    relay.start();
    await expect(page.getByRole("main")).toContainText("stopped without handing back");

    const earlier = await region(page, "Session").locator("code").first().innerText();
    await start(page);
    await expect(region(page, "Terminal")).toContainText("Still at work");
    await page.goto(page.url().replace(/tasks\/.*/, `sessions/${earlier}`));
    await expect(page.getByRole("main")).toContainText(/earlier session of WEB-1.*Stopped/s);
    await expect(region(page, "Session").getByRole("button", { name: /review|Close/ })).toHaveText(["Close session"]);
    await look(page, "earlier-session");

    await relay.end();
    await goTo(page, "Website");
    await expect(region(page, "Laptop")).toContainText("Offline");
    await button(page, "New session in default").click();
    await button(page, "Start Claude Code").click();
    await expect(page.getByRole("main")).toContainText("This is waiting for it: Start Claude Code in WEB");
    await look(page, "new-session-waiting");
    await button(page, "Cancel start").click();
    await expect(page.getByText("This is waiting for it")).toBeHidden();
  });
});

test("an answer is pending while its computer is offline, and keeps its text if it is refused", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const setTwoFactor = (value: string) => world.system.handback(["config", "set", "two-factor", value]);
  const run = world.model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    const ask = () => agent.callTool("mcp__handback__ask_user", { task: "WEB-1", question: "Which colour?" });
    await expect.poll(async () => (await ask()).text, { timeout: 0 }).toContain("Green");
  });
  await reachTask(page, world);
  await start(page);
  await field(page, "Your answer").fill("Green");
  await world.system.halt();
  await setTwoFactor("passkey");
  await button(page, "Send answer").click();
  await expect(region(page, "Question")).toContainText(/Green.*pending/s);
  await look(page, "answer-pending");
  await world.system.start();
  await expect(region(page, "Question")).toContainText("Your answer did not arrive");
  await page.reload();
  await expect(field(page, "Your answer")).toHaveValue("Green");
  await look(page, "answer-refused");
  await setTwoFactor("code");
  await button(page, "Send answer").click();
  await run.finished();
  await expect(region(page, "Question")).toBeHidden();
});
