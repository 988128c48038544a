// `npm run demo`, as someone with no agent account runs it.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { SAMPLES } from "../demo/samples.ts";
import { startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { connectHostedAgent } from "./support/server-actions.ts";
import { allow, button, field, goTo, region, start } from "./support/steps.ts";

/** The lines of `ps`, with each process's environment, that name any of these. */
function processesNaming(...folders: string[]) {
  const lines = execFileSync("ps", ["axeww"], { encoding: "utf8", maxBuffer: 2 ** 26 }).split("\n");
  return lines.filter((line) => folders.some((folder) => line.includes(folder))).map((line) => line.slice(0, 160));
}

test("the demo leads from its link to a scripted report, and Ctrl-C leaves nothing", async ({ page, errors: _ }) => {
  const home = makeScratchFolder("user");
  const env = { PATH: process.env.PATH, HOME: home, HANDBACK_HOME: join(home, "handback"), PORT: "1" };
  const demo = startProgram("npm", ["run", "demo"], {
    cwd: REPOSITORY_ROOT,
    env: { ...env, CLAUDE_CONFIG_DIR: join(home, "claude"), npm_config_update_notifier: "false" },
    detached: true,
  });
  let folders: string[];
  try {
    const [, link, ...named] = await demo.waitFor(
      /SCRIPTED.*?(http:\S+).*Repository: (\S+)\s+Data: +(\S+)\s+Home: +(\S+)\n/s,
    );
    folders = named;
    await page.goto(link);
    await expect(region(page, "First steps")).toContainText("Press Start on DEMO-1");
    await look(page, "demo-inbox");
    const tasks = `${page.url()}/tasks`;
    const report = region(page, "Report");

    await test.step("a task is planned and committed, and its false claim is caught and mended", async () => {
      await page.getByRole("link", { name: "Open the task" }).click();
      await start(page);
      await expect(region(page, "Terminal")).toContainText("Claude Code");
      await expect(report).toContainText(/Checks passed.*Scripted demo: The shares now add up/, { timeout: 90_000 });
      await expect(report).toContainText(/Checks failed.*all 3 tests passed/);
      await expect(report).toContainText(/The tests pass\s*Met/);
      await expect(region(page, "Model and tools")).toContainText(/scripted-demo.*tokens/);
      await look(page, "demo-report");
      const changed = execFileSync("git", ["diff", "--name-only", "main", "handback/demo-1"], { cwd: folders[0] });
      expect(String(changed)).toBe("src/balances.js\nsrc/split.js\ntest/split.js\n");
    });

    await test.step("the others ask, wait for a permission, and hand back in part", async () => {
      await page.goto(`${tasks}/DEMO-3`);
      await start(page);
      await page.goto(`${tasks}/DEMO-2`);
      await start(page);
      await field(page, "Your answer").fill("Euros, please");
      await page.keyboard.press("Control+Enter");
      await expect(region(page, "History")).toContainText("Using EUR.");
      await goTo(page, "Inbox");
      const prompt = region(page, "Permission prompt");
      await expect(prompt).toContainText("node bin/tally.js");
      await allow(prompt);
      await expect(prompt).toBeHidden();
      await page.goto(`${tasks}/DEMO-2`);
      await expect(report).toContainText(/shown in EUR.*check its output\s*Met/);
      await page.goto(`${tasks}/DEMO-3`);
      await expect(report).toContainText("its bars have no names");
      await expect(report.getByRole("img", { name: "Spending by person" })).toBeVisible();
      await look(page, "demo-partial");
      await button(page, "Request changes").click();
      await field(page, "What should change?").fill("Name the bars.");
      await page.getByRole("dialog").getByRole("button", { name: /^Send/ }).click();
      await expect(report.first()).toContainText("Add a legend beside the chart");
      await goTo(page, "Inbox");
      await expect(region(page, "First steps")).toBeHidden();
    });

    await test.step("a task that has no script is told so", async () => {
      const planner = await connectHostedAgent(page);
      await planner.call("create_task", { project: "DEMO", title: "Mine", done_when: ["It works"] });
      await planner.client.close();
      await page.goto(`${tasks}/DEMO-${Object.keys(SAMPLES).length + 1}`);
      await start(page);
      await expect(report).toContainText("No model read this task");
    });
    expect(processesNaming(...folders).length).toBeGreaterThan(3);
  } finally {
    await page.close();
    // As a terminal does, to the whole process group.
    if (demo.child.exitCode === null) process.kill(-demo.child.pid, "SIGINT");
    await demo.finished;
  }
  expect(demo.output.stderr).toMatch(/Ending the demo…\n$/);
  expect(folders.filter(existsSync)).toEqual([]);
  await expect.poll(() => processesNaming(...folders)).toEqual([]);
  expect(readdirSync(home).filter((name) => /handback|claude/.test(name))).toEqual([]);
});
