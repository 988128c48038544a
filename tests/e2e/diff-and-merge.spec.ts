// From a hand-back to a merged task, with the real Claude Code, real git and a stand-in for gh.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import type { Agent } from "../support/model/conversation.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { button, field, goTo, reachTask, region, start } from "./support/steps.ts";

test.use({ hasTouch: true });

const PULL_REQUEST = "https://example.com/owner/website/pull/7";
const code = (greeting: string) => `// Greets whoever comes by.
import { format } from "./format.ts";

export function greet(name: string, times = 1): string {
  const greeting = format("${greeting}", name);
  return greeting.repeat(times);
}
`;

async function call(agent: Agent, tool: string, input: object = {}) {
  const { text, isError } = await agent.callTool(`mcp__handback__${tool}`, { task: "WEB-1", ...input });
  expect(isError, text).toBeFalsy();
  return text;
}

async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page
      .evaluate("Promise.allSettled(document.getAnimations().map((animation) => animation.finish()))")
      .catch(() => {});
    const { violations } = await new AxeBuilder({ page }).include("[aria-label=Changes]").analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  }
}

test("the diff is read and commented on, a conflict is sent back, and the work is pushed and merged", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { model, repository, claude } = world;
  const work = taskWorktree(repository.folder, "WEB-1");
  const remote = makeScratchFolder("remote");
  const write = (folder: string, path: string, content: string) => writeFileSync(join(folder, path), content);
  mkdirSync(join(repository.folder, "src"));
  write(repository.folder, "src/greet.ts", code("Hello"));
  repository.git("add", "--all");
  repository.git("commit", "--message=Greet");
  execFileSync("git", ["init", "--quiet", "--bare", remote]);
  repository.git("remote", "add", "origin", remote);
  repository.git("push", "origin", "main");
  writeFileSync(join(claude.home, ".local/bin/gh"), `#!/bin/sh\necho ${PULL_REQUEST}\n`, { mode: 0o755 });
  const changes = region(page, "Changes");
  const dialog = page.getByRole("dialog");
  const inDialog = (name: string) => dialog.getByRole("button", { name, exact: true });

  await test.step("the diff is beside the report", async () => {
    model.script(async (agent) => {
      await call(agent, "start_task");
      write(work, "src/greet.ts", code("Good morning"));
      write(work, "greeting.txt", "Good morning\u202E\n");
      write(work, "logo.png", "\0PNG");
      await call(agent, "finish_task", { summary: "It says good morning.", verify: ["Open the home page."] });
    });
    await reachTask(page, world);
    await start(page);
    await expect(changes).toContainText(/3 files.*Good morning‹U\+202E›.*Binary: 4 B.*format\("Good morning"/s);
    await expect(changes.locator(".keyword").first()).toHaveText("import");
    await look(page, "diff");
  });

  await test.step("rows say that it is not merged, and each way to mark it done offers Merge first", async () => {
    const taskPage = page.url();
    await expect(changes).toContainText("Not merged");
    await button(page, "Mark done").click();
    await expect(dialog).toContainText("neither merged nor pushed");
    await look(page, "done-unmerged");
    await inDialog("Merge").click();
    await expect(dialog).toContainText("Merge into main?");
    await inDialog("Cancel").click();

    await goTo(page, "Website");
    await expect(region(page, "In review")).toContainText("Not merged");
    await button(page, "Status: In review").click();
    await page.getByRole("menuitemradio", { name: "Done" }).click();
    await expect(dialog.getByRole("link", { name: "Review and merge" })).toBeVisible();
    await inDialog("Cancel").click();
    await look(page, "list-unmerged");

    await goTo(page, "Inbox");
    await expect(region(page, "In review")).toContainText("Not merged");
    await look(page, "inbox-unmerged");
    await button(page, "Mark done").click();
    await dialog.getByRole("link", { name: "Review and merge" }).click();
    await expect(page).toHaveURL(taskPage);
  });

  await test.step("lines take comments by mouse, keyboard and touch, which outlive a reload", async () => {
    await changes
      .getByRole("row", { name: /format\("Hello"/ })
      .getByRole("cell")
      .first()
      .click();
    await field(page, "Comment on removed line 5").fill("Keep this for the afternoon.");
    await look(page, "diff-comment");
    const other = await page.context().newPage();
    await other.goto(page.url());
    await button(other, "Request changes").click();
    await field(other, "What should change?").fill("Typed in another tab");
    await expect(other.getByRole("dialog"), "a comment that is still being written").not.toContainText("the afternoon");
    await page.keyboard.press("Escape");
    await expect(other.getByRole("dialog")).toContainText("Keep this for the afternoon.");
    await field(other, "What should change?").clear();
    await other.close();
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.keyboard.type("Put a space between them.");
    await page.setViewportSize(PHONE);
    await changes.getByRole("cell", { name: "Good morning‹U+202E›" }).tap();
    await field(page, "Comment on line 1").fill("What is that character?");
    await look(page, "diff-touch");
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.reload();
    await button(page, "Show split").click();
    await expect(changes).toContainText(/What is that character\?.*Keep this for.*Put a space between them\./s);
    await look(page, "diff-split");
    await expectAccessible(page);
  });

  await test.step("a merge of work that has changed since is refused", async () => {
    const before = repository.git("rev-parse", "main");
    write(work, "greeting.txt", "Good morning\n");
    await button(page, "Merge").click();
    await expect(dialog).toContainText("3 unsent comments");
    await look(page, "merge");
    await inDialog("Merge").click();
    await expect(dialog.getByRole("alert")).toContainText("no longer what was shown");
    await expect(inDialog("Merge")).toBeDisabled();
    await inDialog("Cancel").click();
    await expect(changes).toContainText(/has changed since.*What is that character\?This code has changed/s);
    expect(repository.git("rev-parse", "main")).toBe(before);
  });

  await test.step("a conflict goes back to the agent with the comments, and no code", async () => {
    write(repository.folder, "greeting.txt", "Hi\n");
    repository.git("commit", "--all", "--message=Shorten");
    await button(page, "Read the diff again").click();
    await expect(changes).toContainText("conflicts with main in greeting.txt");
    await expect(changes).toContainText("Conflicting");
    await expect(button(page, "Merge")).toBeDisabled();
    await look(page, "diff-conflict");
    const run = model.script(async (agent) => {
      const brief = await call(agent, "start_task");
      expect(brief).toContain("conflicts with main in:\n- greeting.txt");
      expect(brief).toContain("src/greet.ts, removed line 5:\nKeep this for the afternoon.");
      expect(brief).toContain("src/greet.ts, line 6:\nPut a space between them.");
      expect(brief).not.toContain("format(");
      write(work, "greeting.txt", "Hello\n");
      await call(agent, "finish_task", { summary: "It no longer conflicts." });
    });
    await button(page, "Send the conflict back").click();
    await look(page, "send-conflict");
    // One that fails on the computer leaves the comments for the next.
    renameSync(repository.folder, `${repository.folder}-away`);
    await button(page, "Send back").click();
    await expect(page.getByText("Sending back failed")).toBeVisible();
    renameSync(`${repository.folder}-away`, repository.folder);
    await button(page, "Send the conflict back").click();
    await button(page, "Send back").click();
    await run.finished();
    await expect(changes).toContainText("2 files");
    await expect(changes).toContainText("3 earlier comments");
    await expect(changes).not.toContainText("not sent yet");
  });

  await test.step("the branch is updated from its base", async () => {
    await button(page, "Update from base").click();
    await look(page, "update");
    // It is refused until the relay has seen the agent's turn end.
    await expect.poll(() => readRecords(relayPaths(world.system.home), console.error)[0].activity).toBe("idle");
    await inDialog("Update").click();
    await expect(dialog).toBeHidden();
    const offered = page.getByRole("button", { name: "Update from base", disabled: false });
    expect(await offered.count(), "the diff from before the update offers nothing").toBe(0);
    await expect(button(page, "Update from base")).toBeHidden();
    expect(readFileSync(join(work, "greeting.txt"), "utf8")).toBe("Hi\n");
  });

  await test.step("the branch is pushed, and its pull request is linked", async () => {
    await button(page, "Push and open a pull request").click();
    await expect(field(page, "Title")).toHaveValue("WEB-1: Greet the world");
    await look(page, "push");
    await inDialog("Push and open").click();
    await expect(changes.getByRole("link")).toHaveAttribute("href", PULL_REQUEST);
    await expect(changes).toContainText("2 commits");
    await expect(changes.getByText("Pushed", { exact: true })).toBeVisible();
    expect(repository.git("--git-dir", remote, "show", "handback/web-1:src/greet.ts")).toContain("Good morning");
  });

  await test.step("Merge is held while the dialog knows that it would fail", async () => {
    await button(page, "Merge").click();
    write(repository.folder, "src/greet.ts", "Unsaved\n");
    await inDialog("Merge").click();
    await expect(dialog.getByRole("alert")).toContainText("has uncommitted changes");
    await expect(inDialog("Check again")).toBeVisible();
    await expect(inDialog("Merge")).toBeDisabled();
    repository.git("checkout", "src/greet.ts");
    await inDialog("Check again").click();
    await expect(inDialog("Merge")).toBeEnabled();
    await inDialog("Cancel").click();
  });

  await test.step("the work is merged, the task is done and the worktree is gone", async () => {
    writeFileSync(join(repository.folder, ".git/info/exclude"), ".env\n", { flag: "a" });
    write(work, ".env", "KEY=1");
    await button(page, "Merge").click();
    await dialog.getByLabel("Squash into one commit").check();
    await field(page, "Commit message").fill("--Say good morning");
    await dialog.getByLabel("Push main to origin afterwards").check();
    await look(page, "squash");
    await inDialog("Merge and push").click();
    await expect(dialog).toContainText(/Remove the worktree.*kept on the computer for 30 days.*\.env/s);
    await look(page, "merged");
    await inDialog("Mark done").click();
    await expect(region(page, "Properties")).toContainText("Done");
    await expect(region(page, "History")).toContainText(/Merged.*into main.*Pull request.*Pushed/s);
    await expect(changes).toContainText(/has been removed.*At the hand-back: 2 files.*logo\.png.*src\/greet\.ts\+1−1/s);
    await look(page, "diff-done");
    expect(readFileSync(join(repository.folder, "src/greet.ts"), "utf8")).toBe(code("Good morning"));
    expect(repository.git("--git-dir", remote, "log", "-2", "--format=%s", "main")).toBe("--Say good morning\nShorten");
    expect(existsSync(work)).toBe(false);
  });

  await test.step("Request changes is offered again only once the worktree is restored", async () => {
    await expect(region(page, "Session")).toContainText("Its worktree is gone");
    await expect(button(page, "Request changes")).toBeHidden();
    await button(page, "Restore").scrollIntoViewIfNeeded();
    await look(page, "worktree-gone");
    await button(page, "Restore").click();
    await inDialog("Restore worktree").click();
    await expect(button(page, "Request changes")).toBeVisible();
    expect(readFileSync(join(work, ".env"), "utf8")).toBe("KEY=1");
  });
});
