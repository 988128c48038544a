// What a browser that is not linked cannot see or do. Who may call each action, page, route and message is in tests/access.

import { expect, type Page } from "@playwright/test";
import { test, type World } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { askForTerminal, callAction, recordOrders, unsignedOrder } from "./support/server-actions.ts";
import { button, field, goTo, reachTask, region, signIn, start } from "./support/steps.ts";
import { chooseForSession, goAhead } from "./support/worktree-steps.ts";

const TITLE = "The owner's secret plan";
/** Stands in for a CLI that stays at work, since these tests need only a terminal. */
const claudeCode = { claude: { script: "#!/bin/sh\necho 'Secret output'\nexec cat\n" } };

async function startOwnersTask(page: Page, world: World) {
  const orders = recordOrders(page);
  const viewed = new Promise<string>((resolve) =>
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => {
        if (String(payload).includes("view_terminal"))
          resolve(JSON.parse(JSON.parse(String(payload)).order).action.sessionId);
      }),
    ),
  );
  await reachTask(page, world, TITLE);
  await start(page);
  await expect(region(page, "Terminal")).toContainText("Secret output");
  const { computerId, action } = orders.at(-1);
  return { computerId, action, sessionId: await viewed };
}

test("a browser can neither view nor start until `handback open` has linked it", async ({
  page,
  joinServer,
  openBrowser,
}) => {
  const world = await joinServer({ claudeCode });
  const { computerId, action, sessionId } = await startOwnersTask(page, world);
  const other = await openBrowser();
  await other.goto(page.url());
  await signIn(other);
  await expect(region(other, "Session")).toContainText("This browser is not linked");
  await expect(region(other, "Terminal")).toBeHidden();
  expect(await askForTerminal(other, computerId, sessionId)).toMatchObject({ refusal: { code: "refused" } });

  await chooseForSession(other, "Close session");
  await goAhead(other, "Close session");
  await button(other, "Start again").click();
  await expect(other.getByRole("dialog")).toContainText(/This browser is not linked.* open/s);
  await expect(button(other, "Start Claude Code")).toBeDisabled();
  await look(other, "start-unlinked");
  // The page only advises. It is the computer that refuses.
  const answer = await callAction(other, "sendOrderAction", unsignedOrder(computerId, action));
  expect(answer.value).toMatchObject({ state: "refused", sessionId: null });
  await expect(page.getByText("Start refused")).toBeVisible();

  await button(other, "Cancel").click();
  await goTo(other, "Settings");
  await button(other, "Sign out").click();
  await expect(field(other, "Email")).toBeEnabled();
  const offer = JSON.parse((await world.system.handback(["open", "--no-browser", "--json"])).stdout).url;
  await other.goto(offer);
  await expect(other).toHaveURL(`${world.system.url}/signin?next=%2Flink`);
  await signIn(other);
  await other.getByRole("link", { name: TITLE }).click();
  await start(other);
  await expect(region(other, "Terminal")).toContainText("Secret output");

  await page.goto(offer);
  await expect(page.getByText("That link has expired or was used")).toBeVisible();
  await expect(page).toHaveURL(`${world.system.url}/link`);
  await look(page, "link-used");
});

test("a browser that has lost its key says so, and linking it again leaves the computer one key", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer({ claudeCode });
  const handback = async (...words: string[]) => JSON.parse((await world.system.handback([...words, "--json"])).stdout);
  const browsers = async () => (await handback("keys")).filter(({ kind }) => kind === "browser").map(({ id }) => id);
  await startOwnersTask(page, world);
  const [lost] = await browsers();

  await page.evaluate(`new Promise((resolve) => {
    indexedDB.open("keyval-store").onsuccess = ({ target }) => {
      const transaction = target.result.transaction("keyval", "readwrite");
      transaction.objectStore("keyval").clear();
      transaction.oncomplete = resolve;
    };
  })`);
  await page.reload();
  await expect(region(page, "Session")).toContainText(/This browser is no longer linked.*Safari.* open/s);
  await look(page, "link-lost");

  await page.addInitScript("navigator.storage.persist = async () => { sessionStorage.askedToPersist = 'yes'; }");
  await page.goto((await handback("open", "--no-browser")).url);
  await expect(page).toHaveURL(/\/w\//);
  expect(await page.evaluate("sessionStorage.askedToPersist")).toBe("yes");
  expect(await browsers()).toEqual([expect.not.stringContaining(lost)]);
});
