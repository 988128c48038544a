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
