// What takes too long for a real CLI: half an hour of silence, a night's sleep, and limits of hours.
import { expect, test, vi } from "vitest";
import { Supervisor } from "./supervisor.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];

function supervise(...activities: string[]) {
  vi.useFakeTimers();
  const runs = activities.map((activity, index) => {
    const sessionId = `session-${index}`;
    return { sessionId, agent: "claude", brief: {}, process: "live", state: "running", activity };
  });
  const entries = runs.map(({ sessionId }) => ({ sessionId, state: "running", endsAt: Date.now() + 24 * HOUR }));
  const world = { runs, entries, pausedAgents: [], needs: {}, told: {}, sent: [], faultText: "", problem: null };
  const parts = {
    queue: {
      state: () => world,
      markNeed: ({ sessionId }, need) => Object.assign(world.needs, { [sessionId]: need }),
      pauseAgent: (pause) => Object.assign(world, { pausedAgents: [pause] }),
      resumeAgent: () => Object.assign(world, { pausedAgents: [] }),
    },
    records: { withProcess: () => runs, change: Object.assign },
    mailbox: { list: () => [], deliver: async ({ sessionId }) => world.sent.push(sessionId) && world.problem },
    questions: { isAwaited: () => false, hasUnread: () => false },
    meter: { read: async () => {}, readFault: async () => undefined, faultTextOf: () => world.faultText },
    outboxSender: { report: ({ sessionId, supervision }) => Object.assign(world.told, { [sessionId]: supervision }) },
    clock: { now: () => Date.now() },
    log: (line) => expect.unreachable(line),
  };
  const startRelay = () => {
    vi.clearAllTimers();
    new Supervisor(parts).start();
  };
  return Object.assign(world, { startRelay, pass: vi.advanceTimersByTimeAsync });
}

test("30 minutes without a reply leave a run to its person, also after a restart, until it shows life", async () => {
  const { runs, needs, told, startRelay, pass } = supervise("working");
  startRelay();
  await pass(29 * MINUTE);
  runs[0].usage = { outputTokens: 20 };
  await pass(29 * MINUTE);
  expect([needs, told]).toEqual([{}, { "session-0": "automatic" }]);
  await pass(2 * MINUTE);
  startRelay();
  await pass(MINUTE);
  expect([needs, told]).toEqual([{ "session-0": "silent" }, { "session-0": "silent" }]);
  runs[0].usage = { outputTokens: 40 };
  await pass(MINUTE);
  expect([needs, told]).toEqual([{ "session-0": undefined }, { "session-0": "automatic" }]);
});

test("the computer's sleep is not its agent's silence", async () => {
  const { needs, startRelay, pass } = supervise("working");
  startRelay();
  const { now } = performance;
  vi.spyOn(performance, "now").mockImplementation(() => now.call(performance) + 8 * HOUR);
  await pass(MINUTE);
  expect(needs).toEqual({});
});

test("a limit's reset time outlasts a restart, and one run that is served again sets the others going", async () => {
  const world = supervise("waiting_limit", "waiting_limit");
  world.faultText = "Try again in 4 hours.";
  const until = Date.now() + 4 * HOUR;
  world.startRelay();
  await world.pass(HOUR);
  world.startRelay();
  await world.pass(MINUTE);
  expect(world).toMatchObject({ sent: [], pausedAgents: [{ agent: "claude", cause: "limit", until }] });
  Object.assign(world.runs[0], { activity: "working", usage: { outputTokens: 20 } });
  await world.pass(2000);
  expect(world.sent).toEqual(["session-1"]);
  Object.assign(world.runs[1], { activity: "working", usage: { outputTokens: 20 } });
  await world.pass(2000);
  expect(world.pausedAgents).toEqual([]);
});

test("the person is told of a limit that lasts for more than six hours, and the agent stays paused", () => {
  const world = supervise("working");
  world.startRelay();
  world.faultText = "Try again in 7 hours.";
  world.runs[0].activity = "waiting_limit";
  world.startRelay();
  expect(world).toMatchObject({ told: { "session-0": null }, pausedAgents: [{ cause: "limit" }] });
});

test("a terminal that takes no message is left to its person, and does not hold the agent's other entries", async () => {
  const world = supervise("waiting_limit");
  world.problem = "A dialog is open.";
  world.startRelay();
  await world.pass(10 * MINUTE);
  expect(world).toMatchObject({ sent: ["session-0"], needs: { "session-0": "error" }, pausedAgents: [] });
  expect(world.told).toEqual({ "session-0": null });
});

test("a run that has left the queue is its person's again", async () => {
  const world = supervise("waiting_sign_in");
  world.startRelay();
  expect(world.pausedAgents).toEqual([{ agent: "claude", cause: "sign_in" }]);
  world.entries[0].state = "removed";
  await world.pass(2000);
  expect(world).toMatchObject({ told: { "session-0": null }, pausedAgents: [] });
});
