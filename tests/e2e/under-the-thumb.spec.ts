// On a phone, adding and saving take neither a reach to the top nor a scroll to the end.
import { expect } from "@playwright/test";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { button, field, goTo } from "./support/steps.ts";

test.use({ viewport: PHONE, hasTouch: true });

test("projects and tasks are added and saved from the bottom of the screen", async ({ page, joinServer }) => {
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  async function tapLow(target, picture: string) {
    await expect(target).toBeEnabled();
    await look(page, picture);
    await expect(target).toBeInViewport({ ratio: 1 });
    expect((await target.boundingBox()).y).toBeGreaterThan(0.8 * PHONE.height);
    await target.tap();
  }
  await (await joinServer()).arrive(page);
  await page.goto(`${page.url()}/new-project`);
  await field(page, "Name").fill("Website");
  await tapLow(button(page, "Add project"), "thumb-new-project");

  await tapLow(field(page, "Add a task"), "thumb-empty-project");
  await page.keyboard.type("Greet visitors\n");
  await expect(link("Added WEB-1")).toBeVisible();
  await link("Board").tap();
  await expect(link("Board")).toHaveAttribute("aria-current", "page");
  await tapLow(link("New task"), "thumb-board");
  await field(page, "Title").fill("Say goodbye");
  await tapLow(button(page, "Create task"), "thumb-new-task");

  await expect(page.getByRole("heading", { name: "Say goodbye" })).toBeVisible();
  await link("Edit").tap();
  await field(page, "Waits for").fill("WEB-1");
  await field(page, "Waits for").tap();
  await tapLow(button(page, "Save task"), "thumb-edit-task");
  await expect(page.getByText("Not met")).toBeVisible();

  await goTo(page, "Projects");
  await page.getByRole("main").getByRole("link", { name: "Website" }).tap();
  await link("Edit project").tap();
  await field(page, "Name").fill("Shop");
  await tapLow(button(page, "Save project"), "thumb-edit-project");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Shop");
  await goTo(page, "Projects");
  await tapLow(link("Add a project"), "thumb-projects");
  await expect(button(page, "Add project")).toBeVisible();
});
