import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { linkProof, readLinkOffer } from "@handback/protocol/commands/linking";
import type { Action, Order } from "@handback/protocol/commands/order";
import { exportPublicKey, signCommand, signText } from "@handback/protocol/commands/signatures";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { Unanswered } from "../link/connection.ts";
import { parseSetting, Settings } from "../store/settings.ts";
import { CommandDispatcher } from "./command-dispatcher.ts";
import { JobRunner, type RunnerParts } from "./job-runner.ts";
import { Ledger } from "./ledger.ts";
import { LinkedBrowsers } from "./linked-browsers.ts";
import { Proofs } from "./proofs.ts";
import { Requests } from "./requests.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const cloudKey = generateKeyPairSync("ed25519").privateKey;
const pairing = {
  url: "https://handback.example.com",
  computerId: randomUUID(),
  cloudKey: exportPublicKey(cloudKey),
  identity: "abcd",
};
const newBrowser = () => generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
const START: Action = {
  type: "start",
  project: { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" },
  task: { id: randomUUID(), key: "DEV-1", title: "Greet", description: "Say hello", doneWhen: [], reply: null },
  agent: "claude",
  where: "terminal",
  buildsOn: [],
};

async function linkAction(url: string, browser: KeyObject) {
  const publicKey = exportPublicKey(browser);
  const proof = await linkProof(readLinkOffer(new URL(url).hash)?.secret ?? "", publicKey);
  return {
    type: "link_browser",
    publicKey,
    proof: Buffer.from(proof).toString("base64url"),
    label: "Firefox",
  } as const;
}

async function setUp() {
  const paths = scratchHome();
  // Far from this computer's own clock, which must not matter.
  const time = { now: 1000 * DAY, hasSlipped: false };
  const clock = {
    now: () => time.now,
    hasSlipped: () => time.hasSlipped,
    floor: () => time.now,
    isAhead: () => false,
    mayHaveSwept: () => false,
  };
  const [act, report, log] = [vi.fn<RunnerParts["act"]>(async () => {}), vi.fn(), vi.fn()];
  const browsers = new LinkedBrowsers(paths, clock.now);
  const parts = {
    settings: new Settings(paths),
    ledger: new Ledger(paths, log),
    browsers,
    clock,
    act,
    log,
    link: { askTime: vi.fn() },
  };
  const proofs = new Proofs({ ...parts, paths }, clock.now);
  function newDispatcher() {
    const runner = new JobRunner({ ...parts, outboxSender: { report } });
    const requests = new Requests({
      ...parts,
      outboxSender: { report },
      runner,
      proofs,
      checkRequest: async () => "/code",
    });
    const dispatcher = new CommandDispatcher({ ...parts, program: "handback", proofs, runner, requests });
    return Object.assign(dispatcher, { runner, requests, finishInterrupted: () => runner.finishInterrupted() });
  }
  const linked = newBrowser();
  await browsers.link(pairing.computerId, await linkAction(browsers.offer(pairing).url, linked));

  function command(changes: Partial<Order> = {}, browser: KeyObject | null = linked) {
    const fields = { id: randomUUID(), computerId: pairing.computerId, expiresAt: time.now + MINUTE, action: START };
    const order = JSON.stringify({ ...fields, ...changes });
    const signed = browser && { publicKey: exportPublicKey(browser), signature: signText(browser, "order", order) };
    return signCommand(cloudKey, { order, sender: { kind: "person", name: "Owner", browser: signed ?? undefined } });
  }
  const outcomes = () => report.mock.calls.map(([fact]) => fact.outcome);
  return { ...parts, proofs, time, linked, dispatcher: newDispatcher(), newDispatcher, command, outcomes };
}

test("a command acts once, however often it comes, also after a restart", async () => {
  const { dispatcher, newDispatcher, command, act, outcomes } = await setUp();
  const start = command();
  await Promise.all([dispatcher.receive(start, pairing), dispatcher.receive(start, pairing)]);
  await newDispatcher().receive(start, pairing);
  expect(act).toHaveBeenCalledOnce();
  expect(outcomes()).toEqual(Array(2).fill({ state: "done", proof: "linked_browser" }));
});

test("altered and misaddressed commands are logged, and do not use up the genuine command's id", async () => {
  const { dispatcher, command, act, log, outcomes } = await setUp();
  const id = randomUUID();
  const genuine = command({ id });
  await dispatcher.receive({ ...genuine, body: genuine.body.replace("Say hello", "Say goodbye") }, pairing);
  await dispatcher.receive(command({ id, computerId: randomUUID() }), pairing);
  expect(log.mock.calls.join("\n")).toMatch(/server's signature.*\n.*another computer/);
  expect(act).not.toHaveBeenCalled();
  expect(outcomes()).toEqual([]);

  await dispatcher.receive(genuine, pairing);
  expect(outcomes()).toMatchObject([{ state: "done" }]);
});

test("expired commands and those dated too far ahead are refused", async () => {
  const { dispatcher, command, act, time, outcomes } = await setUp();
  await dispatcher.receive(command({ expiresAt: time.now }), pairing);
  const ahead = command({ expiresAt: time.now + DAY });
  await dispatcher.receive(ahead, pairing);
  expect(outcomes()).toHaveLength(1);
  await dispatcher.receive(ahead, pairing);
  expect(act).not.toHaveBeenCalled();
  expect(outcomes()).toMatchObject([{ state: "refused" }, { state: "refused" }]);
});

test("a command that has been forgotten has expired, so it still cannot act again", async () => {
  const { dispatcher, command, act, time, ledger } = await setUp();
  const id = randomUUID();
  const start = command({ id });
  await dispatcher.receive(start, pairing);
  await dispatcher.finishInterrupted();
  expect(ledger.find(id)).toBeDefined();
  time.now += DAY;
  await dispatcher.finishInterrupted();
  expect(ledger.find(id)).toBeUndefined();
  await dispatcher.receive(start, pairing);
  expect(act).toHaveBeenCalledOnce();
});

test("with no factor only a linked browser starts anything, and not under passkey; anyone signed in may stop", async () => {
  const { dispatcher, command, act, settings, outcomes } = await setUp();
  await dispatcher.receive(command({}, null), pairing);
  await dispatcher.receive(command({}, newBrowser()), pairing);
  await settings.change(parseSetting("two-factor", "passkey"));
  await dispatcher.receive(command(), pairing);
  expect(outcomes().map(({ state, proof }) => `${state} ${proof}`)).toEqual([
    "refused none",
    "refused none",
    "refused linked_browser",
  ]);
  expect(act).not.toHaveBeenCalled();

  await dispatcher.receive(command({ action: { type: "stop", sessionId: randomUUID(), run: 1 } }, null), pairing);
  expect(act).toHaveBeenCalledOnce();
});

test("a crash or a dropped link leaves a command to be finished, and only then is its outcome reported", async () => {
  const { dispatcher, newDispatcher, command, act, outcomes } = await setUp();
  const start = command();
  act.mockReturnValueOnce(new Promise(() => {})).mockRejectedValueOnce(new Unanswered("The link dropped."));
  void dispatcher.receive(start, pairing);
  await expect.poll(() => act).toHaveBeenCalled();
  const restarted = newDispatcher();
  await restarted.receive(start, pairing);
  expect(outcomes()).toEqual([]);

  await restarted.finishInterrupted();
  await restarted.finishInterrupted();
  expect(act.mock.calls.map(([, wasInterrupted]) => wasInterrupted)).toEqual([false, true, true]);
  expect(outcomes()).toMatchObject([{ state: "done" }]);
});

test("a secret links one browser, once, and only with a proof over that browser's key", async () => {
  const { browsers } = await setUp();
  const { url, page } = browsers.offer(pairing);
  const [first, second] = await Promise.all([linkAction(url, newBrowser()), linkAction(url, newBrowser())]);
  const link = (action: typeof first) => browsers.link(pairing.computerId, action);
  expect(await link({ ...second, proof: first.proof })).toBe(false);
  expect(await link({ ...second, proof: "AAAA" })).toBe(false);
  expect((await Promise.all([link(first), link(second)])).sort()).toEqual([false, true]);
  expect(existsSync(page)).toBe(false);
  expect(browsers.keys(randomUUID())).toEqual([]);
});

test("a secret lapses within minutes", async () => {
  const { browsers } = await setUp();
  const action = await linkAction(browsers.offer(pairing).url, newBrowser());
  vi.setSystemTime(Date.now() + 6 * MINUTE);
  onTestFinished(() => void vi.useRealTimers());
  expect(await browsers.link(pairing.computerId, action)).toBe(false);
});

test("a browser stays linked while it is used, and not after 30 unused days", async () => {
  const { dispatcher, command, time, outcomes } = await setUp();
  for (const days of [29, 29, 31]) {
    time.now += days * DAY;
    await dispatcher.receive(command(), pairing);
  }
  expect(outcomes().map(({ state }) => state)).toEqual(["done", "done", "refused"]);
});

test("after a sleep the time is asked for, and no command is judged meanwhile", async () => {
  const { dispatcher, command, time, link, outcomes } = await setUp();
  time.hasSlipped = true;
  await dispatcher.receive(command(), pairing);
  expect(link.askTime).toHaveBeenCalledOnce();
  expect(outcomes()).toEqual([]);
});

test("a Stop acts although it cannot be recorded", async () => {
  const { dispatcher, command, ledger, act } = await setUp();
  vi.spyOn(ledger, "record").mockImplementation(() => {
    throw new Error("ENOSPC");
  });
  await dispatcher.receive(command({ action: { type: "stop", sessionId: randomUUID(), run: 1 } }), pairing);
  expect(act).toHaveBeenCalledOnce();
});

test("an interrupted job does not outlast its key or its pairing", async () => {
  const { dispatcher, command, act, proofs } = await setUp();
  const askedBy = { proof: "linked_browser", browserKey: "removed" } as const;
  expect(() => proofs.checkStillAllowed({ id: randomUUID(), expiresAt: 0, action: START, askedBy })).toThrow("changed");
  act.mockRejectedValueOnce(new Unanswered("Dropped."));
  await dispatcher.receive(command(), pairing);
  dispatcher.runner.abandonAll();
  await dispatcher.finishInterrupted();
  expect(act).toHaveBeenCalledOnce();
});

test("a request cannot take the short id of one that was denied, also after a restart", async () => {
  const { dispatcher, newDispatcher, time } = await setUp();
  const askedBy = { proof: "agent_here" } as const;
  const newRequest = () => ({
    id: `12345678${randomUUID().slice(8)}`,
    expiresAt: time.now + MINUTE,
    action: START,
    askedBy,
  });
  const first = newRequest();
  await dispatcher.requests.holdLaunch(first);
  dispatcher.requests.deny(first.id, { id: randomUUID(), by: { proof: "command" } });
  await expect(dispatcher.requests.holdLaunch(newRequest())).rejects.toThrow("starts like");
  await expect(newDispatcher().requests.holdLaunch(newRequest())).rejects.toThrow("starts like");
});
