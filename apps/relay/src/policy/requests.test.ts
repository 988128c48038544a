import { generateKeyPairSync, randomUUID } from "node:crypto";
import type { Action } from "@handback/protocol/commands/order";
import { exportPublicKey, signCommand, signText } from "@handback/protocol/commands/signatures";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { forwardTool } from "../mcp/forward-tool.ts";
import { acceptAuthenticator, pairingFile, removeAuthenticator } from "../store/pairing.ts";
import { Settings } from "../store/settings.ts";
import { askOwner } from "./agent-requests.ts";
import { CommandDispatcher } from "./command-dispatcher.ts";
import { JobRunner } from "./job-runner.ts";
import { Ledger } from "./ledger.ts";
import { LinkedBrowsers } from "./linked-browsers.ts";
import { Proofs } from "./proofs.ts";
import { Requests } from "./requests.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const PHONE = { id: "AAAA", name: "Phone" };
const cloudKey = generateKeyPairSync("ed25519").privateKey;
const pairing = { url: "https://handback.example.com", computerId: randomUUID(), cloudKey: exportPublicKey(cloudKey) };
const newBrowser = () => generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
const project = { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" };
const CLOSE = { type: "close", project, sessionId: randomUUID(), taskKey: "DEV-1" } as const;
const VIEW = { type: "view_terminal", sessionId: randomUUID() } as const;
const byOwner = () => ({ id: randomUUID(), by: { proof: "command" } }) as const;

function newStart(where = "terminal") {
  const task = { id: randomUUID(), key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null };
  return { type: "start", project, task, agent: "claude", where, buildsOn: [] };
}

function setUp() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const paths = scratchHome();
  pairingFile(paths).write({ ...pairing, name: "laptop", account: "", privateKey: "AAAA", authenticators: [PHONE] });
  const [act, report, log] = [vi.fn(async () => {}), vi.fn(), vi.fn()];
  const clock = {
    now: () => Date.now() + HOUR,
    hasSlipped: () => false,
    isAhead: () => false,
    mayHaveSwept: () => false,
    floor: () => 0,
  };
  const settings = new Settings(paths);
  const basics = { paths, settings, clock, act, log, outboxSender: { report }, ledger: new Ledger(paths, log) };
  const proofs = new Proofs({ ...basics, browsers: new LinkedBrowsers(paths, clock.now) }, clock.now);
  function restart() {
    const runner = new JobRunner(basics);
    const requests = new Requests({ ...basics, runner, proofs, checkRequest: async () => "/code" });
    return {
      runner,
      requests,
      dispatcher: new CommandDispatcher({ ...basics, program: "handback", proofs, runner, requests }),
    };
  }
  const relay = restart();
  const phone = newBrowser();
  const last = () => report.mock.lastCall?.[0];
  /** Gives the outcome, or the request that waits. */
  async function send(action: Action, authenticator?: string, key = phone) {
    const order = JSON.stringify({
      id: randomUUID(),
      computerId: pairing.computerId,
      expiresAt: clock.now() + MINUTE,
      action,
    });
    const browser = { publicKey: exportPublicKey(key), signature: signText(key, "order", order) };
    const sender = { kind: "person", name: "Owner", browser, authenticator } as const;
    await relay.dispatcher.receive(signCommand(cloudKey, { order, sender }), pairing);
    return last().outcome ?? last().request;
  }
  return { ...basics, ...relay, proofs, report, restart, send, last };
}

test("a code lets that browser view, and only view, for 12 hours that use does not extend", async () => {
  const { send } = setUp();
  expect(await send(VIEW, PHONE.id)).toEqual({ state: "done", proof: "code" });
  vi.advanceTimersByTime(11 * HOUR);
  expect(await send(VIEW)).toEqual({ state: "done", proof: "code" });
  expect(await send(VIEW, undefined, newBrowser())).toMatchObject({ state: "refused", needs: "code" });
  expect(await send(newStart())).toMatchObject({ state: "refused", needs: "code" });
  vi.advanceTimersByTime(HOUR);
  expect(await send(VIEW)).toMatchObject({ state: "refused" });
});

test("a stricter setting or a removed authenticator voids those hours for good", async () => {
  const { send, settings, proofs, paths } = setUp();
  vi.useRealTimers();
  const changes = [
    [() => settings.change({ "two-factor": "passkey" }), () => settings.change({ "two-factor": "code" })],
    [() => removeAuthenticator(paths, PHONE.id), () => acceptAuthenticator(paths, PHONE)],
  ];
  for (const [change, undo] of changes) {
    expect(await send(VIEW, PHONE.id)).toMatchObject({ state: "done" });
    await change();
    proofs.review();
    await undo();
    expect(await send(VIEW)).toMatchObject({ state: "refused" });
  }
});

test("ten launches wait at most, one for each task, until they expire", async () => {
  const { send, requests, act, last } = setUp();
  const start = newStart();
  const { id } = await send(start, PHONE.id);
  expect(await send(start, PHONE.id)).toMatchObject({ reason: expect.stringContaining("already waiting") });
  for (let more = 0; more < 10; more++) await send(newStart(), PHONE.id);
  expect(last().outcome.state).toBe("refused");
  expect(requests.list()).toHaveLength(10);
  vi.advanceTimersByTime(MINUTE);
  expect(last().outcome.state).toBe("expired");
  await expect(requests.allow(id, start, byOwner())).rejects.toThrow("waits no more");
  expect(act).not.toHaveBeenCalled();
});

test("a launch into a vendor's cloud waits even under auto, and refuse ends it", async () => {
  const { send, requests, settings, last } = setUp();
  vi.useRealTimers();
  await settings.change({ "remote-start": "auto" });
  expect(await send(newStart("cloud"), PHONE.id)).toMatchObject({ folder: "/code" });
  await settings.change({ "remote-start": "refuse" });
  expect(requests.list()).toEqual([]);
  expect(last().outcome).toMatchObject({ state: "refused", needs: "here" });
});

test("the first answer counts, and its outcome is told even if the relay dies just before", async () => {
  const { send, requests, restart, report, act, last } = setUp();
  const { id, action } = await send(newStart(), PHONE.id);
  report.mockImplementationOnce(() => {
    throw new Error("Killed");
  });
  expect(() => requests.deny(id, byOwner())).toThrow("Killed");
  report.mockClear();
  const next = restart();
  await next.runner.finishInterrupted();
  expect(last()).toMatchObject({ commandId: id, outcome: { state: "denied" } });
  await expect(next.requests.allow(id, action, byOwner())).rejects.toThrow("waits no more");
  expect(act).not.toHaveBeenCalled();
});

test("a held call gives up after 60 seconds, and does not outlive the relay", async () => {
  const { requests, clock, restart } = setUp();
  requests.watchers = 1;
  const asking = askOwner({ requests, clock }, CLOSE, "Agent", new AbortController().signal);
  vi.advanceTimersByTime(MINUTE - 1);
  expect(requests.list()).toHaveLength(1);
  expect(restart().requests.list()).toEqual([]);
  vi.advanceTimersByTime(1);
  await expect(asking).rejects.toMatchObject({ code: "needs_confirmation" });
});

test("a request that does not fit the tool that was called asks nobody", async () => {
  const { requests, clock } = setUp();
  const link = { call: async () => ({ text: "", request: newStart() }) };
  const call = forwardTool({ requests, clock, link }, { tool: "list_tasks" }, "Agent", new AbortController().signal);
  await expect(call).rejects.toThrow("does not fit");
  expect(requests.list()).toEqual([]);
});
