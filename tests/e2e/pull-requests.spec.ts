// A pull request from its opening to its merge, on a phone, with the real gh and a stand-in for GitHub.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { installGh, startGithub } from "../support/github.ts";
import { checkRun, remark } from "../support/github-pull-requests.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { PHONE } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";
import { dialog, goAhead } from "./support/worktree-steps.ts";

let github: Awaited<ReturnType<typeof startGithub>>;
test.beforeEach(async () => {
  github = await startGithub();
});
test.afterEach(() => github.close());

const call = async (agent, tool, input = {}) =>
  (await agent.callTool(`mcp__handback__${tool}`, { task: "WEB-1", ...input })).text;

test("failing CI goes back with the person's own comments, and a merge on GitHub ends the task", {
  tag: "@services",
}, async ({ page, joinServer }) => {
  const world = await joinServer();
  const { git, folder } = world.repository;
  git("config", "--file", join(world.claude.home, ".gitconfig"), "http.proxy", github.environment.HTTP_PROXY);
  git("remote", "add", "origin", github.hosted.add(folder));
  installGh(world.claude.home, { ...github.environment, GH_TOKEN: "" });
  const work = taskWorktree(folder, "WEB-1");
  const card = region(page, "Pull request");
  world.model.script(async (agent) => {
    await call(agent, "start_task");
    for (const name of ["a", "b"])
      writeFileSync(join(work, `${name}.ts`), `const ${name}1 = 1;\nconst ${name}2 = 2;\n`);
    await call(agent, "finish_task", { summary: "Two files.", questions: ["Enough?"] });
  });
  await reachTask(page, world);
  await page.setViewportSize(PHONE);
  await start(page);

  await test.step("a gh that is signed out says so, until it is signed in", async () => {
    await button(page, "Push and open a pull request").click({ timeout: 90_000 });
    await field(page, "Title").fill("My title");
    await goAhead(page, "Push and open");
    await expect(page.getByText("not signed in")).toBeVisible();
    await expect(region(page, "Changes").getByText(/^Pushed \w{8}/)).toHaveCount(1);
    installGh(world.claude.home, github.environment);
    await page.reload();
    await button(page, "Push and open a pull request").click();
    await expect(field(page, "Title")).toHaveValue("My title");
    await goAhead(page, "Push and open");
    await expect(card).toContainText("no checks");
    await expect(page.getByText("not signed in")).toHaveCount(0);
  });
  const [pull] = github.hosted.pulls;

  await test.step("Merge tells of the failure", async () => {
    const head = github.hosted.gitIn("example/shop", "rev-parse", "handback/web-1");
    pull.checks[head] = [checkRun(1, "test", "FAILURE")];
    github.hosted.logs[1] = "2027-01-04T06:00:00.1Z expected 3\n##[error]Exit 1\n";
    pull.reviews = [{ ...remark("R1", "CHANGES_REQUESTED", "Please rename"), commit: { oid: head } }];
    await button(page, "Ask GitHub now").click();
    await expect(card).toContainText("1 failed");
    await button(page, "Merge").click();
    await expect(dialog(page)).toContainText("open, with 1 failing check and a request for changes");
    await page.keyboard.press("Escape");
  });

  await test.step("the feedback takes the comment and the answer with it", async () => {
    await page.getByRole("row", { name: "a2" }).getByRole("cell").nth(1).click();
    await field(page, "Comment on line 2").fill("My own comment");
    await button(page, "Keep").click();
    await goTo(page, "Inbox");
    await page.getByRole("link", { name: "Send it to the agent" }).click();
    await expect(dialog(page)).toContainText("Please rename");
    await field(page, "Enough?").fill("Quite");
    let brief = "";
    const second = world.model.script(async (agent) => {
      brief = await call(agent, "start_task");
      writeFileSync(join(work, "b.ts"), "const mended = 1;\n");
      await call(agent, "finish_task", { summary: "Mended." });
    });
    await goAhead(page, "Send back");
    await second.finished();
    for (const part of [
      "> expected 3",
      "> stranger: Please rename",
      "a.ts, line 2:\nMy own comment",
      "Answer: Quite",
    ]) {
      expect(brief).toContain(part);
    }
    await expect(region(page, "Changes")).toContainText(/since your review/i);
  });

  await test.step("it is updated, and merged there", async () => {
    await button(page, "Update the pull request").click();
    await goAhead(page, "Push");
    await expect(card).toContainText("no checks");
    github.hosted.squash(pull);
    await button(page, "Ask GitHub now").click();
    await button(page, "Remove the worktree").click();
    await goAhead(page, "Delete worktree");
    await expect.poll(() => existsSync(work)).toBe(false);
  });
});
