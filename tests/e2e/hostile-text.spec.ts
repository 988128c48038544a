// Whatever an agent or a user writes stays text. The fixtures fail a test on any policy violation.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { askUntilAnswered } from "../support/mcp-client.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look } from "./support/look.ts";
import { callAction, connectHostedAgent, getAs } from "./support/server-actions.ts";
import {
  addProject,
  alert,
  button,
  claimServer,
  field,
  fillAccount,
  goTo,
  reachTask,
  region,
  start,
  workspaceOf,
} from "./support/steps.ts";

const HTML = '<img src=x onerror=alert(1)><script>alert(2)</script>"\u202E\x1b[31m😀';
const MARKDOWN = "[a](javascript:alert(3)) ![b](https://remote.invalid/b.png) <iframe src=//remote.invalid></iframe>";
const line = (name: string) => `${name} ${HTML}`;
const long = (name: string) => `${line(name)}\n\n${MARKDOWN} ${"W".repeat(200)}`;

test("hostile text in every field is shown as text, and images are only for their workspace", async ({
  page,
  context,
  startWorld,
  openBrowser,
}) => {
  const { system, repository } = await startWorld({ environment: { HANDBACK_SIGNUP: "open" } });
  const escapes: string[] = [];
  page.on("dialog", (dialog) => escapes.push(dialog.message()) && dialog.dismiss());
  await context.route(
    (url) => url.origin !== system.url || url.pathname.endsWith("/x"),
    (route) => escapes.push(route.request().url()) && route.abort(),
  );
  async function expectText(...names: string[]) {
    for (const name of names)
      await expect(page.locator("body")).toContainText(`${name} <img src=x onerror=alert(1)><script>`, {
        useInnerText: true,
      });
    await expect(
      page.locator('main script, iframe, [onerror], a[href^="javascript" i], img[src]:not([src^="blob:"])'),
    ).toHaveCount(0);
  }

  await claimServer(page, system);
  await addProject(page, repository.folder);
  await expect(page.getByRole("link", { name: "New task" })).toBeVisible();
  const picture = await page.screenshot();
  await page.getByRole("link", { name: "Edit project" }).click();
  await field(page, "Name").fill(line("project"));
  await page.getByLabel("Computer", { exact: true }).selectOption({ index: 1 });
  await look(page, "edit-project");
  await button(page, "Save project").click();
  await expect(page.getByRole("link", { name: "New task" })).toBeVisible();
  await goTo(page, "Computers");
  await button(page, "Rename").click();
  await field(page, "Name").fill(line("computer"));
  await page.keyboard.press("Enter");
  await expectText("computer", "project");
  await look(page, "hostile-computers");

  const agent = await connectHostedAgent(page, line("agent"));
  const task = "WEB-1";
  await agent.call("create_task", {
    project: "WEB",
    title: line("title"),
    description: long("description"),
    done_when: [long("item")],
    needs: [line("need")],
  });
  await agent.call("start_task", {
    task,
    environment: { model: line("model"), mcp_servers: [HTML, "linear", "claude_ai_Gmail", "plugin_figma"] },
  });
  await agent.call("report_progress", { task, message: long("progress"), plan: [{ step: line("step") }] });
  const [upload] = /http:\S+\/api\/uploads\/[\w.~-]+/.exec(
    await agent.call("attach_image", { task, caption: line("caption") }),
  );
  expect((await fetch(upload, { method: "PUT", body: picture })).status).toBe(200);
  const asked = askUntilAnswered((input) => agent.call("ask_user", { task, ...input }), long("question"));
  await goTo(page, "Inbox");
  await expectText("title", "question");
  await look(page, "hostile-inbox");
  await field(page, "Your answer").fill(long("answer"));
  await button(page, "Send answer").click();
  expect(await asked).toContain(long("answer"));

  await agent.call("finish_task", {
    task,
    summary: long("summary"),
    criteria: [
      { item: "1", verdict: "met", note: long("note") },
      { item: line("extra"), verdict: "partly" },
    ],
    verify: [long("verify")],
    questions: [long("open")],
    details: long("details"),
    links: [
      { label: line("label"), url: "https://example.com/" },
      { label: "script", url: "javascript:alert(4)" },
    ],
  });
  await expectText("summary");
  await goTo(page, "Sessions");
  await expectText("title", "summary");
  await page.getByRole("main").getByRole("listitem").getByRole("link").click();
  await expectText(
    ..."project computer agent title description item need model progress step caption question answer summary note extra verify open details label".split(
      " ",
    ),
  );
  await expect(region(page, "Model and tools")).toContainText(
    /As the agent says.*MCP serverslinear ConnectorsGmail Pluginsfigma/s,
  );
  await look(page, "hostile-task");
  await region(page, "Report").locator("img").click();
  const image = await page.getByRole("link", { name: "Full size" }).evaluate((link) => link.href);
  await button(page, "Close").click();

  await button(page, "Answer its questions").click();
  await page.getByRole("dialog").getByRole("textbox").first().fill(long("reply"));
  await look(page, "hostile-reply");
  await button(page, "Save for the next agent").click();
  await expect(region(page, "Properties")).toContainText("To do");
  await button(page, "Start again").click();
  await expect(page.getByRole("dialog")).toContainText(/Answer: reply <img.*‹U\+202E›‹U\+001B›.*WEB-1: title/s);
  await expectText("reply");
  await look(page, "hostile-start");

  await system.handback(["config", "set", "two-factor", "off"]);
  await system.handback(["config", "set", "remote-start", "ask"]);
  await agent.call("start_session", { task });
  await page.goto(`${system.url}/w/${workspaceOf(page)}/settings/log`);
  await expect(region(page, "Requests")).toContainText(/‹U\+202E›.*as an agent elsewhere/s);
  await expectText("agent", "computer", "reply", "description");
  await look(page, "hostile-request");
  await agent.client.close();
  expect(escapes).toEqual([]);

  const second = await openBrowser();
  expect((await getAs(page, image)).status()).toBe(200);
  expect((await second.request.get(image)).status()).toBe(401);
  await second.goto(`${system.url}/signup`);
  await fillAccount(second, { name: line("name"), email: "second@example.com", password: "another made-up password" });
  await button(second, "Create account").click();
  await goTo(second, "Settings");
  await expect(region(second, "Account")).toContainText("name <img src=x");
  for (const address of [image, image.replace(workspaceOf(page), workspaceOf(second))]) {
    expect((await getAs(second, address)).status()).toBe(404);
  }
});

test("text that is costly to format is shown plain, and many reports are shown a few at a time", async ({
  page,
  joinServer,
}) => {
  const { arrive, system } = await joinServer();
  await arrive(page);
  await callAction(page, "createProjectAction", workspaceOf(page), { name: "Website", key: "WEB" });
  const agent = await connectHostedAgent(page);
  const task = "WEB-1";
  await agent.call("create_task", { project: "WEB", title: "Deep", description: `${"- ".repeat(6000)}x` });
  for (let number = 1; number <= 6; number++) {
    await agent.call("start_task", { task });
    const details = number === 1 ? "Long. ".repeat(2000) : undefined;
    await agent.call("finish_task", {
      task,
      details,
      summary: `${">".repeat(number === 6 ? 5000 : 1)} Report ${number}`,
    });
  }
  await agent.client.close();

  await page.goto(`${system.url}/w/${workspaceOf(page)}/tasks/${task}`);
  await expect(region(page, "Description")).toContainText(/Shown as plain text.*- - - x/);
  await page.getByText("5 earlier reports").click();
  await expect(page.getByRole("article")).toContainText([">>> Report 6", "Report 5", "Report 4", "Report 3"]);
  await expect(page.getByRole("article")).toHaveCount(4);
  await page.getByRole("link", { name: "Older" }).click();
  await expect(page.getByRole("article")).toContainText(["Report 6", "Report 2"], { useInnerText: true });
  await expect(page.getByText("Page 2 of 3")).toBeVisible();
  await look(page, "costly-text");

  await page.goto(`${system.url}/w/${workspaceOf(page)}/tasks/${task}/edit`);
  await field(page, "Waits for").fill("WEB-9");
  await page.keyboard.press("Enter");
  await expect(alert(page)).toHaveText('There is no task "WEB-9".');
});

test("code that is slow to colour holds up no other file, and a long file is drawn in parts", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const work = taskWorktree(world.repository.folder, "WEB-1");
  world.model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    writeFileSync(join(work, "a.css"), `${"a ".repeat(495)}\n`.repeat(100));
    writeFileSync(join(work, "b.js"), "const b = 1;\n");
    writeFileSync(join(work, "c.txt"), "line\n".repeat(2003));
    await agent.callTool("mcp__handback__finish_task", { task: "WEB-1", summary: "Done." });
  });
  await reachTask(page, world);
  const worker = page.waitForEvent("worker", { timeout: 0 });
  await start(page);
  const changes = region(page, "Changes");
  await button(page, "Show its lines").click();
  await changes.getByRole("heading", { name: "b.js" }).scrollIntoViewIfNeeded();
  await worker;
  await expect(changes.locator(".keyword")).toHaveText("const");
  const lines = changes.locator(".diff-code", { hasText: /^line$/ });
  await expect(lines).toHaveCount(2000);
  await changes.getByText("3 more lines.").getByRole("button").click();
  await expect(lines).toHaveCount(2003);
});
