import assert from "node:assert/strict";
import { ENTRY_STATES, hasSucceeded, isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Candidate, type Situation, schedule } from "./schedule.ts";

const FREE = { type: "free" } as const;

function candidate(key: string, fields: Partial<Candidate> = {}): Candidate {
  return {
    ...{ id: key, key, workspaceId: "w", agent: "claude", state: "waiting", buildsOn: [], met: [], beginsAt: 7 },
    ...{ isProven: false, isLost: false, time: "valid", isTrusted: true, hold: FREE, folder: "/a", isInFolder: false },
    ...fields,
  };
}

function situation(entries: Candidate[], fields: Partial<Situation> = {}): Situation {
  const calm = { isPaused: false, pausedAgents: [], isOnline: true, freeTerminals: 20, willFreeTerminal: false };
  return { entries, atOnce: 3, ...calm, ...fields };
}

const ON_A = { buildsOn: ["A"] };
const UNMET = { type: "prerequisites", keys: ["A"] } as const;
const AT_TRUST = { state: "needs_person", asksTrust: true } as const;
const SIGN_IN = { agent: "claude", cause: "sign_in" } as const;

// Each row gives the entries A and B, the rest of the situation, why B waits, and whether the queue is at rest.
test.each([
  ["a passed prerequisite frees it", { state: "passed", isProven: true }, ON_A, {}, "next", false],
  ["the server frees no running prerequisite", { state: "running" }, ON_A, {}, "prerequisites", false],
  ["nor a partial one", { state: "partial" }, ON_A, {}, "unproven", true],
  ["nor one that it dropped", { hold: { type: "drop", cause: "done" } }, ON_A, {}, "unproven", true],
  ["an approval frees a partial one", { state: "partial" }, { ...ON_A, met: ["A"] }, {}, "next", false],
  ["but none that is at work", { state: "running" }, { ...ON_A, met: ["A"] }, {}, "prerequisites", false],
  [
    "the server holds a passed one",
    { state: "passed", isProven: true },
    { ...ON_A, hold: UNMET },
    {},
    UNMET.type,
    true,
  ],
  ["another workspace's key is another task", { state: "partial", workspaceId: "x" }, ON_A, {}, "next", false],
  ["a session that needs its person gives up its place", { state: "needs_person" }, {}, { atOnce: 1 }, "next", false],
  ["but keeps its terminal", { state: "needs_person" }, {}, { freeTerminals: 0 }, "max_sessions", true],
  ["a terminal closes", { state: "passed" }, {}, { freeTerminals: 0, willFreeTerminal: true }, "max_sessions", false],
  ["two agents never share a folder", { state: "running", isInFolder: true }, {}, {}, "folder", false],
  ["a folder is asked about once", AT_TRUST, {}, {}, "untrusted_folder", true],
  ["which holds no other CLI", AT_TRUST, { agent: "codex" }, {}, "next", false],
  ["and no other folder", AT_TRUST, { folder: "/b" }, {}, "next", false],
  ["a limit holds its agent's entries", { state: "paused" }, {}, {}, "agent", false],
  ["and no other agent's", { state: "paused" }, { agent: "codex" }, { atOnce: 1 }, "next", false],
  ["a lost sign-in needs a person", { state: "needs_person" }, {}, { pausedAgents: [SIGN_IN] }, "agent", true],
  ["a lost session goes first", {}, { isLost: true, hold: { type: "taken" } }, { atOnce: 1 }, "next", false],
  ["a beginning is waited for awake", { state: "passed" }, { time: "early" }, {}, "begins", false],
] as const)("%s", (_, first, second, rest, reason, isAtRest) => {
  const planned = schedule(situation([candidate("A", first), candidate("B", second)], rest));
  expect([planned.statuses.get("B").reason.type, planned.isAtRest]).toEqual([reason, isAtRest]);
});

const agent = fc.constantFrom("claude", "codex");
const index = fc.nat(11);
/** Each may wait for any earlier one, and they are queued in any order. */
const tasks = fc
  .array(fc.record({ agent, waitsFor: fc.array(index, { maxLength: 3 }) }), {
    minLength: 1,
    maxLength: 12,
    size: "max",
  })
  .map((all) =>
    all.map(({ agent, waitsFor }, at) => {
      return candidate(`T${at}`, {
        agent,
        buildsOn: waitsFor.filter((other) => other < at).map((other) => `T${other}`),
      });
    }),
  )
  .chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));

const ofEntry = fc.oneof(
  { weight: 6, arbitrary: fc.constant({ state: "passed" }) },
  { weight: 3, arbitrary: fc.record({ state: fc.constantFrom(...ENTRY_STATES) }) },
  fc.record({
    hold: fc.constantFrom(
      ...[FREE, FREE, undefined, { type: "edited" }, { type: "taken" }, { type: "ordered" }],
      ...[
        { type: "drop", cause: "done" },
        { type: "prerequisites", keys: ["OUTSIDE-1"] },
      ],
    ),
  }),
  fc.record({ time: fc.constantFrom("early", "valid", "valid", "expired") }),
  fc.record({ isTrusted: fc.boolean() }),
);
const ofQueue = fc.oneof(
  fc.record({ isPaused: fc.boolean(), isOnline: fc.boolean() }),
  fc.constant({ isPaused: false, isOnline: true, pausedAgents: [] }),
  fc.record({ atOnce: fc.integer({ min: 1, max: 4 }) }),
  fc.record({ freeTerminals: fc.integer({ min: -1, max: 3 }) }),
  fc.record({ pausedAgents: fc.array(fc.record({ agent, cause: fc.constant("limit") }), { maxLength: 1 }) }),
);
const events = fc.array(fc.oneof({ weight: 4, arbitrary: fc.record({ index, ofEntry }) }, fc.record({ ofQueue })), {
  maxLength: 60,
  size: "max",
});

/** Plays the relay's part, and checks each step by the rules alone. */
function play(entries: Candidate[], atOnce: number) {
  const world = situation(structuredClone(entries), { atOnce });
  const started = new Set<string>();
  const running = () => world.entries.filter(({ state }) => state === "running");
  const prerequisites = (entry: Candidate) => world.entries.filter(({ key }) => entry.buildsOn.includes(key));
  const mayStart = (entry: Candidate) =>
    entry.state === "waiting" &&
    entry.isTrusted &&
    entry.time === "valid" &&
    world.isOnline &&
    !world.isPaused &&
    (entry.isLost ? ![undefined, "ordered", "drop"].includes(entry.hold?.type) : entry.hold?.type === "free") &&
    (entry.isLost || prerequisites(entry).every(({ state }) => hasSucceeded(state))) &&
    !world.pausedAgents.some(({ agent }) => agent === entry.agent) &&
    !world.entries.some(({ state, agent }) => state === "paused" && agent === entry.agent);

  function settle() {
    while (true) {
      const before = JSON.stringify(world);
      const { statuses, start, isAtRest } = schedule(world);
      // Vitest's `expect` would take most of the time here.
      assert.equal(JSON.stringify(world), before, "it changes nothing");
      const hasRoom = running().length < world.atOnce && world.freeTerminals > 0;
      assert.equal(start !== undefined, hasRoom && world.entries.some(mayStart), "it starts one exactly if one may");
      assert(!isAtRest || (start === undefined && running().length === 0), "nothing happens at rest");
      for (const entry of world.entries) {
        const status = statuses.get(entry.id);
        assert.equal(status !== undefined, entry.state === "waiting", "it decides on each that waits, and no other");
        if (status?.state === "waiting") assert(status.reason, "each that waits says why");
        if (status?.reason?.type === "next") assert(mayStart(entry), "each that is next may start");
      }
      const chosen = world.entries.find(({ id }) => id === start);
      if (chosen) assert(mayStart(chosen) && started.has(chosen.id) === chosen.isLost, "never twice");
      for (const entry of world.entries) entry.state = statuses.get(entry.id)?.state ?? entry.state;
      if (!chosen) return;
      started.add(chosen.id);
      Object.assign(chosen, { state: "running", isLost: false });
    }
  }

  function apply({ index, ofEntry, ofQueue }) {
    const atWork = world.entries.filter(({ id, state }) => started.has(id) && !isFinal(state) && state !== "waiting");
    if (ofQueue) Object.assign(world, ofQueue);
    else if (!ofEntry.state) Object.assign(world.entries[index % world.entries.length], ofEntry);
    else if (atWork.length > 0) {
      const { state } = ofEntry;
      Object.assign(atWork[index % atWork.length], {
        state,
        isProven: hasSucceeded(state),
        isLost: state === "waiting",
      });
    }
    settle();
  }

  return { world, started, settle, apply };
}

test("whatever happens, never too many, never before a prerequisite, never twice, and never stuck without a reason", () => {
  const property = fc.property(tasks, fc.integer({ min: 1, max: 4 }), events, (entries, atOnce, happenings) => {
    const { world, started, settle, apply } = play(entries, atOnce);
    settle();
    for (const event of happenings) apply(event);

    // Once nothing is in the way and all work passes, only what was ended, or waits for that, has not run.
    Object.assign(world, situation([...world.entries], { atOnce }));
    for (const entry of world.entries) Object.assign(entry, { hold: FREE, time: "valid", isTrusted: true });
    for (const _ of [...entries, "once more"]) {
      for (const entry of world.entries.filter(({ id, state }) => started.has(id) && !isFinal(state))) {
        Object.assign(entry, { state: "passed", isProven: true });
      }
      settle();
    }
    const { statuses, isAtRest } = schedule(world);
    expect(isAtRest).toBe(true);
    for (const { id } of world.entries.filter(({ state }) => isUnfinished(state))) {
      const { keys } = statuses.get(id).reason as { keys: string[] };
      expect(world.entries.some(({ key, isProven }) => keys.includes(key) && !isProven)).toBe(true);
    }
  });
  fc.assert(property, { seed: 18, numRuns: 300 });
});
