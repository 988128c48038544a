// A project's sidebar, on real git.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ORIGIN_SECRET } from "../../apps/cloud/src/core/accounts/origin-secret.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { button, confirm, field, goTo, region, start, writeTask } from "./support/steps.ts";
import { choose, dialog, goAhead, reachProject, screenOf, startSession, worktree } from "./support/worktree-steps.ts";

test("worktrees are created, renamed and deleted, their work comes back, and changes by hand show up", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const { folder, git } = world.repository;
  const inside = (...names: string[]) => join(folder, ".claude", "worktrees", ...names);
  git("branch", "earlier");
  await reachProject(page, world);
  await look(page, "worktrees-new");

  await button(page, "New worktree").click();
  await field(page, "Branch").fill("earlier");
  await field(page, "Name").fill("Docs");
  await button(page, "Create worktree").click();
  await expect(dialog(page).getByRole("alert")).toContainText("earlier");
  await expect(field(page, "Name")).toHaveValue("Docs");
  await look(page, "worktree-create");
  await field(page, "Name").fill("");
  await field(page, "Branch").fill("docs");
  await field(page, "Branch").press("Enter");
  await expect(worktree(page, "docs")).toBeVisible();
  expect(git("-C", inside("docs"), "branch", "--show-current")).toBe("docs");

  await button(page, "New worktree").click();
  await page.getByLabel("Check out").selectOption({ label: "earlier" });
  await goAhead(page, "Create worktree");
  await expect(worktree(page, "earlier")).toBeVisible();

  git("worktree", "add", "-b", "by-hand", join(world.claude.home, "by-hand"));
  await expect(worktree(page, "by-hand")).toBeVisible();
  git("worktree", "lock", join(world.claude.home, "by-hand"));
  await expect(worktree(page, "by-hand")).toContainText("Locked");
  await button(page, "More for worktree by-hand").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Rename"]);
  await page.keyboard.press("Escape");
  git("worktree", "unlock", join(world.claude.home, "by-hand"));
  rmSync(join(world.claude.home, "by-hand"), { recursive: true });
  await expect(worktree(page, "by-hand")).toContainText(/Missing|Prunable/);

  await startSession(page, {
    where: "docs",
    label: "Notes",
    prompt: "echo unsaved > notes.txt; echo $((6 * 7)) written",
  });
  await expect(screenOf(page)).toContainText("42 written");
  await goTo(page, "Website");
  await choose(page, "worktree docs", "Rename");
  await field(page, "Name").fill("Manual");
  await goAhead(page, "Rename");
  await expect(worktree(page, "Manual").getByRole("link")).toContainText(/Notes.*Running/);
  await look(page, "worktrees");

  writeFileSync(join(folder, ".git/info/exclude"), ".env\n", { flag: "a" });
  writeFileSync(inside("docs", ".env"), "KEY=1");
  await choose(page, "worktree Manual", "Delete");
  await expect(dialog(page)).toContainText(/notes\.txt.*kept on the computer for 30 days.*\.env/s);
  await expect(button(page, "Delete worktree")).toBeDisabled();
  await page.getByRole("checkbox", { name: "Stop 1 running session" }).check();
  await look(page, "worktree-delete");
  await goAhead(page, "Delete worktree");
  await expect(worktree(page, "Manual")).toBeHidden();
  expect(existsSync(inside("docs"))).toBe(false);
  expect(git("branch", "--list", "docs")).toBe("");

  const gone = page.getByRole("listitem").filter({ hasText: "Notes" });
  await gone.getByRole("button", { name: "More for session Notes" }).click();
  await expect(page.getByRole("menuitem")).toHaveText([/^Delete session/]);

  // Nothing that this browser stored, apart from its sign-in, is needed to find it again.
  await page.evaluate(
    `for (const key of Object.keys(localStorage)) if (key !== "${ORIGIN_SECRET}") localStorage.removeItem(key)`,
  );
  await page.reload();
  await page.getByText("1 deleted worktree").click();
  await expect(page.getByRole("list", { name: "Deleted worktrees" })).toContainText(/Manual.*Saved work, and ignored/);
  await button(page, "Restore").scrollIntoViewIfNeeded();
  await look(page, "worktree-deleted");
  await button(page, "Restore").click();
  await goAhead(page, "Restore worktree");
  await expect(worktree(page, "Manual")).toContainText("docs");
  await expect(page.getByText("1 deleted worktree")).toBeHidden();
  expect(["notes.txt", ".env"].map((file) => readFileSync(inside("docs", file), "utf8"))).toEqual([
    "unsaved\n",
    "KEY=1",
  ]);

  writeFileSync(inside("earlier", "greeting.txt"), "Changed\n");
  await choose(page, "worktree earlier", "Delete");
  await expect(dialog(page)).toContainText("greeting.txt");
  await page.getByRole("checkbox", { name: "Keep the branch earlier" }).check();
  await goAhead(page, "Delete worktree");
  await expect(worktree(page, "earlier")).toBeHidden();
  expect(git("branch", "--list", "earlier")).toBe("earlier");
});

test("a session with no task is interrupted, stopped, resumed and deleted", async ({ page, joinServer }) => {
  await reachProject(page, await joinServer());
  await startSession(page, {
    label: "Server",
    prompt: "sh -c 'trap \"echo got-$((1 + 1))\" INT; echo up-$((1 + 1)); sleep 999'",
  });
  await expect(screenOf(page)).toContainText("up-2");
  await choose(page, "session Server", "Interrupt");
  await goAhead(page, "Interrupt");
  await expect(screenOf(page)).toContainText("got-2");
  await confirm(page, "Stop");
  await expect(region(page, "Session")).toContainText("Stopped");
  await look(page, "session-stopped");

  await goTo(page, "Website");
  await choose(page, "session Server", "Resume");
  await goAhead(page, "Resume");
  await goTo(page, "Sessions");
  await region(page, "At work").getByRole("link", { name: "Server" }).click();
  await expect(region(page, "History")).toContainText("Resumed");
  await expect(screenOf(page)).toContainText(/[$#]/);

  await choose(page, "session Server", "Delete session");
  await goAhead(page, "Delete session");
  await expect(worktree(page, "default")).toBeVisible();
  await expect(worktree(page, "default").getByRole("link")).toHaveCount(0);
});

test("a task's stopped session is resumed in its conversation and its worktree", async ({ page, joinServer }) => {
  const world = await joinServer();
  const runs = world.model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    await agent.say("Halfway there.");
    expect(await agent.nextMessage()).toContain("WEB-1");
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    await agent.say("Going on.");
  });
  await reachProject(page, world);
  await writeTask(page, { Title: "Greet the world", Description: "In every language." });
  const taskPage = page.url();
  await start(page);
  await expect(screenOf(page)).toContainText("Halfway there.");
  await expect(region(page, "Session")).toContainText("idle");
  await confirm(page, "Stop");
  await expect(region(page, "Session")).toContainText("Stopped");
  await look(page, "task-stopped");

  await button(page, "Resume").click();
  await expect(dialog(page)).toContainText("In every language.");
  await look(page, "resume");
  await goAhead(page, "Resume");
  await expect(screenOf(page)).toContainText("Going on.");
  await runs.finished();
  await look(page, "task-resumed");

  const session = await region(page, "Session")
    .getByText(/^[0-9a-f]{8}$/)
    .innerText();
  await goTo(page, "Website");
  await expect(worktree(page, "web-1")).toContainText(/handback\/web-1.*Greet the world/);
  await look(page, "project-at-work");
  await page.goto(taskPage.replace("tasks/WEB-1", `sessions/${session}`));
  await expect(page).toHaveURL(taskPage);
});
