import { expect, test } from "vitest";
import { describeSummary, summarizeQueue } from "./summary.ts";

const sentence = (...entries) =>
  describeSummary(summarizeQueue(entries.map((entry) => (typeof entry === "string" ? { state: entry } : entry))));

test("the summary counts what passed, what failed and what needs its person", () => {
  expect(sentence("partial", ...Array(7).fill("passed"), "failed_checks", "needs_person")).toBe(
    "7 passed, 1 failed its checks, 2 need you",
  );
});

test("work with no checks has not passed, and a task that wants a new approval needs its person", () => {
  const waiting = (type: string) => ({ state: "waiting", reason: { type } });
  expect(sentence("unchecked", waiting("edited"), waiting("paused"))).toBe(
    "1 handed back without checks, 1 needs you, 1 is waiting",
  );
});
