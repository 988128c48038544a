// A backlog is approved from a phone with one touch, worked through by real CLIs with the browser closed, and merged in order.
import { expect, type Locator } from "@playwright/test";
import { outputOf } from "../support/program.ts";
import { expectAccessible } from "./support/axe.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { createPasskey, plugInAuthenticator } from "./support/passkey.ts";
import { callAction } from "./support/server-actions.ts";
import { button, region, workspaceOf } from "./support/steps.ts";

/** WEB-1 to WEB-8. The chains are 1, 8, 2 and 3, 4. */
const TASKS = [
  { title: "Fail a check and mend it" },
  { title: "End the first chain" },
  { title: "Do only a part" },
  { title: "Build on the part", waits_for: ["WEB-3"] },
  { title: "Go quiet" },
  { title: "Meet a usage limit" },
  { title: "Ask a question" },
  { title: "Build on the mended work", waits_for: ["WEB-1"], done_by: "codex" },
];
const PASSING = ["WEB-1", "WEB-8", "WEB-2", "WEB-6"];
const patiently = { timeout: 120_000 };

test.use({ viewport: PHONE, hasTouch: true });

test("one touch queues eight tasks, and what passed is merged in order", async ({ page, joinServer, sharedServer }) => {
  test.slow();
  const { arrive, repository, system, model } = await joinServer({ agents: ["claude", "codex"] });
  const found: Record<string, string> = {};
  const nudges: string[] = [];
  model.script(async (agent) => {
    const [task] = /WEB-\d/.exec(agent.firstMessage);
    await agent.callTool("start_task", { task });
    while (task === "WEB-5") {
      await agent.say("I shall think about it.");
      nudges.push(await agent.nextMessage());
    }
    if (task === "WEB-7") {
      await agent.callTool("report_progress", { task, kind: "question", message: "Which colour?" });
      return agent.say("I have asked.");
    }
    if (task === "WEB-6") agent.meetLimit(3);
    const work = `ls; echo ${task === "WEB-1" ? "broken" : "good"} > ${task}.txt`;
    found[task] = (await agent.runCommand(work)).text;
    const partly = task === "WEB-3" && { outcome: "partial" };
    await agent.callTool("finish_task", { task, summary: `Wrote ${task}.txt.`, ...partly });
    if (task !== "WEB-1") return;
    await agent.say("It is handed back.");
    expect(await agent.nextMessage()).toContain("broken");
    await agent.runCommand("echo good > WEB-1.txt");
    await agent.callTool("finish_task", { task, summary: "Mended it." });
  });

  const authenticator = await plugInAuthenticator(page);
  await arrive(page);
  const [home, workspaceId] = [page.url(), workspaceOf(page)];
  const handback = (...words: string[]) => outputOf(system.handback(words));
  await handback("project", "add", repository.folder, "--key", "WEB");
  await handback("project", "set", "WEB", "check.test", "sh -c '! grep broken *.txt'");
  for (const task of TASKS) await callAction(page, "createTaskAction", workspaceId, { project: "WEB", ...task });
  await callAction(page, "updateTaskAction", workspaceId, { task: "WEB-2", waits_for: ["WEB-8"] });
  await createPasskey(page, system, home, "Phone");
  await expect(region(page, "Passkeys")).toContainText(": accepted");
  const computerId = JSON.parse(await handback("status", "--json")).computer.id;
  const dialog = page.getByRole("dialog");
  const rowsOf = (group: string) => region(page, group).getByRole("listitem");
  let taps = 0;
  async function tap(target: Locator) {
    taps += 1;
    await target.tap();
  }

  await test.step("four taps and one touch approve them all", async () => {
    await page.goto(`${home}/projects/WEB`);
    await tap(button(page, "Select"));
    await tap(page.getByRole("checkbox", { name: "Select all that To do shows" }));
    await tap(button(page, "Queue"));
    await expect(dialog).toContainText("You will be asked for your passkey.");
    await expect(dialog.getByRole("listitem")).toContainText([1, 8, 2, 3, 4, 5, 6, 7].map((one) => `WEB-${one}: `));
    await tap(button(page, "Queue 8 tasks"));
    await expect(region(page, "Waiting")).toContainText("Waits for WEB-3");
    expect({ taps, touches: authenticator.takeTouches() }).toEqual({ taps: 4, touches: 1 });
    await look(page, "queue-running");
    await page.goto("about:blank");
  });

  await test.step("the computer works until only its person can help", async () => {
    async function states() {
      const { state } = await sharedServer.services.database.asServer((db) =>
        db.queue.findUnique({ where: { computerId } }),
      );
      return [state.isAtRest, ...state.entries.map((entry) => `${entry.key} ${entry.need ?? entry.state}`)];
    }
    const atRest = ["1 passed", "8 passed", "2 passed", "3 partial", "4 waiting", "5 quiet", "6 passed", "7 answer"];
    await expect
      .poll(states, { timeout: 400_000, intervals: [500] })
      .toEqual([true, ...atRest.map((one) => `WEB-${one}`)]);
    expect(found["WEB-2"]).toMatch(/WEB-1\.txt.*WEB-8\.txt/s);
    expect(found).not.toHaveProperty("WEB-4");
    expect(nudges).toHaveLength(2);
    expect(model.requests.some(({ userMessages }) => /WEB-6.*Carry on/s.test(userMessages.join()))).toBe(true);
  });

  await test.step("the Inbox and the queue's page sum it up", async () => {
    const summary = "4 passed, 3 need you, 1 is waiting";
    await page.goto(home);
    await expect(region(page, "Queues")).toContainText(summary);
    await expect(region(page, "Waiting for you")).toContainText("Which colour?");
    await look(page, "queue-inbox");
    await tap(page.getByRole("link", { name: "Open the queue" }));
    await expect(page.getByRole("heading", { name: summary })).toBeVisible();
    await expect(rowsOf("Needs you")).toContainText([
      /WEB-3.*Agent says it did a part/,
      /WEB-5.*gone quiet/,
      /WEB-7.*your answer/,
    ]);
    await expect(rowsOf("In review")).toContainText(PASSING.map((key) => RegExp(`^${key}.*Checks passed.*tokens`)));
    await expect(rowsOf("Waiting")).toContainText([/WEB-4.*Waits for WEB-3/]);
    await look(page, "queue-summary");
    await expectAccessible(page, "the queue's summary");
  });

  await test.step("each merge leads to the next", async () => {
    for (const key of PASSING) {
      await tap(page.getByRole("link", { name: key === PASSING[0] ? "Review in order" : `Next: ${key}` }));
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(key);
      await expect(region(page, "Changes")).toContainText(`${key}.txt`);
      await tap(button(page, "Merge"));
      await tap(dialog.getByRole("button", { name: /^(Check and merge|Merge)$/ }));
      await expect(dialog).toContainText(`Mark ${key} done?`, patiently);
      await tap(dialog.getByRole("button", { name: "Mark done" }));
      await expect(dialog).toBeHidden();
      if (key === PASSING[0]) await look(page, "queue-next");
    }
    await expect(page.getByRole("link", { name: "Back to the queue" })).toBeVisible();
    const added = repository.git("log", "--reverse", "--topo-order", "--format=", "--name-only", "main");
    expect([...new Set(added.match(/WEB-\d/g))].filter((key) => key !== "WEB-6")).toEqual(["WEB-1", "WEB-8", "WEB-2"]);
    expect(repository.git("show", ...PASSING.map((key) => `main:${key}.txt`)).split("\n")).toEqual(
      PASSING.map(() => "good"),
    );
    expect({ taps, touches: authenticator.takeTouches() }).toEqual({ taps: 21, touches: 8 });
  });
});
