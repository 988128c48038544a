// Plays the demo in a browser, and saves the README's pictures in docs/images.
import { join } from "node:path";
import { chromium, expect as expectAtOnce, type Page } from "@playwright/test";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import config from "../../playwright.config.ts";
import { button, field, region } from "../e2e/support/steps.ts";
import { outputOf } from "../support/program.ts";
import { startDemo } from "./start-demo.ts";

/** The narrowest at which the report stands beside the diff. */
const DESK = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 720 };

const expect = expectAtOnce.configure({ timeout: 120_000 });

async function save(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(REPOSITORY_ROOT, "docs/images", `${name}.png`), animations: "disabled" });
  console.log(`Saved docs/images/${name}.png`);
}

async function play(page: Page, { link, system }: Awaited<ReturnType<typeof startDemo>>): Promise<void> {
  const start = (task: string) => outputOf(system.handback(["start", task]));
  await page.goto(link);
  await expect(region(page, "First steps")).toBeVisible();
  await button(page, "Dismiss").click();
  const inbox = page.url();

  await start("DEMO-1");
  await start("DEMO-2");
  await expect(region(page, "In review")).toContainText("DEMO-1");
  await start("DEMO-3");
  await field(page, "Your answer").fill("Euros");
  await button(page, "Send answer").click();
  await expect(region(page, "In review")).toContainText("DEMO-3");
  await expect(button(page, "Allow")).toBeEnabled();
  await save(page, "inbox");

  await page.goto(`${inbox}/tasks/DEMO-1`);
  await page.getByRole("group", { name: "Lines of src/balances.js" }).locator(".diff-gutter-insert").nth(3).click();
  await page.getByRole("textbox", { name: /^Comment on line/ }).fill("What if nobody shares the bill?");
  await button(page, "Keep").click();
  await page.evaluate("scrollTo(0, 0)");
  await save(page, "review");

  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: "dark" });
  await region(page, "Changes").evaluate((changes) => scrollTo(0, scrollY + changes.getBoundingClientRect().top - 68));
  await save(page, "phone");
}

const demo = await startDemo({ pace: 0, onProgress: console.log });
try {
  const browser = await chromium.launch(config.use.launchOptions);
  await play(await browser.newPage({ viewport: DESK }), demo).finally(() => browser.close());
} finally {
  await demo.stop();
}
