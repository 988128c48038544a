// The first-run guide on a shared server, then ten agents on three computers at a glance.
import { DEFAULT_TRUST } from "@handback/protocol/trust/settings";
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { launchOnWire, pairWithCode } from "../support/wire.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { connectHostedAgent } from "./support/server-actions.ts";
import { button, fillAccount, goTo, OWNER, region } from "./support/steps.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const PLAN = ["Read the code", "Write the change", "Run the tests", "Commit"];

test.use({ timezoneId: "Asia/Tokyo" });

test("a new user is guided to a first report, and sees many agents and their usage at a glance", async ({
  page,
  startWorld,
}) => {
  const { system } = await startWorld({ args: ["up", "--no-relay"] });
  expect(system.output()).not.toContain("next.config");
  await page.goto(system.firstRunLink);
  await fillAccount(page);
  await button(page, "Create account").click();
  const due = region(page, "First steps").locator("[aria-current=step]");

  let age = 0;
  const server = { url: system.url, services: { now: () => new Date(Date.now() - age) } };
  async function addComputer(name: string) {
    const code = await outputOf(system.cloud(["admin", "pair-code", OWNER.email]));
    const link = await (await pairWithCode(server, code, name)).connect();
    const basics = {
      platform: "linux",
      version: "0.1.0",
      program: "handback",
      trust: DEFAULT_TRUST,
      maxSessions: 5,
      defaultAgent: "claude",
    };
    const lists = {
      agents: [{ name: "claude", mcpServers: [] }],
      folders: [],
      linkedBrowsers: [],
      authenticators: [],
      passkeys: [],
    };
    const describe = (more = {}) => link.send({ type: "describe", description: { ...basics, ...lists, ...more } });
    return { ...link, describe };
  }

  await expect(due).toContainText("Connect a computer");
  await look(page, "guide-new");
  const desk = await addComputer("desk");
  const planner = await connectHostedAgent(page);

  await test.step("the guide follows each step as it happens", async () => {
    desk.describe({ agents: [] });
    await expect(due).toContainText("npm install -g");
    desk.describe();
    await expect(due).toContainText("Add your first project");
    await planner.call("create_project", { name: "Website", key: "WEB" });
    await expect(due).toContainText("Give Website a folder");
    const { value } = await desk.call("ensure_project", { key: "WEB", name: "Website" });
    desk.describe({ folders: [{ projectId: value.project.id, folder: "/work/website" }] });
    await expect(due).toContainText("Write your first task");
    await look(page, "guide-example");
    await button(page, "Use this example").click();
    await expect(due).toContainText("Press Start on WEB-1");
    const { run, queued } = await launchOnWire(desk, "WEB-1");
    await desk.tell({ type: "activity", ...run, activity: "waiting_trust" });
    await expect(due).toContainText("asks whether to trust it");
    await look(page, "guide-trust");
    await desk.tell({ type: "activity", ...run, activity: "working" });
    await desk.tell(queued("start_task", {}));
    await desk.tell(queued("finish_task", { summary: "Explained.", criteria: [{ item: "1", verdict: "met" }] }));
    await expect(due.getByRole("link")).toHaveText("Read the report");
    await button(page, "Dismiss").click();
    await expect(region(page, "First steps")).toBeHidden();
  });

  const computers = [desk, await addComputer("laptop"), await addComputer("build-server")];
  await planner.call("create_project", { name: "Billing", key: "PAY" });
  await goTo(page, "Sessions");
  for (let index = 0; index < 10; index += 1) {
    const computer = computers[index % 3];
    const project = index < 6 ? "WEB" : "PAY";
    const [task] = /\w+-\d+/.exec(await planner.call("create_task", { project, title: `Tidy up part ${index}` }));
    const { run, queued } = await launchOnWire(computer, task);
    const plan = PLAN.map((step, place) => ({ step, done: place < index % 4 }));
    await computer.tell(queued("start_task", {}));
    await computer.tell(queued("report_progress", { plan }));
    await computer.tell({ type: "activity", ...run, activity: index === 4 ? "waiting_permission" : "working" });
    age = index * 2 * DAY;
    const usage = { inputTokens: 1000 * (index + 1), cachedTokens: 40_000, outputTokens: 0 };
    await computer.tell({ type: "usage", ...run, usage: { ...usage, workingMilliseconds: (index + 1) * MINUTE } });
    age = 0;
  }

  await test.step("sessions are live, say when their computer is offline, and are filtered by the address", async () => {
    computers[1].describe();
    computers[2].socket.close();
    const rows = region(page, "At work").getByRole("listitem");
    await expect(rows).toHaveCount(10);
    await expect(rows.first()).toContainText(/part 9.*Write the change.*Working.*1 of 4.*on desk.*50K tokens.*10 min/);
    await expect(rows.filter({ hasText: "Computer offline" })).toHaveCount(3);
    await look(page, "sessions-ten");
    await page.getByLabel("Project", { exact: true }).selectOption("Billing");
    await page.getByLabel("Computer", { exact: true }).selectOption("desk");
    await expect(page).toHaveURL(/project=PAY&computer=/);
    await page.reload();
    await expect(rows).toHaveText([/part 9/, /part 6/]);
  });

  await test.step("each computer shows its open sessions against its limit", async () => {
    await goTo(page, "Computers");
    await expect(region(page, "desk")).toContainText(/5 of 5 sessions open.*No more can start/);
    await expect(region(page, "laptop")).toContainText(/3 of 5 sessions open.*Waiting for a permission/);
    await look(page, "computers-three");
  });

  await test.step("usage is charted by the viewer's days, for the keyboard too", async () => {
    await goTo(page, "Sessions");
    await page.getByRole("link", { name: "Usage" }).click();
    await expect(page.getByRole("main")).toContainText("Asia/Tokyo time");
    await expect(region(page, "Tokens")).toContainText("455K");
    await expect(region(page, "By project").getByRole("row")).toHaveText([/Project/, /Website.*261K/, /Billing.*194K/]);
    await look(page, "usage");
    await page.getByLabel("Period").selectOption("Last 7 days");
    await page.getByText("Each day in figures").click();
    await expect(page.getByRole("table", { name: "Usage by day" }).getByRole("row")).toHaveCount(8);
    const days = page.getByRole("slider", { name: "Tokens by day" });
    await days.press("ArrowLeft");
    const yesterday = new Date(Date.now() - DAY).toLocaleDateString("en", {
      timeZone: "Asia/Tokyo",
      dateStyle: "medium",
    });
    await expect(days).toHaveAttribute("aria-valuetext", new RegExp(`^${yesterday.split(",")[0]}: `));
    await look(page, "usage-week");
  });

  await test.step("a task's page adds up its sessions", async () => {
    const usage = { inputTokens: 700, cachedTokens: 0, outputTokens: 0, workingMilliseconds: MINUTE };
    for (const _round of [1, 2]) {
      const { run } = await launchOnWire(desk, "WEB-1");
      await desk.tell({ type: "usage", ...run, usage });
      await desk.tell({ type: "ended", ...run, how: "stopped" });
    }
    await page.goto(page.url().replace(/sessions.*/, "tasks/WEB-1"));
    await expect(region(page, "Usage")).toContainText(/2 sessions.*1\.4K.*2 min/);
  });
  for (const { socket } of computers) socket.close();
});
