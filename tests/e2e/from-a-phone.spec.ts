// Starting from a browser that is not linked: two cloud processes on one Redis, two relays, and the real Claude Code.

import { randomBytes } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { authorization, register } from "../oauth/flow.ts";
import { outputOf } from "../support/program.ts";
import { startTestRedis } from "../support/redis.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { enrol, enterCode } from "./support/authenticator.ts";
import { test, type World } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { callAction, recordOrders, unsignedOrder } from "./support/server-actions.ts";
import {
  alert,
  allow,
  button,
  confirm,
  field,
  goTo,
  OWNER,
  reachTask,
  region,
  signIn,
  signInWith,
  start,
  workspaceOf,
} from "./support/steps.ts";

const servers: { stop(): Promise<void> }[] = [];

test.afterAll(() => Promise.all(servers.map((server) => server.stop())));

/** Gives the keys of the tasks that the real Claude Code has taken up there. */
function watchAgents({ model }: World) {
  const taken: string[] = [];
  model.script(async (agent) => {
    const [task] = /WEB-\d/.exec(agent.firstMessage);
    await agent.callTool("mcp__handback__start_task", { task });
    taken.push(task);
    await agent.say(`At work on ${task}.`);
  });
  return taken;
}

test("a phone starts agents with a code, as each computer's settings say", { tag: "@services" }, async ({
  page: desk,
  startWorld,
  openBrowser,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(/status of 401/);
  const redis = await startTestRedis();
  const postgres = await startPrivatePostgres({ home: makeScratchFolder(), durable: false });
  servers.push(redis, postgres);
  const environment = {
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    HANDBACK_SECRET: randomBytes(32).toString("hex"),
  };
  const first = await startWorld({ environment });
  const second = await startWorld({ args: ["serve"], environment: { ...environment, HANDBACK_URL: first.system.url } });
  const [onFirst, onLaptop] = [watchAgents(first), watchAgents(second)];
  const set = ({ system }: World, value: string) => outputOf(system.handback(["config", "set", "remote-start", value]));

  await reachTask(desk, first);
  const home = `${first.system.url}/w/${workspaceOf(desk)}`;
  for (const title of ["Second task", "Third task", "Fourth task"]) {
    await callAction(desk, "createTaskAction", workspaceOf(desk), {
      project: "WEB",
      title,
      description: `Text of the ${title}`,
    });
  }
  const authenticator = await enrol(desk);
  await expect(region(desk, "Two-factor")).toContainText(": accepted");
  await look(desk, "enrolled");

  // The code from the enrolment still counts, so pairing asks for none.
  await goTo(desk, "Computers");
  await button(desk, "Add a computer").click();
  const code = (await desk.getByText(/^handback pair /).innerText()).split(" ").at(-1);
  await outputOf(second.system.handback(["pair", second.system.url, code, "--name", "Laptop"]));
  const relay = second.system.launchRelay();
  try {
    await expect(desk.getByText("Laptop is paired and online")).toBeVisible();
    await expect(region(desk, "Laptop")).toContainText("Phone: accepted");
    await outputOf(second.system.handback(["project", "add", second.repository.folder, "--key", "WEB"]));
    await set(second, "auto");
    await look(desk, "computers-two");
    await desk.getByRole("link", { name: "Use it from your phone" }).click();
    await expect(desk.getByRole("img", { name: "Done" })).toHaveCount(3);
    await look(desk, "phone-guide");

    const phone = await openBrowser();
    await phone.setViewportSize(PHONE);
    const orders = recordOrders(phone);
    await signInWith(phone, `${home}/tasks/WEB-1`, { recovery: authenticator.recoveryCodes[0] });
    const tablet = await openBrowser();
    await signInWith(tablet, `${home}/tasks/WEB-1`, { totp: await authenticator.next() });

    await test.step("under auto, only a good code starts it, and on the chosen computer", async () => {
      await button(phone, "Start").click();
      await phone.getByLabel("Computer", { exact: true }).selectOption("Laptop");
      await expect(phone.getByRole("dialog")).toContainText(
        "Laptop will start it at once. You will be asked for a code.",
      );
      await look(phone, "start-phone");
      await button(phone, "Start Claude Code").click();
      const prompt = phone.getByRole("dialog", { name: "Enter a code" });
      await expect(prompt).toContainText("A recovery code does not count");
      for (const bad of [await authenticator.used(), "000000", await authenticator.stale()]) {
        await enterCode(phone, bad);
        await expect(field(phone, "Code")).toHaveValue("");
        await expect(prompt.getByRole("alert")).toContainText("wrong, old or already used");
      }
      await look(phone, "code-prompt");
      expect(orders).toEqual([]);

      await enterCode(phone, await authenticator.next());
      await expect(region(phone, "Conversation")).toContainText("At work on WEB-1.");
      await expect(region(phone, "History")).toContainText(
        "On Laptop, from elsewhere, with a code. The computer did not ask first.",
      );
      expect([onFirst, onLaptop]).toEqual([[], ["WEB-1"]]);
      // The code that it signed in with counts.
      await expect(region(tablet, "Terminal")).toContainText("At work on WEB-1.");
    });

    await test.step("with no fresh code a terminal offers a button, and a browser that had one may go on viewing", async () => {
      await tablet.context().clearCookies({ name: /fresh-code/ });
      await tablet.reload();
      await expect(region(tablet, "Terminal")).toContainText("At work on WEB-1.");
      const stranger = await openBrowser();
      await signInWith(stranger, `${home}/tasks/WEB-1`, { recovery: authenticator.recoveryCodes[1] });
      await expect(button(stranger, "Enter a code")).toBeVisible();
      await expect(stranger.getByRole("dialog")).toBeHidden();
      await look(stranger, "terminal-code");
      await stranger.close();
    });

    await test.step("under ask, it waits in every browser until `handback allow`", async () => {
      await goTo(desk, "Computers");
      await button(desk, "Change settings").first().click();
      await desk.getByRole("radio", { name: "Ask first" }).check();
      await look(desk, "computer-settings");
      await button(desk, "Save settings").click();
      await expect(desk.getByRole("dialog")).toBeHidden();
      await goTo(desk, "Inbox");

      await phone.goto(`${home}/tasks/WEB-2`);
      await start(phone);
      for (const page of [phone, desk]) {
        await expect(region(page, "Requests")).toContainText(
          /Owner from elsewhere, with a code.*Text of the Second task/s,
        );
        await expect(region(page, "Requests")).toContainText(first.repository.folder);
      }
      await expect(region(desk, "Requests").getByRole("link").first()).toContainText("Second task");
      await expect(phone.getByText("Start waits to be allowed")).toBeVisible();
      await expect(button(phone, "Allow")).toBeHidden();
      await look(desk, "request-linked");
      await look(phone, "request-elsewhere");
      expect(onFirst).toEqual([]);

      const line = await phone.getByText(/ allow [0-9a-f]{8}$/).innerText();
      await outputOf(first.system.handback(line.split(" ").slice(-2)));
      for (const page of [phone, desk]) await expect(region(page, "Requests")).toBeHidden();
      await expect(region(phone, "History")).toContainText(
        "The computer asked first, and Owner allowed it with the handback command.",
      );
      await expect.poll(() => onFirst).toEqual(["WEB-2"]);
    });

    await test.step("the first answer in any browser closes it in the others", async () => {
      await phone.goto(`${home}/tasks/WEB-3`);
      await start(phone);
      for (const page of [desk, tablet]) await expect(region(page, "Requests")).toContainText("Third task");
      await button(tablet, "Deny").click();
      await expect(alert(phone)).toContainText("Start denied");
      await expect(region(desk, "Requests")).toBeHidden();
      await start(phone);
      await allow(desk);
      await expect(region(phone, "History")).toContainText("allowed it from a linked browser");
      await expect(region(tablet, "Requests")).toBeHidden();
    });

    await test.step("the computer itself refuses a start with no code, and under refuse one with a code", async () => {
      await phone.goto(`${home}/tasks/WEB-4`);
      await start(phone);
      await button(phone, "Deny").click();
      await expect(alert(phone)).toContainText("Start denied");
      const { computerId, action } = orders.findLast((order) => order.action.type === "start");
      const send = async (page: Page) =>
        (await callAction(page, "sendOrderAction", unsignedOrder(computerId, action))).value;
      expect(await send(tablet)).toMatchObject({ state: "refused", needs: "code" });
      await set(first, "refuse");
      expect(await send(phone)).toMatchObject({ state: "refused", needs: "here" });
      await expect(alert(phone)).toContainText(/Start refused.*remote-start setting is refuse/s);
      await button(phone, "Start").click();
      await expect(phone.getByRole("dialog")).toContainText("It refuses other devices");
      await expect(button(phone, "Start Claude Code")).toBeDisabled();
      expect([...onFirst, ...onLaptop]).not.toContain("WEB-4");
    });

    await desk.goto(`${home}/settings/log`);
    await expect(desk.getByRole("main")).toContainText(
      "Start WEB-1 with Claude Code, on Laptop. Sent by Owner from elsewhere, with a code: done.",
    );
    await look(desk, "security-log");
  } finally {
    await second.system.handback(["stop", "--all"]);
    relay.child.kill();
    await relay.finished;
  }
});

test("a change to the account asks for a code and then carries on, and a revoked sign-in ends at once", async ({
  page,
  context,
  joinServer,
  openBrowser,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const world = await joinServer();
  await reachTask(page, world);
  const authenticator = await enrol(page);
  await button(page, "Done").click();
  const other = await openBrowser();
  await signInWith(other, page.url(), { recovery: authenticator.recoveryCodes[0] });
  await page.reload();
  await expect(region(page, "Two-factor")).toContainText("9 recovery codes left");
  expect(await page.content()).not.toContain(authenticator.recoveryCodes[1]);
  await look(page, "security");
  const redirect_uri = "editor://mcp/back";
  const { client_id } = await register(world.system, { client_name: "Editor", redirect_uris: [redirect_uri] });
  const consent = await other.context().newPage();
  await other.context().clearCookies({ name: /fresh-code/ });
  await consent.goto(
    `${world.system.url}/oauth/authorize?${new URLSearchParams(authorization(client_id, { redirect_uri }).query)}`,
  );
  await button(consent, "Allow").click();
  await button(consent, "Use a recovery code").click();
  await enterCode(consent, authenticator.recoveryCodes[2], "Recovery code");
  await expect(consent.getByRole("main")).toContainText("Returning to editor://mcp");
  await consent.close();

  await confirm(page, "Revoke");
  await expect(field(other, "Email")).toBeVisible();

  await context.clearCookies({ name: /fresh-code/ });
  await button(page, "Renew").click();
  await page.getByRole("dialog").getByRole("button", { name: "Renew" }).click();
  await expect(field(page, "Code")).toBeFocused();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").getByRole("button", { name: "Renew" }).click();
  await enterCode(page, await authenticator.next());
  await expect(region(page, "Two-factor")).toContainText(/10 recovery codes left.*Save these/s);

  await page.getByLabel("Current password").fill(OWNER.password);
  await page.getByLabel("New password").fill("a newer made-up password");
  await button(page, "Change password").click();
  await expect(page.getByText("Your password is changed")).toBeVisible();
  await confirm(page, "Remove");
  await signIn(other, { ...OWNER, password: "a newer made-up password" });
  await expect(button(other, "Set up two-factor")).toBeVisible();
});
