import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { checkQueue, HOUR_MILLISECONDS as HOUR } from "@handback/protocol/queue/approval";
import { expect, test } from "vitest";
import { timeOf, withApproval } from "./approvals.ts";

function taskOf(number: number, fields = {}, description = "") {
  const task = { id: `id-${number}`, key: `DEV-${number}`, description };
  return { start: { project: { workspaceId: "w" }, task, where: "terminal", buildsOn: [], ...fields }, met: [] };
}
function approvalOf(entries, fields = {}) {
  return { id: randomUUID(), action: { workspaceId: "w", entries, ...fields }, lead: 0 };
}
const add = (queue, entries, fields?) => withApproval(queue, approvalOf(entries, fields), "computer", []);
const keysOf = ({ entries }) => entries.map(({ task }) => task.start.task.key);
const several = (amount: number) => Array.from({ length: amount }, (_, index) => taskOf(index + 1));

test("a task that waits is replaced in its place, one with a result goes last, and one at work is refused", () => {
  const first = add(undefined, several(4), { atOnce: 1 });
  first.entries[0].status = { state: "partial" };
  first.entries[3].status = { state: "running" };
  const second = add({ ...first, isPaused: true }, [taskOf(1), taskOf(2)]);
  expect(keysOf(second)).toEqual(["DEV-2", "DEV-3", "DEV-4", "DEV-1"]);
  expect(second).toMatchObject({ id: first.id, atOnce: 1, isPaused: true });
  expect(() => add(second, [taskOf(4)])).toThrow("DEV-4 has started already");
});

test("an approval that finds nothing unfinished begins a new queue, which is not paused", () => {
  const first = add(undefined, several(1), { atOnce: 1 });
  first.entries[0].status = { state: "passed" };
  const second = add({ ...first, isPaused: true }, [taskOf(2)]);
  expect([keysOf(second), second.id === first.id, second.atOnce, second.isPaused]).toEqual([
    ["DEV-2"],
    false,
    3,
    false,
  ]);
});

test("queueing a task again clears nothing away, and a new task clears away only what has been dealt with", () => {
  const first = add(undefined, [...several(5), taskOf(6, { buildsOn: ["DEV-5"] })]);
  for (const [index, state] of ["passed", "passed", "failed_start", "expired", "removed", "removed"].entries()) {
    Object.assign(first.entries[index], { status: { state }, sessionId: `session-${index}` });
  }
  const records = ["merged", "unmerged"].map((workState, index) => {
    return { sessionId: `session-${index}`, standing: { workState, worktreeState: "present" } };
  });
  const keptFor = (number: number) => {
    const queue = withApproval(first, approvalOf([taskOf(number)]), "computer", records);
    return keysOf(queue).join(" ").replaceAll("DEV-", "");
  };
  expect(keptFor(3)).toBe("1 2 4 5 6 3");
  expect(keptFor(7)).toBe("2 3 7");
  first.entries[5].status = { state: "running" };
  expect(keptFor(7)).toBe("1 2 3 4 5 6 7");
  first.entries[5].status = { state: "waiting" };
  expect(keptFor(7)).toBe("2 3 5 6 7");
  first.entries[0].approval.endsAt = Date.now() - HOUR;
  expect(keptFor(7)).toBe("5 6 7");
});

test("a full queue lets go only of finished entries that nothing waits for", () => {
  const full = add(undefined, several(LIMITS.queueEntries));
  for (const entry of full.entries.slice(0, 2)) entry.status = { state: "partial" };
  full.entries[2].status = { state: "running" };
  const next = add(full, [taskOf(900, { buildsOn: ["DEV-1"] })]);
  expect(keysOf(next).slice(0, 2)).toEqual(["DEV-1", "DEV-3"]);
  expect(() => add(next, [taskOf(901)])).toThrow("at most");
});

test("either clock ends an approval, and it begins only once both say so", () => {
  const at = (local: number, server: number) => {
    const beginsAt = Date.now() - local * HOUR;
    return timeOf({ action: { beginsAt }, beginsAt, endsAt: beginsAt + 24 * HOUR, lead: 0 }, beginsAt + server * HOUR);
  };
  expect([at(1, 1), at(-1, 1), at(1, -1), at(25, 1), at(1, 25)]).toEqual([
    "valid",
    "early",
    "early",
    "expired",
    "expired",
  ]);
});

test.each([
  [several(LIMITS.queuedTasks + 1), {}, "50 tasks at most"],
  [[taskOf(1), taskOf(1)], {}, "DEV-1 is listed twice"],
  [[taskOf(1, { where: "cloud" })], {}, "does not run in a terminal"],
  [[taskOf(1, { project: { workspaceId: "x" } })], {}, "another workspace"],
  [[1, 2].map((number) => taskOf(number, {}, "語".repeat(LIMITS.document))), {}, "Queue them in parts"],
  [several(1), { beginsAt: 1000 * HOUR }, "begins within 7 days"],
  [several(1), { beginsAt: 0, hours: 24 }, "is over already"],
])("an unfit approval is refused: %#", (entries, fields, words) => {
  expect(() => checkQueue(approvalOf(entries, fields).action, 24 * HOUR)).toThrow(words);
});
