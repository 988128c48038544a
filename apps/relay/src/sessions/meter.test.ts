import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT_ADAPTERS } from "../agents/adapters.ts";
import { Meter } from "./meter.ts";

test("each conversation counts once, across restarts and returns to an earlier one", async () => {
  const used = { first: 100, second: 10, "second-in-full": 11 };
  const opening = vi.spyOn(AGENT_ADAPTERS.codex, "openTranscript").mockImplementation((_, id) => ({
    read: async () => ({ tokens: { inputTokens: used[id], cachedTokens: 0, outputTokens: 0 } }),
  }));
  onTestFinished(() => opening.mockRestore());
  const record = { agent: "codex", transcriptFolder: "/transcripts" };
  const parts = {
    records: { change: Object.assign },
    outboxSender: { report: () => {} },
    processes: { workingTime: () => ({ read: () => 0 }) },
    log: console.error,
  };
  const totals = [];
  for (const conversationId of ["first", "second", "second", "first", "second-in-full"]) {
    await new Meter(parts).read(Object.assign(record, { conversationId }));
    totals.push(record.usage.inputTokens);
  }
  expect(totals).toEqual([100, 110, 110, 110, 111]);
});

test("usage follows a long turn within half a minute, for working sessions and while the link is up", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let inputTokens = 0;
  const opening = vi.spyOn(AGENT_ADAPTERS.codex, "openTranscript").mockImplementation(() => ({
    read: async () => ({ tokens: { inputTokens, cachedTokens: 0, outputTokens: 0 } }),
  }));
  onTestFinished(() => opening.mockRestore());
  const live = ["working", "idle"].map((activity) => ({
    ...{ agent: "codex", transcriptFolder: "/transcripts", conversationId: "only" },
    ...{ activity, sessionId: activity },
  }));
  const told = [];
  const link = { connection: {} };
  new Meter({
    link,
    records: { change: Object.assign, withProcess: () => live },
    outboxSender: { report: ({ usage, sessionId }) => usage && told.push([sessionId, usage.inputTokens]) },
    processes: { workingTime: () => ({ read: () => 0 }) },
    log: console.error,
  }).followTurns();
  for (inputTokens of [10, 20, 30]) {
    if (inputTokens === 30) link.connection = undefined;
    await vi.advanceTimersByTimeAsync(30_000);
  }
  expect(told).toEqual([
    ["working", 10],
    ["working", 20],
  ]);
});
