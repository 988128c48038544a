// The real clock, ledger and dispatcher, against a server whose time goes wherever the test says.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { ACTIONS, ORDER_VERSION } from "@handback/protocol/commands/actions";
import { linkProof, readLinkOffer } from "@handback/protocol/commands/linking";
import { exportPublicKey, signCommand } from "@handback/protocol/commands/signatures";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { CloudClock } from "../link/cloud-clock.ts";
import { writeVersioned } from "../store/private-files.ts";
import { Settings } from "../store/settings.ts";
import { CommandDispatcher } from "./command-dispatcher.ts";
import { JobRunner } from "./job-runner.ts";
import { Ledger } from "./ledger.ts";
import { LinkedBrowsers } from "./linked-browsers.ts";
import { Requests } from "./requests.ts";
import { SweptCommands } from "./swept-commands.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const YEAR = 365 * DAY;
const cloudKey = generateKeyPairSync("ed25519").privateKey;
const pairing = { computerId: randomUUID(), cloudKey: exportPublicKey(cloudKey) };
const { computerId } = pairing;

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "performance"] }));
afterEach(() => void vi.useRealTimers());

function setUp({ paths = scratchHome(), mostIds = undefined } = {}) {
  const server = { lead: 0, now: () => Date.now() + server.lead };
  const ran: string[] = [];
  let mustShakeHands = false;

  function startRelay() {
    const parts = {
      clock: new CloudClock(paths),
      ledger: new Ledger(paths, console.error, new SweptCommands(paths, mostIds)),
      settings: new Settings(paths),
      proofs: { identify: async () => ({ proof: "linked_browser" }), decideAgain: () => ({ verdict: "wait" }) },
      outboxSender: { report: () => {} },
      link: { askTime: () => (mustShakeHands = true) },
      act: async ({ id }) => void ran.push(id),
      checkRequest: async () => "/code",
      log: () => {},
    };
    const runner = new JobRunner(parts);
    const requests = new Requests({ ...parts, runner });
    return { ...parts, runner, requests, dispatcher: new CommandDispatcher({ ...parts, runner, requests }) };
  }
  let relay = startRelay();

  function shakeHands() {
    mustShakeHands = false;
    relay.clock.synchronize(computerId, server.now());
    return relay.runner.finishInterrupted();
  }

  /** Says whether the order ran. The server sends it again after a handshake that the relay asked for. */
  async function send(order) {
    const before = ran.length;
    const command = signCommand(cloudKey, { order: JSON.stringify(order), sender: { kind: "person", name: "Owner" } });
    await relay.dispatcher.receive(command, pairing);
    if (!mustShakeHands) return ran.length > before;
    await shakeHands();
    return send(order);
  }

  function write(type = "interrupt") {
    const expiresAt = server.now() + ACTIONS[type].lifetime.milliseconds;
    const action = { type, sessionId: randomUUID(), run: 1 };
    return { version: ORDER_VERSION, id: randomUUID(), computerId, expiresAt, action };
  }

  function restart() {
    relay = startRelay();
    return shakeHands();
  }
  return { server, ran, relay: () => relay, shakeHands, restart, send, write };
}

const leads = fc.constantFrom(0, 2 * MINUTE, DAY, 40 * DAY, YEAR, 50 * YEAR, -DAY);
const steps = fc.oneof(
  fc.record({ step: fc.constant("set the server's clock"), lead: leads }),
  fc.record({ step: fc.constant("wait"), time: fc.constantFrom(1000, 5 * MINUTE, 2 * DAY, 40 * DAY) }),
  fc.record({ step: fc.constant("order"), type: fc.constantFrom("interrupt", "stop"), isHeld: fc.boolean() }),
  fc.record({ step: fc.constant("replay at its own time"), which: fc.nat() }),
  fc.record({ step: fc.constant("restart") }),
);

test("whatever the server's clock did, nothing runs twice or long after its expiry, and the right time mends all", async () => {
  const property = fc.asyncProperty(fc.array(steps, { maxLength: 25, size: "max" }), async (history) => {
    // With so few ids, the floor rises too.
    const { server, ran, shakeHands, restart, send, write } = setUp({ mostIds: 1 });
    const orders = [];
    await shakeHands();
    for (const { step, lead, time, type, isHeld, which } of history) {
      if (step === "set the server's clock") server.lead = lead;
      if (step === "wait") vi.advanceTimersByTime(time);
      await (step === "restart" ? restart() : shakeHands());
      if (step === "order") {
        orders.push({ order: write(type), writtenAt: server.now() });
        if (!isHeld) await send(orders.at(-1).order);
      }
      if (step === "replay at its own time" && orders.length > 0) {
        const { order, writtenAt } = orders[which % orders.length];
        // The relay has seen a time at which the order had expired. If that was the true time, it stays expired.
        server.lead = Math.max(0, order.expiresAt + DAY - Date.now());
        await shakeHands();
        server.lead = writtenAt - Date.now();
        await shakeHands();
        if (await send(order)) expect(order.expiresAt).toBeGreaterThan(Date.now());
      }
    }
    expect(ran).toEqual([...new Set(ran)]);
    server.lead = 0;
    expect([await send(write()), await send(write("stop"))]).toEqual([true, true]);
  });
  await fc.assert(property, { seed: 14, numRuns: 40 });
});

test("a computer that is its own server recovers when their one clock was ahead, and runs nothing twice", async () => {
  const { shakeHands, send, write } = setUp();
  const [trueTime, orders] = [Date.now(), []];
  for (const time of [trueTime, trueTime + YEAR, trueTime + YEAR + DAY]) {
    vi.setSystemTime(time);
    await shakeHands();
    orders.push(write("stop"), write());
    for (const order of orders.slice(-2)) expect(await send(order)).toBe(true);
  }
  vi.setSystemTime(trueTime);
  expect([await send(orders[0]), await send(orders[1]), await send(write())]).toEqual([false, false, true]);
});

test("a computer that 0.1.0 left stuck takes new orders, and none that it may have run and forgotten", async () => {
  const paths = scratchHome();
  writeVersioned(paths.clock, 1, { computerId, time: Date.now() + YEAR, lead: 0 });
  const { restart, send, write } = setUp({ paths });
  for (let starts = 0; starts < 2; starts++) {
    await restart();
    expect([await send(write()), await send({ ...write("stop"), version: undefined })]).toEqual([true, false]);
  }
});

test("a request that was dated while the server was ahead does not wait for years", async () => {
  const { server, shakeHands, relay } = setUp();
  server.lead = YEAR;
  await shakeHands();
  const action = { type: "new_session", project: { id: randomUUID(), workspaceId: randomUUID(), key: "A", name: "A" } };
  const asked = { id: randomUUID(), expiresAt: server.now() + MINUTE, askedBy: { proof: "agent_here" } };
  await relay().requests.holdLaunch({ ...asked, action: { ...action, worktree: "default", agent: "claude" } });
  expect(relay().requests.list()).toHaveLength(1);
  server.lead = 0;
  await shakeHands();
  expect(relay().requests.list()).toEqual([]);
});

test("a browser that is linked while the server is ahead unlinks no other", async () => {
  let lead = 0;
  const browsers = new LinkedBrowsers(scratchHome(), () => Date.now() + lead);
  for (const publicKey of ["AAAA", "BBBB"]) {
    const { url } = browsers.offer({ url: "https://handback.example.com", computerId, identity: "abcd" });
    const proof = Buffer.from(await linkProof(readLinkOffer(new URL(url).hash).secret, publicKey));
    await browsers.link(computerId, { publicKey, proof: proof.toString("base64url"), label: "Firefox" });
    lead = YEAR;
  }
  expect(browsers.keys(computerId)).toEqual(["AAAA", "BBBB"]);
});
