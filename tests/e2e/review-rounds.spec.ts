// A review that goes on in another browser, and into a second round.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { identifier } from "@handback/db/statement";
import { expect, type Page } from "@playwright/test";
import type { Agent } from "../support/model/conversation.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { button, field, reachTask, region, start, workspaceOf } from "./support/steps.ts";

const CODE = "sealedValue";
const nameOf = (number: number) => `src/part-${String(number).padStart(2, "0")}.ts`;
const linesOf = (number: number) => [1, 2, 3].map((line) => `export const ${CODE}${number}x${line} = ${line};\n`);
const readBox = (page: Page, number: number) => page.getByRole("checkbox", { name: `Read: ${nameOf(number)}` });

async function call(agent: Agent, tool: string, input: object = {}) {
  const { text, isError } = await agent.callTool(`mcp__handback__${tool}`, { task: "WEB-1", ...input });
  expect(isError, text).toBeFalsy();
  return text;
}

async function comment(page: Page, number: number, text: string) {
  await readBox(page, number).scrollIntoViewIfNeeded();
  await page
    .getByRole("row", { name: `${CODE}${number}x2` })
    .getByRole("cell")
    .nth(1)
    .click();
  await field(page, "Comment on line 2").fill(text);
  await button(page, "Keep").click();
}

/** Every row of the workspace, and of the tables that are no workspace's. */
function everythingStored({ database }, workspaceId: string): Promise<string> {
  return database.asServer(async (db) => {
    await db.execute`SELECT set_config('handback.workspace', ${workspaceId}, true)`;
    const rows = [];
    for (const { name } of await db.query`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`)
      rows.push(await db.query`SELECT to_jsonb(t)::text FROM ${identifier(name)} t`);
    return JSON.stringify(rows);
  });
}

test("a review of 60 files goes on in another browser, and its second round shows what changed and what stands", async ({
  page,
  joinServer,
  openBrowser,
  sharedServer,
  expectedErrors,
}) => {
  const world = await joinServer();
  const work = taskWorktree(world.repository.folder, "WEB-1");
  const write = (number: number, lines = linesOf(number)) => writeFileSync(join(work, nameOf(number)), lines.join(""));
  const phone = await openBrowser();
  await phone.setViewportSize(PHONE);
  await world.arrive(phone);
  world.model.script(async (agent) => {
    await call(agent, "start_task");
    mkdirSync(join(work, "src"));
    for (let number = 1; number <= 60; number++) write(number);
    await call(agent, "finish_task", { summary: "Sixty parts.", questions: ["Is sixty enough?"] });
  });
  await reachTask(page, world);
  await start(page);

  await test.step("it is begun at the desk, where the network drops", async () => {
    await comment(page, 1, "Name this better.");
    for (const number of [2, 3]) await readBox(page, number).check();
    expectedErrors.push(/ERR_FAILED/);
    await page.route(page.url(), (route) => (route.request().method() === "POST" ? route.abort() : route.continue()));
    await comment(page, 4, "This needs a test.");
    await expect(page.getByText("Some of your review is only in this browser")).toBeVisible();
    await page.reload();
    await expect(page.getByText("Some of your review is only in this browser")).toBeVisible();
    await page.unrouteAll();
  });

  await test.step("it is finished on the phone, and the desk follows", async () => {
    await phone.goto(page.url());
    await expect(region(phone, "Changes")).toContainText("sends your 2 comments");
    for (const number of [2, 3]) await expect(readBox(phone, number)).toBeChecked();
    await comment(phone, 60, "Why is this exported?");
    await readBox(phone, 1).check();
    await expect(readBox(page, 1)).toBeChecked();
    const secondRun = world.model.script(async (agent) => {
      expect(await call(agent, "start_task")).toContain(
        `${nameOf(1)}, line 2:\nName this better.\n\n${nameOf(4)}, line 2:\nThis needs a test.\n\n${nameOf(60)}, line 2:\nWhy is this exported?\n\nQuestion: Is sixty enough?\nAnswer: Yes\n`,
      );
      write(1, ["// The parts.\n", ...linesOf(1).with(1, "export const betterName = 2;\n")]);
      await call(agent, "finish_task", { summary: "All three are dealt with." });
    });
    await button(phone, "Answer its questions").click();
    await field(phone, "Is sixty enough?").fill("Yes");
    await expect(phone.getByRole("dialog")).toContainText("Name this better.");
    await look(phone, "answers-and-comments");
    await button(phone, "Send back").click();
    await secondRun.finished();
  });

  await test.step("the second round opens on the one file that changed, and the two comments that stand", async () => {
    for (const each of [page, phone]) {
      const changes = region(each, "Changes");
      await expect(changes.getByRole("list", { name: "Earlier comments" }).getByRole("listitem")).toHaveText([
        /part-04.ts, line 2Not changed.*4x2.*This needs a test/,
        /part-60.ts, line 2Not changed.*Why is this exported/,
        /part-01.ts, line 3Changed.*betterName.*Name this better/,
      ]);
      await expect(changes.getByRole("heading", { level: 3 })).toHaveText([/part-01/]);
      await expect(readBox(each, 1), "its file has changed").not.toBeChecked();
      await expect(changes).toContainText("Your earlier comment on line 3");
    }
    await look(page, "second-round");
    await button(phone, "Resolve the comment on src/part-01.ts, line 3").first().click();
    await expect(region(page, "Changes")).toContainText("2 earlier comments");
    await page.getByRole("button", { name: "The whole work" }).click();
    await expect(region(page, "Changes").getByRole("heading", { level: 3 })).toHaveCount(60);
    await expect(readBox(page, 2)).toBeChecked();
  });

  await test.step("a comment that stands goes back again", async () => {
    const thirdRun = world.model.script(async (agent) => {
      const brief = await call(agent, "start_task");
      expect(brief).toContain("This needs a test.\n(Sent before, and not resolved. This code has not changed since.)");
      expect(brief).not.toMatch(/Name this better|Why is this exported/);
    });
    await button(page, "Request changes").click();
    await page.getByRole("checkbox", { name: /Why is this exported/ }).uncheck();
    await look(page, "send-again");
    await button(page, "Send back").click();
    await thirdRun.finished();
  });

  await test.step("the server has stored the comments, and none of the code", async () => {
    const stored = await everythingStored(sharedServer.services, workspaceOf(page));
    expect(stored).toContain("This needs a test.");
    expect(stored).not.toMatch(new RegExp(`${CODE}|betterName`));
  });
});
