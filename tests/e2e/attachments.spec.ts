// Files go from a page to the real Claude Code: on a task, on an answer and on Request changes.
import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import { pathsIn } from "../support/attachments.ts";
import { askUntilAnswered } from "../support/mcp-client.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { addProject, alert, button, field, region } from "./support/steps.ts";

/** Fires the event that a browser does for a file from the clipboard, or from the desktop. */
function handOver(target: Locator, how: "paste" | "drop", name: string, content: string) {
  return target.evaluate(
    (element, [type, fileName, text]) => {
      const data = new DataTransfer();
      data.items.add(new File([text], fileName, { type: "text/plain" }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [how, name, content],
  );
}

/** Only a file that the server has is a link. */
const stored = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
const filesIn = (told: string) => pathsIn(told).map((path) => readFileSync(path));

test("picked, pasted and dropped files are shown before they are approved, and reach the agent", async ({
  page,
  joinServer,
}) => {
  const { arrive, model, repository } = await joinServer();
  await arrive(page);
  await addProject(page, repository.folder);
  await page.getByRole("link", { name: "New task" }).click();
  await expect(field(page, "Title")).toBeFocused();
  await field(page, "Title").fill("Mend the layout");
  const shot = await page.screenshot();
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await choosing).setFiles({ name: "Screenshot 1.png", mimeType: "image/png", buffer: shot });
  await handOver(field(page, "Description"), "paste", "empty.log", "");
  await expect(alert(page)).toContainText("empty.log is empty");
  await handOver(field(page, "Description"), "paste", "crash.log", "It crashed");
  await expect(stored(page, "crash.log")).toBeVisible();
  await page.reload();
  await expect(stored(page, "crash.log")).toBeVisible();
  await look(page, "attachments-form");
  await button(page, "Create task").click();

  const attached = region(page, "Attachments");
  await attached.getByRole("button", { name: "Remove crash.log" }).click();
  await expect(stored(attached, "crash.log")).toBeHidden();
  await button(page, "Undo").click();
  await expect(stored(attached, "crash.log")).toBeVisible();
  await handOver(region(page, "Description"), "drop", "notes.txt", "Two columns");
  await expect(stored(attached, "notes.txt")).toBeVisible();
  await look(page, "attachments-task");
  await button(page, "Screenshot 1.png").click();
  await expect(page.getByRole("img", { name: "Screenshot 1.png" })).toHaveJSProperty("naturalWidth", 1440);
  await look(page, "attachments-picture");
  await button(page, "Close").click();

  const task = "WEB-1";
  const ofTask = [shot, Buffer.from("It crashed"), Buffer.from("Two columns")];
  const first = model.script(async (agent) => {
    expect(filesIn((await agent.callTool("start_task", { task })).text)).toEqual(ofTask);
    const answer = await askUntilAnswered(
      async (input) => (await agent.callTool("ask_user", { task, ...input })).text,
      "How wide?",
    );
    expect(filesIn(answer).map(String)).toEqual(["40em"]);
    await agent.callTool("finish_task", { task, summary: "Mended." });
  });
  const dialog = page.getByRole("dialog");
  await button(page, "Start").click();
  await expect(dialog.getByRole("list", { name: "Attached files" })).toContainText(/Screenshot 1.*crash.*notes/);
  await look(page, "attachments-start");
  await button(page, "Start Claude Code").click();
  await field(page, "Your answer").fill("As in the file");
  await handOver(field(page, "Your answer"), "paste", "width.txt", "40em");
  await expect(stored(page, "width.txt")).toBeVisible();
  await look(page, "attachments-answer");
  await button(page, "Send answer").click();
  await first.finished();
  await expect(stored(region(page, "Attached to answers"), "width.txt")).toBeVisible();

  const second = model.script(async (agent) => {
    expect(filesIn((await agent.callTool("start_task", { task })).text)).toEqual([Buffer.from("Teal"), ...ofTask]);
  });
  await button(page, "Request changes").click();
  await field(page, "What should change?").fill("The colour");
  await handOver(field(page, "What should change?"), "drop", "colour.txt", "Teal");
  await expect(stored(dialog, "colour.txt")).toBeVisible();
  await look(page, "attachments-reply");
  await button(page, "Send back").click();
  await second.finished();
});
