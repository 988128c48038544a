// A page renders again for what it shows, for nothing else, and only while it is seen.
import { expect, type Page } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { launchOnWire, pairWithCode } from "../support/wire.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction, connectHostedAgent } from "./support/server-actions.ts";
import { goTo, OWNER, region, workspaceOf } from "./support/steps.ts";

const inboxLink = (page: Page) => page.getByRole("navigation").getByRole("link", { name: "Inbox" });
const title = (page: Page, name: string) => page.getByRole("heading", { name, exact: true });

/** Opens WEB-2, which waits for WEB-1, and records the requests that the page makes once it has caught up. */
async function setUp(page: Page, { arrive, system }) {
  await arrive(page);
  const code = await outputOf(system.cloud(["admin", "pair-code", OWNER.email]));
  const link = await (
    await pairWithCode({ url: system.url, services: { now: () => new Date() } }, code, "spare")
  ).connect();
  const planner = await connectHostedAgent(page);
  const home = workspaceOf(page);
  const { value: other } = await callAction(page, "createWorkspaceAction", { name: "Other" });
  await page.goto(`${system.url}/w/${other}`);
  const elsewhere = await connectHostedAgent(page);
  await planner.call("create_project", { name: "Website", key: "WEB" });
  await planner.call("create_project", { name: "Billing", key: "PAY" });
  await planner.call("create_task", { project: "WEB", title: "Prepare" });
  await planner.call("create_task", { project: "WEB", title: "Build", waits_for: ["WEB-1"] });
  await planner.call("create_task", { project: "PAY", title: "Charge" });
  // A page renders once more when its socket has connected.
  const caughtUp = page.waitForResponse(/WEB-2\?_rsc=/);
  await page.goto(`${system.url}/w/${home}/tasks/WEB-2`);
  await caughtUp;
  await page.waitForLoadState("networkidle");
  const requests: string[] = [];
  page.on("request", (request) => request.url().includes("/w/") && requests.push(request.url()));
  return { link, planner, elsewhere, requests };
}

test("a task's page makes no request while other projects change, and still follows its own", async ({
  page,
  joinServer,
}) => {
  const { link, planner, elsewhere, requests } = await setUp(page, await joinServer());
  await elsewhere.call("create_project", { name: "Far", key: "FAR" });
  await elsewhere.call("create_task", { project: "FAR", title: "Far away" });
  await planner.call("create_task", { project: "PAY", title: "Refund" });
  await planner.call("update_task", { task: "PAY-2", title: "Refund in full" });
  const asked = planner.attempt("start_session", { task: "PAY-1", computer: "spare" });
  const { order } = await link.nextCommand();
  const { run, queued } = await launchOnWire(link, "PAY-1", order.id);
  await link.tell({ type: "outcome", commandId: order.id, outcome: { state: "done" } });
  await asked;
  await link.tell(queued("start_task", {}));
  await link.tell({ type: "activity", ...run, activity: "working" });
  await link.call("show_prompts", { prompts: [{ id: order.id, sessionId: run.sessionId, tool: "Bash", input: "{}" }] });
  await link.tell(queued("report_progress", { message: "Halfway" }));
  await link.tell(queued("finish_task", { summary: "Charged." }));
  await expect(inboxLink(page)).toHaveText("Inbox1");
  await expect(page).toHaveTitle(/^\(1\) /);
  await planner.call("update_task", { task: "PAY-1", status: "canceled" });
  await expect(inboxLink(page)).toHaveText("Inbox");
  expect(requests).toEqual([]);

  await planner.call("update_task", { task: "WEB-2", title: "Build it" });
  await expect(title(page, "Build it")).toBeVisible();
  await planner.call("update_task", { task: "WEB-1", title: "Prepare the ground" });
  await expect(page.getByRole("main")).toContainText("Prepare the ground");
  await planner.call("create_task", { project: "WEB", title: "Ship", waits_for: ["WEB-2"] });
  await expect(region(page, "Blocks")).toContainText("Ship");
});

test("a hidden tab waits, and catches up once when it is seen", async ({ page, joinServer }) => {
  const { planner, requests } = await setUp(page, await joinServer());
  // Playwright keeps every page visible.
  const setVisibility = (value: string) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setVisibility("hidden");
  await planner.call("update_task", { task: "WEB-2", title: "Build it" });
  await planner.call("start_task", { task: "WEB-1" });
  await planner.call("finish_task", { task: "WEB-1", summary: "Prepared." });
  await expect(page).toHaveTitle(/^\(1\) /);
  expect(requests).toEqual([]);
  await setVisibility("visible");
  await expect(title(page, "Build it")).toBeVisible();
  await expect.poll(() => requests).toHaveLength(1);
});

test("going Back shows what changed while the page was away", async ({ page, joinServer }) => {
  const { planner } = await setUp(page, await joinServer());
  await goTo(page, "Billing");
  await page.waitForLoadState("networkidle");
  await planner.call("update_task", { task: "WEB-2", title: "Build it" });
  await page.goBack();
  await expect(title(page, "Build it")).toBeVisible();
});

test("a task that is canceled elsewhere says so, and can be reopened", async ({ page, joinServer }) => {
  const { planner } = await setUp(page, await joinServer());
  await planner.call("update_task", { task: "WEB-2", status: "canceled" });
  await expect(page.getByText("This task is canceled")).toBeVisible();
  await look(page, "task-canceled");
  await page.getByRole("button", { name: "Reopen" }).click();
  await expect(page.getByText("This task is canceled")).toBeHidden();
  await expect(page.getByRole("button", { name: "Start", exact: true })).toBeVisible();
});
