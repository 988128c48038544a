// Typing into a real shell and the real Claude Code, from a desk and from a phone.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { decodeTerminal } from "@handback/protocol/link/terminal";
import { expect, type Page } from "@playwright/test";
import { enrol, enterCode } from "./support/authenticator.ts";
import { test } from "./support/fixtures.ts";
import { DESK, look, PHONE } from "./support/look.ts";
import { recordOrders } from "./support/server-actions.ts";
import { button, field, goTo, region, signInWith } from "./support/steps.ts";
import { dialog, goAhead, openTyping, reachProject, screenOf, startSession } from "./support/worktree-steps.ts";

/** Gives all that a page has sent as keystrokes and the last width that it asked for, from before it sealed them. */
async function recordTyping(page: Page) {
  const sent = { typed: "", columns: 0 };
  await page.exposeFunction("noteSealing", (payload: number[]) => {
    const message = decodeTerminal(Uint8Array.from(payload));
    if (message?.type === "input") sent.typed += Buffer.from(message.bytes).toString();
    if (message?.type === "resize") sent.columns = message.columns;
  });
  await page.addInitScript(`if (crypto.subtle) {
    const encrypt = crypto.subtle.encrypt.bind(crypto.subtle);
    crypto.subtle.encrypt = (algorithm, key, payload) => {
      noteSealing([...payload]);
      return encrypt(algorithm, key, payload);
    };
  }`);
  return sent;
}

async function sendMessage(page: Page, text: string) {
  await field(page, "Message").fill(text);
  await button(page, "Send").click();
  await expect(field(page, "Message")).toHaveValue("");
}

test("a linked browser types into a shell that fits its window, while another watches", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer();
  const sent = await recordTyping(page);
  const orders = recordOrders(page);
  await reachProject(page, world);
  await startSession(page, { prompt: "seq -f line-%g 200" });
  await expect(screenOf(page)).toContainText("line-200");
  await openTyping(page);

  const watcher = await page.context().newPage();
  await watcher.goto(page.url());
  await expect(screenOf(watcher)).toContainText("line-200");
  await screenOf(watcher).hover({ force: true });
  await expect(async () => {
    await watcher.mouse.wheel(0, -2000);
    expect(await screenOf(watcher).innerText()).toMatch(/line-1\s/);
  }).toPass({ intervals: [10] });
  const finger = await watcher.context().newCDPSession(watcher);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 500, y: 500 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 500, y: 200 }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect.poll(() => screenOf(watcher).innerText()).not.toMatch(/line-1\s/);
  await watcher.reload();

  // The program asks what its terminal is, where the cursor is and for its colour, and turns focus reports on.
  // It waits for the keeper's answer, which ends in R, and then gives a browser a second to add one.
  const asking = String.raw`printf '\e[c\e[6n\e]11;?\a\e[?1004h\e[?1004l'; read -rs -d R; read -rst 1 -d ''; echo asked-$((1 + 1))`;
  await page.keyboard.type(`${asking}\n`);
  await expect(screenOf(page)).toContainText("asked-2");
  await expect(screenOf(watcher)).toContainText("asked-2");
  expect(sent.typed).toBe(`${asking}\r`);

  const columns = async (mark: string) => {
    await page.keyboard.type(`echo ${mark}=$(tput cols)\n`);
    const found = new RegExp(`${mark}=(\\d+)`);
    // A resize blanks the screen for a moment, so the reading that matched is the one to keep.
    let shown = "";
    await expect(async () => {
      shown = await screenOf(page).innerText();
      expect(shown).toMatch(found);
    }).toPass({ timeout: 30_000 });
    return Number(found.exec(shown)[1]);
  };
  const wide = await columns("wide");

  await test.step("a window that narrows and widens again before the computer has answered", async () => {
    process.kill(world.system.pid(), "SIGSTOP");
    try {
      await page.setViewportSize(PHONE);
      await expect.poll(() => sent.columns).toBeLessThan(wide);
      await page.setViewportSize(DESK);
      await expect.poll(() => sent.columns).toBe(wide);
    } finally {
      process.kill(world.system.pid(), "SIGCONT");
    }
    expect(await columns("back")).toBe(wide);
  });

  await page.setViewportSize({ width: 800, height: 900 });
  await expect.poll(() => columns(`narrow${Date.now()}`)).toBeLessThan(wide);
  await look(page, "session-shell");
  expect(orders.filter(({ action }) => action.type === "open_input")).toHaveLength(1);

  await page.keyboard.press("Control+]");
  await expect(region(page, "Terminal").getByRole("textbox")).not.toBeFocused();
});

test("a phone types nothing without a code, and then sends messages and keys", async ({
  page,
  joinServer,
  openBrowser,
  expectedErrors,
}) => {
  const world = await joinServer();
  const configure = async (name: string, value: string) =>
    expect((await world.system.handback(["config", "set", name, value])).stderr).toBe("");
  await reachProject(page, world);
  await startSession(page, { label: "Chores", prompt: "echo ready-$((1 + 1))" });
  const address = page.url();
  const authenticator = await enrol(page);
  await expect(region(page, "Two-factor")).toContainText(": accepted");
  // With these settings, watching needs no code and typing does.
  await configure("remote-start", "ask");
  await configure("two-factor", "off");

  expectedErrors.push(/status of 401/);
  const phone = await openBrowser();
  const sent = await recordTyping(phone);
  await phone.setViewportSize(PHONE);
  await signInWith(phone, address, { recovery: authenticator.recoveryCodes[0] });
  await expect(screenOf(phone)).toContainText("ready-2");
  await screenOf(phone).click({ force: true, position: { x: 20, y: 20 } });
  await phone.keyboard.press("x");
  await expect(dialog(phone)).toContainText("Enter a code");
  await goAhead(phone, "Cancel");
  await field(phone, "Message").fill("touch early");
  await button(phone, "Send").click();
  await enterCode(phone, await authenticator.next());
  await expect(region(phone, "Terminal")).toContainText("Typing is on");
  await expect(field(phone, "Message")).toHaveValue("touch early");
  expect(sent.typed).toBe("");

  await sendMessage(phone, "echo one-$((1 + 1))\necho two-$((1 + 1))");
  await expect(screenOf(phone)).toContainText(/one-2\s*two-2/);
  await sendMessage(phone, "echo waits-$((1 + 1)); cat -v");
  await expect(screenOf(phone)).toContainText("waits-2");
  for (const key of ["Esc", "Tab", "Up", "Down", "Left", "Right", "Shift-Tab", "PgUp", "PgDn", "Enter"])
    await button(phone, key).click();
  await expect(screenOf(phone)).toContainText(/\^\[\s+\^\[\[A\^\[\[B\^\[\[D\^\[\[C\^\[\[Z\^\[\[5~\^\[\[6~/);
  await button(phone, "Ctrl-C").click();
  await sendMessage(phone, "echo status-$?");
  await expect(screenOf(phone)).toContainText("status-130");
  await expect(button(phone, "Send")).toBeInViewport();
  await look(phone, "session-phone");
  expect(existsSync(join(world.repository.folder, "early"))).toBe(false);

  await goTo(phone, "Projects");
  await phone.getByRole("link", { name: "Website" }).click();
  await button(phone, "New session in default").click();
  await field(phone, "First prompt").fill("Tidy up.");
  await goAhead(phone, "Start Claude Code");
  await expect(region(page, "Requests")).toContainText(/Start Claude Code in Website.*default.*Tidy up\./);
  await look(page, "request-session");
  await button(page, "Deny").click();
  await expect(region(phone, "Requests")).toBeHidden();

  await phone.goto(address);
  await openTyping(phone, button(phone, "Type here"));
  await configure("remote-start", "refuse");
  await expect(region(phone, "Terminal")).toContainText("Read-only");
  await expect(field(phone, "Message")).toBeHidden();
  await look(phone, "session-read-only");
  await configure("remote-start", "ask");
  await expect(region(phone, "Terminal")).toContainText("Typing has closed");
});

test("folder trust is answered with a phone's keys, and several lines reach Claude Code as one message", async ({
  page,
  joinServer,
}) => {
  const world = await joinServer({ claudeCode: { trustedFolders: [] } });
  const runs = world.model.script(async (agent) => {
    expect(agent.firstMessage).toContain("First line\nSecond line");
    await agent.say("Both lines came.");
  });
  await reachProject(page, world);
  await startSession(page, { run: "Claude Code" });
  await page.setViewportSize(PHONE);
  await goTo(page, "Inbox");
  await look(page, "inbox-session");
  await region(page, "Waiting for you").getByRole("link", { name: "trust this folder" }).click();
  await sendMessage(page, "Yes");
  await expect(region(page, "Conversation")).toContainText(/Yes\s*It waits .* trust the folder/);
  await look(page, "conversation-trust");
  await button(page, "Withdraw").click();
  await expect(page.getByRole("list", { name: "Messages that wait" })).toBeHidden();
  await button(page, "Answer in the terminal").click();
  await openTyping(page, button(page, "Type here"));
  await look(page, "session-trust");

  // Claude Code ignores keys for a moment after it shows a question.
  await expect(async () => {
    await button(page, "Down").click();
    await expect(screenOf(page)).toContainText(/❯\s*(\d\.)?\s*Yes/, { timeout: 2000 });
  }).toPass();
  await button(page, "Enter").click();
  await expect(region(page, "Session")).toContainText("idle");
  await sendMessage(page, "First line\nSecond line");
  await expect(screenOf(page)).toContainText("Both lines came.");
  await runs.finished();
  await look(page, "session-claude");
});
