import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { SessionEvents, type Subscriber } from "./events.ts";
import { Processes } from "./processes.ts";
import { SessionRecords } from "./records.ts";

function setUp() {
  const paths = scratchHome();
  const log = vi.fn();
  const project = { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" };
  new SessionRecords(paths, log).add({
    ...{ workspaceId: project.workspaceId, sessionId: randomUUID(), run: 1, commandId: randomUUID(), project },
    ...{ brief: null, agent: "claude", where: "terminal", folder: "/code", conversationId: "", depth: 0 },
    ...{ hasAgentTools: true, images: { total: 0, coming: 0 }, process: "launching", state: "running", startedAt: 0 },
  });
  function startRelay(...subscribers: Subscriber[]) {
    const records = new SessionRecords(paths, log);
    const events = new SessionEvents({ records, log });
    for (const subscriber of subscribers) events.subscribe(subscriber);
    events.resume();
    return { records, events, record: records.list()[0] };
  }
  return { paths, log, startRelay };
}

const fail = () => {
  throw new Error("Broken.");
};
const hang = () => new Promise<void>(() => {});

test("a subscriber that throws, rejects or hangs holds up no other", async () => {
  const { log, startRelay } = setUp();
  const handle = vi.fn();
  const { events, record } = startRelay(
    ...Object.entries({ throws: fail, rejects: async () => fail(), hangs: hang, works: handle }).map(
      ([name, handed_back]) => ({ name, on: { handed_back }, followUp: { handed_back } }),
    ),
  );
  events.publish(record, {}, { type: "handed_back" });
  expect(handle).toHaveBeenCalledTimes(2);
  await expect.poll(() => record.followUps.map(({ name }) => name)).toEqual(["hangs"]);
  expect(log).toHaveBeenCalledWith("The subscriber throws failed on handed_back: Broken.");
  expect(log).toHaveBeenCalledWith("The subscriber rejects failed on handed_back: Broken.");
});

test("the next relay starts only the follow-ups that were left unfinished", async () => {
  const { startRelay } = setUp();
  const [quick, slow, passing] = [vi.fn(), vi.fn().mockImplementationOnce(hang), vi.fn()];
  const subscribers = [
    { name: "quick", followUp: { ended: quick } },
    { name: "slow", followUp: { ended: slow }, on: { ended: passing } },
  ];
  const event = { type: "ended", hasFailed: true } as const;
  const first = startRelay(...subscribers);
  first.events.publish(first.record, { process: "ended" }, event);
  await expect.poll(() => first.record.followUps).toHaveLength(1);
  const second = startRelay(...subscribers);
  expect(slow).toHaveBeenLastCalledWith(expect.objectContaining({ process: "ended" }), event);
  await expect.poll(() => second.record.followUps).toEqual([]);
  startRelay(...subscribers);
  expect([quick, slow, passing].map(({ mock }) => mock.calls.length)).toEqual([1, 2, 1]);
});

test("subscribers hear of an event that cannot be stored", () => {
  const handle = vi.fn();
  const { records, events, record } = setUp().startRelay({ name: "one", followUp: { launched: handle } });
  vi.spyOn(records, "change").mockImplementationOnce(fail);
  expect(() => events.publish(record, {}, { type: "launched" })).toThrow("Broken.");
  expect(handle).toHaveBeenCalledOnce();
});

test("a turn ends when a program that has worked becomes idle, also if no relay saw it work", async () => {
  const { paths, log, startRelay } = setUp();
  const heard = [];
  const note = (_, { type, activity }) => void heard.push(activity ?? type);
  const on = { launched: note, activity_changed: note, turn_ended: note, ended: note };
  const { records, events, record } = startRelay({ name: "notes", on });
  const processes = new Processes({ paths, records, events, log, outboxSender: { report: () => {} } });
  const statuses = [
    ["idle", 0],
    ["working", 0],
    ["blocked", 50],
    ["idle", 50],
    ["idle", 50],
    ["idle", 90],
  ];
  for (const [state, worked] of statuses) processes.onStatus(record.commandId, { state, kind: "permission" }, worked);
  processes.reportUnstarted(record, "It is over.");
  expect(heard.join(" ")).toBe("launched idle working waiting_permission idle turn_ended turn_ended ended");
});
