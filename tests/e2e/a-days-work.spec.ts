// A day's work with the real Claude Code, from a browser that is not linked: at a desk by keyboard alone, and on a phone.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { Work } from "../demo/work.ts";
import type { Script } from "../support/model/scripted-model.ts";
import { outputOf } from "../support/program.ts";
import { enrol } from "./support/authenticator.ts";
import { test, type World } from "./support/fixtures.ts";
import { byKeyboard, byTouch, type Hands } from "./support/hands.ts";
import { DESK, look, PHONE } from "./support/look.ts";
import { button, field, region, signInWith } from "./support/steps.ts";

const COMMAND = `node -e "fs.writeFileSync('farewell.txt', 'Goodbye')"`;
const claudeCode = { allow: ["Bash(pwd)"] };

/** What it writes comes from the user's answer and comment, so the merged file shows that both arrived. */
const script: Script = async (agent) => {
  const [task] = /WEB-\d/.exec(agent.firstMessage);
  const work = new Work(agent, task, 0);
  const comment = /greeting\.txt, line 1:\nMake it: (.*)/.exec(await work.call("start_task"))?.[1];
  if (task === "WEB-2") expect(await work.run(COMMAND)).toBe(true);
  else await work.write("greeting.txt", `${comment ?? (await work.ask("Which greeting?"))}\n`);
  await work.call("finish_task", { summary: comment ? "Changed as you asked." : "It is written." });
};

async function walk(page: Page, hands: Hands, linked: Page, { arrive, system, model, repository }: World) {
  const setTwoFactor = (value: string) => outputOf(system.handback(["config", "set", "two-factor", value]));
  const runs = model.script(script);
  await arrive(linked);
  const home = linked.url();
  await outputOf(system.handback(["project", "add", repository.folder, "--key", "WEB", "--name", "Website"]));
  const authenticator = await enrol(linked);
  await expect(region(linked, "Two-factor")).toContainText(": accepted");
  await linked.close();
  // A code counts for five minutes, so the computer wants none until the review.
  await setTwoFactor("off");
  await signInWith(page, `${home}/projects/WEB`, { recovery: authenticator.recoveryCodes[0] });

  const dialog = page.getByRole("dialog");
  const changes = region(page, "Changes");
  const inDialog = (name: string) => dialog.getByRole("button", { name, exact: true });
  const planned = (key: string) => page.locator(`[data-task="${key}"]`);
  const inInbox = (key: string) =>
    page.locator("[data-inbox-row]").filter({ has: page.getByText(key, { exact: true }) });
  const backToPlan = () => hands.press(page.locator("main > header").getByRole("link", { name: "Website" }));
  const see = (name: string) => look(page, `day-${page.viewportSize().width}-${name}`);

  await test.step("three tasks are planned, and the third waits for the others", async () => {
    await expect(field(page, "Add a task")).toBeEnabled();
    await hands.enterPage();
    await hands.write(field(page, "Add a task"), "Greet visitors\nSay goodbye\nRelease\n");
    await hands.press(planned("WEB-3").getByRole("link"));
    for (const title of ["Greet visitors", "Say goodbye"]) {
      await hands.press(button(page, "Wait for a task"));
      await hands.write(dialog.getByRole("combobox"), title);
      await hands.choose(page.getByRole("option", { name: title }));
      await expect(dialog).toBeHidden();
    }
    await backToPlan();
    await expect(planned("WEB-3")).toContainText("Waits for WEB-1, WEB-2");
  });

  await test.step("two are started", async () => {
    for (const key of ["WEB-1", "WEB-2"]) {
      await hands.press(planned(key).getByRole("link"));
      await hands.press(button(page, "Start"));
      await hands.press(inDialog("Start Claude Code"));
      await expect(dialog).toBeHidden();
      await expect(region(page, "Session")).toBeVisible();
      await backToPlan();
    }
  });

  await test.step("a permission prompt and a question are answered in the Inbox", async () => {
    await hands.goHome();
    await expect(inInbox("WEB-1")).toContainText("Which greeting?");
    await expect(inInbox("WEB-2")).toContainText(COMMAND);
    await hands.press(button(page, "Allow"));
    await expect(region(page, "In review")).toContainText("WEB-2");
    await hands.write(field(page, "Your answer"), "Good morning");
    await hands.press(button(page, "Send answer"));
    await runs.finished(2);
  });

  await test.step("a line gets a comment", async () => {
    await hands.press(inInbox("WEB-1").getByRole("link", { name: "Review", exact: true }));
    await expect(changes).toContainText("Good morning");
    await hands.pointAtLine(page.getByRole("group", { name: "Lines of greeting.txt" }));
    await hands.write(field(page, "Comment on line 1"), "Make it: Good morning, all");
    await hands.press(button(page, "Keep"));
    await expect(changes).toContainText("Request changes sends your 1 comment");
  });

  await test.step("changes are requested with a code, which also opens the diff", async () => {
    await setTwoFactor("code");
    await page.reload();
    await expect(changes).toContainText(/The diff needs a code.*At the hand-back: 1 file/s);
    await see("needs-a-code");
    await hands.enterPage();
    await hands.press(button(page, "Request changes"));
    await expect(dialog).toContainText(/Make it: Good morning, all.*You will be asked for a code/s);
    await hands.press(inDialog("Send back"));
    await hands.write(field(page, "Code"), await authenticator.next());
    await see("code");
    await hands.press(inDialog("Continue"));
    await expect(region(page, "Report")).toContainText("Changed as you asked.");
    await expect(changes.locator(".diff-code-insert")).toHaveText("Good morning, all");
  });

  await test.step("the work is merged and marked done, which frees the third task", async () => {
    await hands.press(button(page, "Merge"));
    await hands.press(inDialog("Merge"));
    await hands.press(inDialog("Mark done"));
    await expect(dialog).toBeHidden();
    await expect(region(page, "Properties")).toContainText("Done");
    expect(readFileSync(join(repository.folder, "greeting.txt"), "utf8")).toBe("Good morning, all\n");
    await hands.goHome();
    await expect(inInbox("WEB-2")).toContainText("Not merged");
    await hands.press(inInbox("WEB-2").getByRole("button", { name: "Mark done" }));
    await hands.press(inDialog("Mark done anyway"));
    await hands.press(page.getByRole("link", { name: "Choose the next task" }));
    await expect(region(page, "Done").getByRole("listitem")).toHaveCount(2);
    await expect(planned("WEB-3")).toHaveText("WEB-3 Release");
  });
}

// A password that is right, but still wants its code, is answered with this status.
test.beforeEach(({ expectedErrors }) => void expectedErrors.push(/status of 401.*auth\/callback\/credentials/));

test.describe("at a desk", () => {
  test.use({ viewport: DESK });
  test("a day's work is done by keyboard alone", async ({ page, openBrowser, joinServer }) => {
    await walk(page, byKeyboard(page), await openBrowser(), await joinServer({ claudeCode }));
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });
  test("a day's work is done by touch", async ({ page, openBrowser, joinServer }) => {
    await walk(page, byTouch(page), await openBrowser(), await joinServer({ claudeCode }));
  });
});
