// A change of many files is followed while the agent works, and then read, at a desk and on a phone.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Locator } from "@playwright/test";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { DESK, look, PHONE } from "./support/look.ts";
import { button, field, reachTask, region, start } from "./support/steps.ts";

test.use({ hasTouch: true });

const FILES = 30;
const PIXEL = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
const svg = (width, inside = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="90"><circle cx="45" cy="45" r="40"/>${inside}</svg>\n`;
/** Its hunks have far more lines than it has changes, so its placeholder is too short. */
const code = (file, word) =>
  Array.from({ length: 150 }, (_, at) => `${at % 40 === 30 ? word : "keep"}(${file}, ${at + 1});\n`).join("");
const topOf = async (locator: Locator) => (await locator.boundingBox()).y;

test("a large change is followed, and read without losing one's place", async ({ page, joinServer }) => {
  const world = await joinServer();
  const { repository } = world;
  const work = taskWorktree(repository.folder, "WEB-1");
  function writeAll(folder, word) {
    mkdirSync(join(folder, "src"), { recursive: true });
    for (let file = 10; file < 10 + FILES; file += 1) writeFileSync(join(folder, `src/${file}.js`), code(file, word));
  }
  writeAll(repository.folder, "before");
  writeFileSync(join(repository.folder, "z.svg"), svg(90));
  repository.git("add", "--all");
  repository.git("commit", "--message=Begin");
  let handBack;
  const mayHandBack = new Promise((resolve) => {
    handBack = resolve;
  });
  world.model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "WEB-1" });
    writeAll(work, "after");
    await mayHandBack;
    await agent.callTool("mcp__handback__finish_task", { task: "WEB-1", summary: "Done." });
  });
  await reachTask(page, world);
  await start(page);

  const card = (path) => page.locator("[data-file]", { has: page.getByRole("heading", { name: path }) });
  const line = (text) => page.locator(".diff-code", { hasText: text });
  const list = page.getByRole("button", { name: /^\d+ files/ });
  async function expectAtTop(path) {
    const bar = await list.locator("..").boundingBox();
    expect(Math.abs((await topOf(card(path))) - bar.y - bar.height), `${path} is under the bar`).toBeLessThan(3);
  }
  async function choose(path) {
    await list.click();
    await field(page, "Filter the files").fill(path);
    await page.getByRole("list", { name: "Changed files" }).getByRole("button").click();
  }

  await test.step("the diff follows edits, and the line being read stays where it is", async () => {
    await button(page, "Show the changes so far").click();
    await expect(list).toContainText(`${FILES} files`);
    await choose("12.js");
    await line("after(12, 71);").evaluate((cell) => scrollBy(0, cell.getBoundingClientRect().top - 150));
    const top = await topOf(line("after(12, 71);"));
    writeFileSync(join(work, "src/12.js"), `${"first();\n".repeat(9)}${code(12, "after")}`);
    writeFileSync(join(work, "a.gif"), PIXEL);
    await expect(line("first();")).toHaveCount(9);
    await expect(card("a.gif")).toBeAttached();
    expect(Math.abs((await topOf(line("after(12, 71);"))) - top)).toBeLessThan(3);
  });

  await test.step("a range is dragged out, and its comment is written through edits and the hand-back", async () => {
    const numberOf = (text) => line(text).locator("..").getByRole("cell").nth(1);
    await numberOf("keep(12, 72);").dragTo(numberOf("keep(12, 74);"));
    await page.keyboard.type("Half a");
    writeFileSync(join(work, "src/12.js"), code(12, "after"));
    writeFileSync(join(work, "package-lock.json"), '{ "locked": true }\n');
    writeFileSync(join(work, "z.svg"), svg(120, "<script>console.log('ran')</script>"));
    repository.git("-C", work, "add", "--all");
    repository.git("-C", work, "commit", "--message=Rename the calls");
    handBack();
    await expect(button(page, "Handed back: open the review")).toBeInViewport();
    await page.keyboard.type(" thought.");
    await expect(field(page, "Comment on lines 81 to 83")).toHaveValue("Half a thought.");
    await look(page, "large-followed");
    await button(page, "Keep").click();
    await expect(line("first();")).toHaveCount(0);
    await button(page, "Handed back: open the review").click();
  });

  for (const [size, file] of [
    [DESK, 22],
    [PHONE, 35],
  ] as const) {
    await test.step(`choosing and folding land on a file at ${size.width} pixels`, async () => {
      await page.setViewportSize(size);
      await choose(`${file}.js`);
      for (const near of [file - 2, file - 1, file, file + 1]) await expect(line(`after(${near}, 31);`)).toBeAttached();
      await expectAtTop(`${file}.js`);
      await page.evaluate("scrollBy(0, 300)");
      await card(`${file}.js`).getByRole("heading").click();
      await expect(line(`after(${file + 2}, 31);`)).toBeAttached();
      await expectAtTop(`${file + 1}.js`);
      await card(`${file + 1}.js`)
        .getByRole("checkbox")
        .check();
      await expectAtTop(`${file + 2}.js`);
    });
  }

  await test.step("more lines are shown, and a comment on one is at its line after a reload", async () => {
    await choose("10.js");
    await card("10.js").getByRole("button", { name: "More before line 28" }).tap();
    await line("keep(10, 12);").tap();
    await field(page, "Comment on line 12").fill("This one too.");
    await button(page, "Cover more lines").tap();
    await line("keep(10, 14);").tap();
    await expect(field(page, "Comment on lines 12 to 14")).toHaveValue("This one too.");
    await look(page, "large-range");
    await button(page, "Keep").tap();
    await page.reload();
    await choose("10.js");
    await expect(card("10.js")).toContainText(/keep\(10, 14\);.*This one too\..*keep\(10, 15\);/s);
    await expect(card("10.js").locator(".diff-code-selected")).toHaveCount(3);
    await look(page, "large-lines");
    await card("10.js").getByRole("button", { name: "Show the whole file" }).tap();
    await expect(card("10.js").locator(".diff-line")).toHaveCount(153);
  });

  await test.step("read files stay folded, and the keys choose a range", async () => {
    await expect(region(page, "Changes")).toContainText(`2 of ${FILES + 3} read`);
    await expect(card("23.js").getByRole("button", { expanded: false })).toBeAttached();
    await choose("11.js");
    await page.getByRole("group", { name: "Lines of src/11.js" }).focus();
    for (const key of ["ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Enter"]) await page.keyboard.press(key);
    await expect(field(page, "Comment on lines 31 to 33")).toBeFocused();
    await page.keyboard.press("Escape");
  });

  await test.step("commits are listed, images are drawn, and the lock file comes last, folded", async () => {
    await region(page, "Changes").getByText("Commits", { exact: true }).click();
    await expect(page.getByRole("list", { name: "Commits" })).toContainText("Rename the calls");
    await expect(card("a.gif")).toContainText("After, 1 × 1");
    await look(page, "large-top");
    const logged = [];
    page.on("console", (message) => logged.push(message.text()));
    await choose("z.svg");
    await button(page, "Show as an image").click();
    await expect(card("z.svg")).toContainText(/Before, 90 × 90.*After, 120 × 90/s);
    expect(logged).not.toContain("ran");
    const last = page.locator("[data-file]").last().getByRole("button", { expanded: false });
    await expect(last).toContainText("package-lock.json new, lock file");
    await look(page, "large-image");
    await list.click();
    await look(page, "large-list");
  });
});
