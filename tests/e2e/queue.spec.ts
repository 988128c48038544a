// Approving a queue and changing it, with a real relay. Its beginning is an hour away, so no agent starts.
import { expect } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction, recordOrders, unsignedOrder } from "./support/server-actions.ts";
import { addProject, allow, button, confirm, field, goTo, region, workspaceOf } from "./support/steps.ts";

test.use({ timezoneId: "Asia/Kolkata" });

test("a queue holds what its dialog showed, and is approved again, paused and stopped", async ({
  page,
  joinServer,
}) => {
  const { arrive, repository, system, model } = await joinServer({ claudeCode: { trustedFolders: [] } });
  await arrive(page);
  await addProject(page, repository.folder);
  await expect(field(page, "Add a task")).toBeEnabled();
  const [project, workspaceId] = [page.url(), workspaceOf(page)];
  const edit = (task: string, description: string) =>
    callAction(page, "updateTaskAction", workspaceId, { task, description });
  for (const task of [
    { title: "Add the table" },
    { title: "Fill the table", waits_for: ["WEB-1"] },
    { title: "Call the bank", done_by: "human" },
    { title: "Show the table", waits_for: ["WEB-2"] },
  ])
    await callAction(page, "createTaskAction", workspaceId, { project: "WEB", ...task });
  const orders = recordOrders(page);
  const dialog = page.getByRole("dialog");
  const texts = page.getByRole("list", { name: "Tasks in order" }).locator("> li");
  const entry = (title: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: title });
  const time = new Date(Date.now() + 7 * 60 * 60_000).toISOString().slice(0, 16);
  const beginsAt = Date.parse(`${time}+05:30`);

  await test.step("the dialog orders the tasks, says who is left out, and signs only what was shown", async () => {
    await page.getByRole("checkbox", { name: "Select WEB-2" }).click();
    await page.getByRole("checkbox", { name: "Select WEB-3" }).click();
    await page.keyboard.press("q");
    await expect(dialog).toContainText(/1 task left out.*WEB-3/s);
    await dialog.getByRole("checkbox", { name: "With what they wait for" }).click();
    await expect(texts).toContainText(["WEB-1: Add the table", /after WEB-1.*WEB-2: Fill the table/]);
    await expect(dialog).toContainText("Claude Code does not trust the folder yet");
    await dialog.getByLabel("At once").selectOption("2");
    await dialog.getByLabel("Begin").selectOption("later");
    await dialog.getByLabel("Time", { exact: true }).fill("2020-01-01T00:00");
    await expect(button(page, "Queue 2 tasks")).toBeDisabled();
    await dialog.getByLabel("Time", { exact: true }).fill(time);
    await dialog.getByLabel("Good for").selectOption("7 days");
    await page.reload();
    await expect(dialog.getByLabel("Time", { exact: true })).toHaveValue(time);
    await look(page, "queue-dialog");
    await expectAccessible(page, "the Queue dialog");

    await edit("WEB-2", "Slipped in");
    await expect(dialog).toContainText("The tasks changed while this was open");
    await expect(button(page, "Queue 2 tasks")).toBeDisabled();
    await expect(dialog).not.toContainText("Slipped in");
    await button(page, "Show them as they are now").click();
    await expect(dialog).toContainText("Slipped in");
    await button(page, "Queue 2 tasks").click();
    await expect(region(page, "Waiting").getByRole("listitem")).toContainText(["Begins at", "Waits for WEB-1"]);
    expect(orders.at(-1).action).toMatchObject({ atOnce: 2, hours: 168, beginsAt });
  });

  await test.step("an edited task is approved again, and keeps its beginning", async () => {
    await edit("WEB-1", "With an index");
    await expect(region(page, "Needs you")).toContainText("since it was edited");
    await look(page, "queue-edited");
    await expectAccessible(page, "the queue");
    await button(page, "Approve again").click();
    await expect(texts).toContainText(["With an index"]);
    await expect(dialog).not.toContainText("Already queued");
    await button(page, "Queue 1 task").click();
    await expect(dialog).toBeHidden();
    await expect(entry("Add the table")).toContainText("Begins at");
    expect(orders.at(-1).action).toMatchObject({ atOnce: 2, hours: 168, beginsAt });
  });

  await test.step("the list marks queued tasks, and Start when ready queues a blocked one", async () => {
    await goTo(page, "Website");
    await expect(entry("Fill the table")).toContainText("Queued · Waits for WEB-1");
    await expect(region(page, "Selection")).toBeHidden();
    await look(page, "queue-marks");
    await page.goto(`${project}?add=WEB-2,WEB-4&at_once=5`);
    await expect(dialog.getByLabel("At once")).toHaveValue("5");
    await expect(dialog).toContainText(/Already queued: WEB-2\s*This approval replaces/);
    await page.goto(project.replace("projects/WEB", "tasks/WEB-4"));
    await button(page, "Start").click();
    await dialog.getByLabel("Model").fill("opus");
    await look(page, "start-when-ready");
    await button(page, "Start when ready").click();
    await expect(page.getByRole("main")).toContainText(/Queued on.*Waits for WEB-2/s);
    await look(page, "queue-task");
    await edit("WEB-4", "Sorted by name");
    await button(page, "Approve again").click();
    await expect(texts).toContainText([/opus.*Sorted by name/s]);
    await button(page, "Cancel").click();
    await expect(dialog).toBeHidden();
    await edit("WEB-4", "");
    await expect(button(page, "Approve again")).toBeHidden();
  });

  await test.step("an approval from elsewhere waits under ask, and its card shows all of it", async () => {
    await goTo(page, "Queue");
    await entry("Show the table").getByRole("button", { name: "Remove" }).click();
    await expect(region(page, "Left the queue")).toContainText("Show the table");
    await outputOf(system.handback(["config", "set", "remote-start", "ask"]));
    await outputOf(system.handback(["config", "set", "two-factor", "off"]));
    const { computerId, action } = orders.findLast((order) => order.action.type === "queue");
    const answer = await callAction(page, "sendOrderAction", unsignedOrder(computerId, action));
    expect(answer).toMatchObject({ value: { state: expect.stringMatching(/waiting|pending/) } });
    await expect(region(page, "Requests")).toContainText(
      /Queue WEB-4 on.*24 hours.*after WEB-2.*WEB-4: Show the table/s,
    );
    await look(page, "queue-request");
    await allow(page);
    await expect(entry("Show the table")).toContainText("Waits for WEB-2");
  });

  await test.step("pause, resume and stop", async () => {
    await button(page, "Pause").click();
    await expect(entry("Add the table")).toContainText("The queue is paused");
    await button(page, "Resume").click();
    await expect(entry("Add the table")).toContainText("Begins at");
    await confirm(page, "Stop everything");
    await expect(page.getByRole("heading", { name: "3 were removed" })).toBeVisible();
    expect(model.requests).toEqual([]);
  });

  await test.step("a prerequisite that is marked done without passing says what it still holds", async () => {
    await outputOf(system.handback(["queue", "add", "WEB-1", "WEB-2", "--at", "in 2 hours"]));
    await page.goto(project.replace("projects/WEB", "tasks/WEB-1"));
    await callAction(page, "markTaskDoneAction", workspaceId, { task: "WEB-1" });
    await expect(page.getByRole("main")).toContainText("The queue still holds WEB-2");
    await look(page, "queue-held");
    await button(page, "Approve again").click();
    await expect(texts).toContainText([/builds on WEB-1 as it stands.*WEB-2: /]);
  });
});
