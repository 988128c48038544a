// Bringing a backlog in on a project's page.
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { addProject, button, field, region } from "./support/steps.ts";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const LIST = Array.from({ length: 12 }, (_, index) => `- Mend page ${index + 1}\n  - Page ${index + 1} loads`).join(
  "\n",
);
const ISSUE = "https://github.com/example/shop/issues/7";

test("a pasted list is ready to queue in three presses, and a file is previewed too", async ({ page, joinServer }) => {
  const { arrive, repository } = await joinServer();
  await arrive(page);
  await addProject(page, repository.folder);
  const quickAdd = field(page, "Add a task");
  const dialog = page.getByRole("dialog");
  const previewed = page.getByRole("list", { name: "Tasks to add" }).getByRole("listitem");
  await expect(quickAdd).toBeEnabled();

  await test.step("paste, Enter and Queue", async () => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), `For March\n${LIST}\n- [x] Old`);
    await quickAdd.press("ControlOrMeta+v");
    await expect(previewed).toHaveCount(12);
    await expect(button(page, "Add 12 tasks")).toBeFocused();
    await expectAccessible(page);
    await look(page, "import-preview");
    await page.keyboard.press("Enter");
    await expect(region(page, "Selection")).toContainText("12 selected");
    await look(page, "imported");
    await button(page, "Queue").click();
    const texts = page.getByRole("list", { name: "Tasks in order" }).locator("> li");
    await expect(texts).toHaveCount(12);
    await expect(texts.last()).toContainText(/WEB-12: Mend page 12.*Imported from a pasted list.*1\. Page 12 loads/s);
    await button(page, "Cancel").click();
    await expect(dialog).toBeHidden();
  });

  await test.step("a phone's keyboard inserts a longer list, of which only the new item is added, and undone", async () => {
    await page.setViewportSize(PHONE);
    await button(page, "Stop selecting").click();
    await quickAdd.click();
    await look(page, "add-or-import");
    await page.keyboard.insertText(`${LIST}\n- One more`);
    await expect(dialog).toContainText("Already here, and left unchanged: WEB-1,");
    await button(page, "Add 1 task").click();
    await expect(page.getByRole("link", { name: /One more/ })).toBeVisible();
    await expect(page.getByText("Imported 1 task.")).toBeVisible();
    await button(page, "Undo import").click();
    await expect(page.getByText("Removed 1 imported task.")).toBeVisible();
    await expect(page.getByRole("link", { name: /One more/ })).toBeHidden();
  });

  await test.step("a dropped file says why it cannot be read, and a picked issue links to GitHub", async () => {
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array([0xff, 0xfe, 65, 0])], "old.csv"));
      return transfer;
    });
    await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
    await expect(dialog).toContainText("old.csv is not UTF-8 text");
    const choosing = page.waitForEvent("filechooser");
    await button(page, "Choose another file").click();
    const buffer = Buffer.from(JSON.stringify([{ title: "Crash on save", body: "- [ ] It saves", url: ISSUE }]));
    await (await choosing).setFiles({ name: "issues.json", mimeType: "application/json", buffer });
    await button(page, "Add 1 task").click();
    await expect(region(page, "Selection")).toContainText("1 selected");
    await page.getByRole("link", { name: /Crash on save/ }).press("Enter");
    await expect(page.getByRole("link", { name: "example/shop#7" })).toHaveAttribute("href", ISSUE);
    await look(page, "imported-task");
  });
});
