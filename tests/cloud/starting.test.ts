import { randomUUID } from "node:crypto";
import { beforeAll, expect, test, vi } from "vitest";
import { listSecurityEvents } from "../../apps/cloud/src/core/accounts/security-log.ts";
import { expireCommands } from "../../apps/cloud/src/core/commands/delivery.ts";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { placeOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import {
  makeDefaultComputer,
  removeComputer,
  renameComputer,
} from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { readAccount } from "../../apps/cloud/src/core/context.ts";
import { updateProject } from "../../apps/cloud/src/core/projects/update-project.ts";
import * as waitModule from "../../apps/cloud/src/core/wait-for.ts";
import { pairWireComputer } from "../support/wire.ts";
import { MINUTE, useBench, withoutChange } from "./bench.ts";

const waitFor = vi.spyOn(waitModule, "waitFor");

const bench = useBench();
const OPEN = { twoFactor: "off", remoteStart: "auto" };
const find = async (name: string) => (await listComputers(bench.user.ctx)).find((computer) => computer.name === name);
const waitUpTo = (milliseconds: number) =>
  waitFor.mockImplementationOnce((services, wait) => waitFor(services, { ...wait, milliseconds }));

async function addComputer(name: string, { online = true, trust = OPEN, mcpServers = [] } = {}) {
  const computer = await pairWireComputer(bench.cloud, bench.user, name);
  const link = await computer.connect();
  const rest = {
    platform: "linux",
    version: "1",
    program: "handback",
    folders: [],
    linkedBrowsers: [],
    authenticators: [],
    passkeys: [],
    defaultAgent: "claude",
    maxSessions: 20,
  };
  link.send({ type: "describe", description: { ...rest, trust, agents: [{ name: "claude", mcpServers }] } });
  await link.call("is_watched", {});
  if (!online) link.socket.close();
  await vi.waitUntil(async () => (await find(name)).online === online, { timeout: 30_000 });
  return { ...computer, link };
}

let laptop: Awaited<ReturnType<typeof addComputer>>;
beforeAll(async () => {
  await addComputer("lab", { online: false, mcpServers: ["figma-desktop", "sentry"] });
  laptop = await addComputer("laptop", { mcpServers: ["Figma Desktop"] });
  await addComputer("vault", { online: false, trust: { twoFactor: "code", remoteStart: "ask" } });
});

/** Asks the laptop, which answers with the fact that `respond` makes of the order. */
async function ask(respond, input = {}, agent = bench.hosted) {
  const task = await bench.addTask();
  waitUpTo(MINUTE);
  const asked = agent.call("start_session", { task, computer: "LAP", ...input });
  const { order, sender } = await laptop.link.nextCommand();
  expect(sender.kind).toBe("agent");
  await laptop.link.tell(respond(order));
  return { task, order, text: await asked };
}
const outcome = (given: object) => (order) => ({ type: "outcome", commandId: order.id, outcome: given });
const waits = ({ id, action, expiresAt }) => ({
  type: "request",
  request: { id, action, expiresAt, askedBy: "Test", proof: "agent" },
});

test.each([
  [{ state: "done", sessionId: "0123abcd-0000-4000-8000-000000000000" }, /Started session 0123abcd on laptop/],
  [{ state: "refused", needs: "here", reason: "Not from elsewhere." }, /refused on laptop: Not from elsewhere/],
  [{ state: "refused" }, /refused on laptop\.$/],
  [{ state: "failed", reason: "No such folder." }, /failed on laptop: No such folder/],
  [{ state: "refused", needs: "code" }, /second factor.*\/tasks\/P\d+-1/],
])("start_session tells a hosted or local agent of the outcome %j", async (given, words) => {
  for (const agent of [bench.hosted, bench.local]) {
    bench.project = await bench.addProject();
    expect((await ask(outcome(given), {}, agent)).text).toMatch(words);
  }
});

test("a start in an app says who finishes it", async () => {
  const { text, order } = await ask(outcome({ state: "done", sessionId: randomUUID() }), {
    where: "desktop",
    agent: "codex",
  });
  expect(order.action).toMatchObject({ where: "desktop", agent: "codex" });
  expect(text).toContain("user moves the task to review");
});

test("a request that waits is listed and not made twice, and after 10 minutes it expires, saying why", async () => {
  const { task, text, order } = await ask(waits);
  expect(text).toMatch(/waits for the user.*Do not ask again/);
  expect(await listRequests(bench.user.ctx)).toMatchObject([
    { id: order.id, computerName: "laptop", action: order.action },
  ]);
  await bench.hosted.refuses("start_session", { task, computer: "laptop" }, "already waiting");
  bench.cloud.advanceClock(10 * MINUTE);
  expect(await listRequests(bench.user.ctx)).toEqual([]);
  await expireCommands(bench.cloud.services);
  expect(await bench.hosted.call("get_task", { task })).toContain("Nobody allowed it in time");
  expect((await listSecurityEvents(bench.user.ctx, {})).events[0].text).toMatch(
    new RegExp(`Start ${task}.*laptop.*as an agent elsewhere: expired`),
  );

  await bench.takeUp(task);
  expect(await bench.hosted.call("get_task", { task })).not.toContain("Nobody allowed it in time");
});

test("for its own computer an agent's request waits for the user, and the cloud starts nothing", async () => {
  const task = await bench.addTask({ needs: ["sentry"] });
  for (const agent of [bench.local, await bench.launch(await bench.addTask())]) {
    const { text, request } = await withoutChange(bench.cloud, () => agent.attempt("start_session", { task }));
    expect(text).toMatch(/10 minutes.*Do not ask again/);
    expect(request).toMatchObject({ type: "start", task: { key: task } });
  }
});

test("a hosted agent's start goes by name, task, project, needs (online first) and default", async () => {
  async function routeOf(fields: object, input = {}) {
    const task = await bench.addTask(fields);
    waitUpTo(0);
    return /Sent to (\w+), which (?:has not answered|is offline.*10 minutes)/.exec(
      await bench.hosted.call("start_session", { task, ...input }),
    )[1];
  }
  expect(await routeOf({})).toBe("desk");
  expect(await routeOf({ needs: ["FIGMA desktop"] })).toBe("laptop");
  expect(await routeOf({ needs: ["figmadesktop", "Sentry"] })).toBe("lab");
  expect(await routeOf({ needs: ["sentry"], done_by: "codex" })).toBe("desk");
  expect(await routeOf({ needs: ["sentry"] }, { computer: laptop.computerId })).toBe("laptop");
  await updateProject(bench.user.ctx, { project: bench.project, computerId: laptop.computerId });
  expect(await routeOf({ needs: ["sentry"] })).toBe("laptop");
  expect(await routeOf({ computer: "lab" })).toBe("lab");
  bench.cloud.advanceClock(10 * MINUTE);
  await expireCommands(bench.cloud.services);
});

test("start_session is refused for a busy task, a tied one and an unclear computer", async () => {
  const task = await bench.addTask({ computer: "lab" });
  for (const { refuses } of [bench.hosted, bench.local]) {
    await refuses("start_session", { task, computer: "desk" }, "tied to another computer");
    await refuses("start_session", { task, computer: "la" }, "several computers");
    await refuses("start_session", { task, computer: "nowhere" }, "desk, lab, laptop");
  }
  await bench.hosted.refuses("start_session", { task }, await bench.takeUp(task));
});

test("an offline computer that needs a factor is not waited for: the agent gets the link", async () => {
  const task = await bench.addTask();
  expect(
    await withoutChange(bench.cloud, () => bench.hosted.call("start_session", { task, computer: "vault" })),
  ).toContain(`/tasks/${task}`);
});

test("ten launches wait for an offline computer, even when asked for at once, and reach it when it connects", async () => {
  const attic = await addComputer("attic", { online: false });
  const tasks = await Promise.all(Array.from({ length: 12 }, () => bench.addTask({ computer: "attic" })));
  const results = await Promise.all(tasks.map((task) => bench.hosted.attempt("start_session", { task })));
  expect(results.filter(({ text }) => text.includes("10 launches are already waiting"))).toHaveLength(2);
  bench.cloud.advanceClock(9 * MINUTE);
  const link = await attic.connect();
  for (let received = 0; received < 10; received++)
    expect(tasks).toContain((await link.nextCommand()).order.action.task.key);
  await removeComputer(bench.user.ctx, attic);
});

test("list_computers says what each has and would do with this caller's request", async () => {
  const text = await bench.hosted.call("list_computers");
  expect(text).toMatch(/^desk .*online · default/);
  expect(text).toMatch(/lab .*offline, last seen .* UTC.*at once\n {2}claude: figma-desktop, sentry/);
  expect(text).toMatch(/vault .*second factor/);
  expect(await bench.speakFor({ local: true }, laptop.link).call("list_computers")).toMatch(
    /laptop .*this computer.*would ask the user/,
  );
});

test("a computer is renamed, made the default and removed, which cuts its link and stops its session", async () => {
  const { ctx } = bench.user;
  const { computerId, link, greet } = await addComputer("spare");
  await expect(renameComputer(ctx, { computerId, name: "DESK" })).rejects.toThrow("already have");
  await renameComputer(ctx, { computerId, name: "shed" });
  await makeDefaultComputer(ctx, { computerId });
  const defaults = async () =>
    (await listComputers(ctx)).filter((computer) => computer.isDefault).map(({ name }) => name);
  expect(await defaults()).toEqual(["shed"]);

  const task = await bench.addTask({ computer: "shed" });
  const { session } = await bench.launch(task, link);
  expect((await bench.detail(task)).sessions[0].computerName).toBe("shed");
  await removeComputer(ctx, { computerId });
  for (const socket of [link, await greet()]) expect((await socket.closed).reason).toContain("Pair it again");
  expect(await defaults()).toEqual(["desk"]);
  expect(await bench.states(task)).toEqual(["todo", "stopped"]);
  await bench.hosted.call("close_session", { session });
  expect(await bench.states(task)).toEqual(["todo", "closed"]);
});

test("an order whose id another account has used is refused", async () => {
  const id = randomUUID();
  const place = async (user) => {
    const { computerId } = await pairWireComputer(bench.cloud, user, "attic");
    const expiresAt = bench.cloud.services.now().getTime() + MINUTE;
    const order = { id, computerId, expiresAt, action: { type: "stop", sessionId: randomUUID(), run: 1 } };
    return readAccount(user.ctx, (tx) => placeOrder(tx, { order, text: JSON.stringify(order) }));
  };
  await place(bench.user);
  await expect(place(await bench.cloud.addUser())).rejects.toThrow("id is in use");
});
