// A slow or dropped connection: answers that are lost, and answers that come after the user has moved on.
import { expect, type Page, type Request } from "@playwright/test";
import { test } from "./support/fixtures.ts";
import { recordOrders } from "./support/server-actions.ts";
import { addProject, alert, button, field, goTo, region } from "./support/steps.ts";
import { dialog } from "./support/worktree-steps.ts";

/** The first such request reaches the server. `caught` then gives the ways to end it. */
async function holdAnswer(page: Page, matches: (request: Request) => boolean) {
  let hand: (ends: { deliver(): Promise<void>; lose(): Promise<void> }) => void;
  const caught = new Promise<Parameters<typeof hand>[0]>((resolve) => {
    hand = resolve;
  });
  let isSpent = false;
  await page.route("**/w/**", async (route) => {
    if (isSpent || !matches(route.request())) return route.fallback();
    isSpent = true;
    const response = await route.fetch();
    hand({ deliver: () => route.fulfill({ response }), lose: () => route.abort() });
  });
  return { caught };
}

const sends = (text: string) => (request: Request) => request.postData()?.includes(text) === true;

test("a lost answer doubles nothing, and a late one undoes nothing", async ({ page, joinServer, expectedErrors }) => {
  expectedErrors.push(/ERR_FAILED/);
  // It never becomes ready for a prompt.
  const { arrive, repository } = await joinServer({ claudeCode: { claude: { script: "#!/bin/sh\nexec cat\n" } } });
  const orders = recordOrders(page);
  await arrive(page);
  await addProject(page, repository.folder);
  const find = page.getByRole("searchbox", { name: "Find in this project" });

  await test.step("Create task is pressed again, even after a reload", async () => {
    await page.getByRole("link", { name: "New task" }).click();
    await field(page, "Title").fill("Only once");
    const { caught } = await holdAnswer(page, sends("Only once"));
    await button(page, "Create task").click();
    await (await caught).lose();
    await expect(alert(page)).toContainText("try again");
    await page.reload();
    await button(page, "Create task").click();
    await expect(page).toHaveURL(/\/tasks\/WEB-1$/);
    await goTo(page, "Website");
  });

  await test.step("Find is emptied while its search is on the way", async () => {
    const { caught } = await holdAnswer(page, (request) => request.url().includes("query=nothing"));
    await find.fill("nothing");
    const search = await caught;
    const unfiltered = page.waitForResponse(/\/projects\/WEB\?_rsc=/);
    await find.clear();
    await unfiltered;
    await search.deliver();
    await expect(find.locator("..").locator(".lucide-search"), "no search is under way").toBeVisible();
    expect(page.url()).not.toContain("query=");
    await expect(region(page, "To do")).toContainText("Only once");
  });

  await test.step("a start from the Inbox is answered after Back", async () => {
    await goTo(page, "Sessions");
    await goTo(page, "Inbox");
    // As a row's Start again does.
    await page.evaluate("next.router.replace('?dialog=start&task=WEB-1')");
    const { caught } = await holdAnswer(page, sends("Only once"));
    await button(page, "Start Claude Code").click();
    const start = await caught;
    await page.goBack();
    await start.deliver();
    await expect(region(page, "At work")).toContainText("Only once");
    await expect(page).toHaveURL(/\/sessions$/);
  });

  await test.step("a new session is asked for again while its prompt waits", async () => {
    const sent = () => orders.filter(({ action }) => action.type === "new_session").map(({ id }) => id);
    await goTo(page, "Website");
    await button(page, "New session in default").click();
    await field(page, "First prompt").fill("Just one agent");
    let asks = 0;
    await page.route("**/w/**", (route) => {
      if (!sends("Just one agent")(route.request())) return route.fallback();
      asks += 1;
      // The second is lost, and the server refuses the third.
      return asks === 2 ? route.abort() : route.continue(asks === 3 ? { postData: "[{}]" } : {});
    });
    await button(page, "Start Claude Code").click();
    await expect(dialog(page).getByRole("alert")).toContainText("did not answer properly");
    await button(page, "Start Claude Code").click();
    await expect(dialog(page).getByRole("alert")).toContainText("Order is required");
    await button(page, "Start Claude Code").click();
    await expect.poll(() => asks).toBeGreaterThan(3);
    expect(new Set(sent()).size).toBe(1);
  });
});
