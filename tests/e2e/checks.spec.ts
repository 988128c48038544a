// A false claim is caught by the computer's checks, and reaches the person only once that has settled.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { findSignIn, openSignIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { INBOX_KINDS } from "../../apps/cloud/src/core/inbox/items.ts";
import { setPreference } from "../../apps/cloud/src/core/notifications/preferences.ts";
import { pushAddress, subscribe } from "../../apps/cloud/src/core/notifications/subscriptions.ts";
import { outputOf } from "../support/program.ts";
import { makePushBrowser } from "../support/push-service.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { addProject, button, goTo, OWNER, region, start, workspaceOf, writeTask } from "./support/steps.ts";

/** Gives how many notifications the server has decided on. Every kind is off, so it posts none to the made-up address. */
async function countNotifications(services, workspaceId: string) {
  const { id: userId } = await services.database.asServer((db) => db.user.findFirst({ where: { email: OWNER.email } }));
  const { token } = await openSignIn(services, { userId }, undefined, { address: "127.0.0.1", userAgent: "" });
  const ctx = { services, workspaceId, actor: await findSignIn(services, token) };
  for (const kind of INBOX_KINDS) await setPreference(ctx, { kind, wanted: false });
  await subscribe(ctx, pushAddress.parse(makePushBrowser().address));
  return () => readWorkspace(ctx, ({ db }) => db.inboxMark.count({ where: { kind: "notified" } }));
}

test("one agent mends its false claim, and one that never does arrives in red", async ({
  page,
  joinServer,
  sharedServer,
}) => {
  test.slow();
  const { arrive, repository, system, model } = await joinServer({ claudeCode: { allow: ["Bash"] } });
  const heard = { "WEB-1": [], "WEB-2": [] };
  model.script(async (agent) => {
    const [task] = /WEB-\d/.exec(agent.firstMessage);
    const claim = (summary: string) =>
      agent.callTool("finish_task", { task, summary, criteria: [{ item: "The tests pass", verdict: "met" }] });
    heard[task].push((await agent.callTool("start_task", { task })).text);
    await agent.runCommand("echo Goodbye > greeting.txt");
    await claim("All 13 tests passed.");
    while (true) {
      await agent.say("It is handed back.");
      heard[task].push(await agent.nextMessage());
      if (task === "WEB-1") await agent.runCommand("echo Hello, world > greeting.txt");
      await claim(task === "WEB-1" ? "Mended the greeting." : "They really do pass.");
    }
  });
  const goAhead = join(makeScratchFolder("check"), "go-ahead");
  const line = `echo Reading the greeting; until [ -e '${goAhead}' ]; do sleep 0.1; done
    grep -q Hello greeting.txt || { echo "Expected Hello, got $(cat greeting.txt)"; exit 1; }`.replace("\n", ";");
  const [row, report] = [page.locator("[data-inbox-row]"), region(page, "Report")];
  const verdict = report.locator("[data-checks]").first();
  const output = page.getByRole("log", { name: "Output" });
  const patiently = { timeout: 90_000 };

  await arrive(page);
  const notifications = await countNotifications(sharedServer.services, workspaceOf(page));
  await addProject(page, repository.folder);
  const projectUrl = await test.step("the project's page says how to set a check", async () => {
    await region(page, "Checks").getByText("Set up checks on").click();
    await expect(region(page, "Checks")).toContainText("project set WEB check.test");
    await look(page, "checks-suggested");
    await outputOf(system.handback(["project", "set", "WEB", "check.test", line]));
    await expect(region(page, "Checks")).toContainText("test on");
    return page.url();
  });

  await test.step("work that is being checked can be looked at, but calls nobody", async () => {
    await writeTask(page, { Title: "Greet the world", "Done when": "The tests pass" });
    await start(page);
    await goTo(page, "Inbox");
    await expect(region(page, "Being checked")).toContainText(/Checks are running.*All 13 tests passed/, patiently);
    await look(page, "checks-running");
    await row.getByRole("link", { name: "Review", exact: true }).click();
    await button(page, "Output of test").click();
    await expect(output).toContainText("Reading the greeting");
    await button(page, "Close").click();
    expect(await notifications()).toBe(0);
  });

  await test.step("the agent gets the output and mends the code, and its person is told once", async () => {
    writeFileSync(goAhead, "");
    await expect(verdict).toHaveText("Checks passed", patiently);
    expect(heard["WEB-1"].at(-1)).toContain("Expected Hello, got Goodbye");
    await expect(report).toContainText(
      /back to the agent once.*Agent says it did everything.*Mended the greeting.*own word/,
    );
    await report.getByText("1 earlier report").click();
    await expect(report.locator("[data-checks]").last()).toHaveText("Checks failed");
    await look(page, "checks-passed");
    await goTo(page, "Inbox");
    await expect(region(page, "In review")).toContainText("Checks passed");
    await expect.poll(notifications).toBe(1);
  });

  await test.step("an agent that never mends it reaches a phone's Inbox in red", async () => {
    await page.goto(projectUrl);
    await writeTask(page, { Title: "Say goodbye", "Done when": "The tests pass" });
    await page.setViewportSize(PHONE);
    await start(page);
    await goTo(page, "Inbox");
    const failing = region(page, "In review").locator("[data-inbox-row]", { hasText: "Say goodbye" });
    await expect(failing.locator("[data-checks].text-bad")).toHaveText("Checks failed: test", patiently);
    await expect(failing.locator(".text-good")).toHaveCount(0);
    expect(heard["WEB-2"].filter((message) => message.includes("got Goodbye"))).toHaveLength(2);
    await expect.poll(notifications).toBe(2);
    await look(page, "checks-inbox");
    await expectAccessible(page, "the Inbox with checks");
    await failing.getByRole("link", { name: "Review", exact: true }).click();
    await expect(verdict).toHaveText("Checks failed");
    await expect(report.locator(".text-good")).toHaveCount(0);
    await expect(button(page, "Merge")).toBeEnabled();
    await expect(button(page, "Merge")).not.toHaveClass(/bg-action/);
    await expect(button(page, "Send the failure back")).toHaveClass(/bg-action/);
    await look(page, "checks-failed");
    await button(page, "Output of test").click();
    await expect(output).toContainText("Expected Hello, got Goodbye");
    await look(page, "checks-output");
    await expectAccessible(page, "a check's output");
    await button(page, "Close").click();
  });

  await test.step("the person runs the checks again, and sends the failure back", async () => {
    rmSync(goAhead);
    await button(page, "Run again").click();
    await expect(verdict).toHaveText("Checks are running");
    writeFileSync(goAhead, "");
    await button(page, "Send the failure back").click(patiently);
    await look(page, "checks-send-back");
    await button(page, "Send back").click();
    await expect
      .poll(() => heard["WEB-2"].find((message) => message.includes("These checks failed: test")), patiently)
      .toContain("Expected Hello, got Goodbye");
  });
});
