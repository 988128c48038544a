// A phone with a passkey and a computer that requires one, with the real Claude Code. Both reach the server through a
// proxy that records all that it is sent and sends.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Agent } from "../support/model/conversation.ts";
import { outputOf } from "../support/program.ts";
import { prepareRecordingProxy } from "../support/recording-proxy.ts";
import { taskWorktree } from "../support/repository.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { createPasskey, plugInAuthenticator } from "./support/passkey.ts";
import { callAction } from "./support/server-actions.ts";
import { button, field, OWNER, region, signIn, workspaceOf } from "./support/steps.ts";
import { dialog, openTyping, screenOf } from "./support/worktree-steps.ts";

const SECRETS = {
  printed: "PrintedOnlyOnScreen",
  sent: "SentOnlyAsMessage",
  keys: "TypedOnlyAsKeys",
  code: "OnlyInTheDiff",
};
const ANSWER = "Answered in the open";

const cleanups: (() => unknown)[] = [];
test.afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

const call = async (agent: Agent, tool: string, input: object = {}) =>
  (await agent.callTool(`mcp__handback__${tool}`, { task: "WEB-1", ...input })).text;

test("a phone starts, answers, types and merges with a touch each, and the server sees no terminal or diff", async ({
  page: phone,
  startWorld,
  expectedErrors,
}) => {
  const proxy = await prepareRecordingProxy();
  cleanups.push(proxy.close);
  const { system, model, repository } = await startWorld({
    args: ["up", "--no-relay"],
    environment: { HANDBACK_URL: proxy.url },
  });
  await proxy.start(system.port);
  const handback = (...words: string[]) => outputOf(system.handback(words));
  const admin = (command: string, input?: string) => outputOf(system.cloud(["admin", command, OWNER.email], { input }));
  await admin("create-user", OWNER.password);
  await handback("pair", proxy.url, await admin("pair-code"), "--name", "Laptop", "--remote-start", "auto");
  const relay = system.launchRelay();
  cleanups.push(() => relay.child.kill());
  await relay.waitFor(/Connected to/);
  await handback("project", "add", repository.folder, "--key", "WEB");

  await phone.setViewportSize(PHONE);
  const authenticator = await plugInAuthenticator(phone);
  await phone.goto(`${proxy.url}/signin`);
  await look(phone, "passkey-sign-in");
  await signIn(phone);
  await expect(phone).toHaveURL(/\/w\//);
  const home = `${proxy.url}/w/${workspaceOf(phone)}`;
  await callAction(phone, "createTaskAction", workspaceOf(phone), {
    project: "WEB",
    title: "Greet the world",
  });
  const inDialog = (name: string) => dialog(phone).getByRole("button", { name, exact: true });

  /** Adds the account's only factor, and runs the line that the page gives. */
  async function addPasskey(name: string) {
    const printed = await createPasskey(phone, system, home, name);
    await expect(region(phone, "Passkeys")).toContainText("Laptop: accepted");
    await expect(region(phone, "Passkeys").getByRole("listitem")).toContainText(/(\w{4}-){7}\w{4}/.exec(printed)[0]);
  }

  await test.step("one line makes the computer accept and require a new passkey", async () => {
    await phone.goto(`${home}/computers`);
    await expect(region(phone, "Laptop")).toContainText("Recommended: add a passkey");
    await expect(region(phone, "Laptop")).toContainText(
      JSON.parse(await handback("status", "--json")).computer.fingerprint,
    );
    await addPasskey("Phone");
    expect(await handback("config", "get", "two-factor")).toBe("passkey");
    await phone.goto(`${home}/computers`);
    await expect(region(phone, "Laptop")).toContainText("Phone: accepted");
    await look(phone, "passkey-computers");
  });

  await test.step("the passkey signs in alone, and after the password", async () => {
    expectedErrors.push(/status of 401/);
    for (const isAlone of [true, false]) {
      await phone.goto("about:blank");
      await phone.context().clearCookies();
      await phone.goto(`${home}/tasks/WEB-1`);
      if (!isAlone) await signIn(phone);
      await button(phone, isAlone ? "Continue with a passkey" : "Use a passkey").click();
      await expect(phone.getByRole("heading", { name: "Greet the world" })).toBeVisible();
      expect(authenticator.takeTouches()).toBe(1);
    }
  });

  const run = model.script(async (agent) => {
    await call(agent, "start_task");
    let answer = "No answer yet";
    while (answer.startsWith("No answer yet")) answer = await call(agent, "ask_user", { question: "Which greeting?" });
    expect(answer).toContain(ANSWER);
    await agent.say(SECRETS.printed);
    expect(await agent.nextMessage()).toContain(SECRETS.sent);
    await agent.say("Go on.");
    expect(await agent.nextMessage()).toContain(SECRETS.keys);
    writeFileSync(join(taskWorktree(repository.folder, "WEB-1"), "greeting.txt"), `${SECRETS.code}\n`);
    await call(agent, "finish_task", { summary: "It greets." });
  });

  await test.step("a start takes one touch, after a failed one and a lost answer too, and shows the terminal", async () => {
    await button(phone, "Start").click();
    await expect(dialog(phone)).toContainText("You will be asked for your passkey.");
    await authenticator.recognise(false);
    await button(phone, "Start Claude Code").click();
    await expect(phone.getByRole("dialog", { name: "Confirm with your passkey" })).toContainText(
      "No passkey was given",
    );
    await look(phone, "passkey-prompt");
    await authenticator.recognise(true);

    expectedErrors.push(/ERR_FAILED/);
    let isLost = false;
    await phone.route("**/tasks/WEB-1", (route) => {
      if (isLost || route.request().method() !== "POST") return route.fallback();
      isLost = true;
      return route.abort();
    });
    await button(phone, "Use passkey").click();
    await expect(dialog(phone).getByRole("alert")).toContainText("did not answer");
    await button(phone, "Start Claude Code").click();
    await expect(region(phone, "History")).toContainText("from elsewhere, with a passkey");
    await expect(region(phone, "Conversation")).toContainText("Which greeting?");
    await button(phone, "Terminal").click();
    await expect(screenOf(phone)).toContainText("handback");
    expect(authenticator.takeTouches()).toBe(1);
  });

  await test.step("an answer takes one touch", async () => {
    await field(phone, "Your answer").fill(ANSWER);
    await button(phone, "Send answer").click();
    await expect(screenOf(phone)).toContainText(SECRETS.printed);
    expect(authenticator.takeTouches()).toBe(1);
  });

  await test.step("a message takes one touch, typing one however much is typed, and a reload none", async () => {
    await phone.reload();
    await expect(screenOf(phone)).toContainText(SECRETS.printed);
    await field(phone, "Message").fill(SECRETS.sent);
    await button(phone, "Send").click();
    await expect(screenOf(phone)).toContainText("Go on.");
    expect(authenticator.takeTouches()).toBe(1);
    await openTyping(phone, button(phone, "Type here"));
    await phone.keyboard.insertText(SECRETS.keys);
    await expect(screenOf(phone)).toContainText(SECRETS.keys);
    await button(phone, "Enter").click();
    await run.finished();
    expect(authenticator.takeTouches()).toBe(1);
  });

  await test.step("a browser that knows the computer by another key shows nothing of it", async () => {
    await expect(region(phone, "Changes")).toContainText(SECRETS.code);
    const { id } = JSON.parse(await handback("status", "--json")).computer;
    await phone.evaluate(`new Promise((resolve) => {
      indexedDB.open("keyval-store").onsuccess = ({ target }) => {
        const transaction = target.result.transaction("keyval", "readwrite");
        transaction.objectStore("keyval").put("0000-".repeat(7) + "0000", "identity:${id}");
        transaction.oncomplete = resolve;
      };
    })`);
    await phone.reload();
    await expect(region(phone, "Changes").getByRole("alert")).toContainText("The identity of Laptop has changed");
    await expect(region(phone, "Changes")).not.toContainText(SECRETS.code);
    await region(phone, "Changes").scrollIntoViewIfNeeded();
    await look(phone, "passkey-identity");
    await region(phone, "Changes").getByRole("button", { name: "Trust the new key" }).click();
    await inDialog("Trust the new key").click();
    await expect(region(phone, "Changes")).toContainText(SECRETS.code);
  });

  await test.step("a lost passkey is replaced at the computer, and its viewing ends with it", async () => {
    await authenticator.lose();
    const [lost] = JSON.parse(await handback("keys", "--json"));
    await phone.goto("about:blank");
    expect(await handback("keys", "remove", lost.id)).toContain("No passkey is accepted here");
    await admin("reset-two-factor");
    await phone.goto(home);
    await signIn(phone);
    await expect(phone).toHaveURL(home);
    await addPasskey("New phone");
    await phone.goto(`${home}/tasks/WEB-1`);
    await expect(region(phone, "Changes")).toContainText("The diff needs your passkey");
    await region(phone, "Changes").scrollIntoViewIfNeeded();
    await look(phone, "passkey-to-view");
    await region(phone, "Changes").getByRole("button", { name: "Use passkey" }).click();
    await expect(region(phone, "Changes")).toContainText(SECRETS.code);
    expect(authenticator.takeTouches()).toBe(1);
  });

  await test.step("a merge takes one touch", async () => {
    await button(phone, "Merge").click();
    await inDialog("Merge").click();
    await expect(inDialog("Mark done")).toBeEnabled();
    expect(readFileSync(join(repository.folder, "greeting.txt"), "utf8")).toBe(`${SECRETS.code}\n`);
    expect(authenticator.takeTouches()).toBe(1);
  });

  await test.step("none of the terminal or the diff passed the server as plain text", async () => {
    const recorded = proxy.recorded();
    const where = proxy.pathsWith;
    // The record does hold both sockets' frames, both ways, and what is not sealed is found in it.
    const frames = recorded.filter(({ isFrame }) => isFrame).map(({ path, toServer }) => `${path} ${toServer}`);
    expect(new Set(frames).size).toBe(4);
    expect(where(ANSWER)).toEqual(expect.arrayContaining(["/api/relay/link", expect.stringContaining("/tasks/")]));
    for (const secret of Object.values(SECRETS)) expect(where(secret), secret).toEqual([]);
  });
});
