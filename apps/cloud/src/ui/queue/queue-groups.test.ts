import { expect, test } from "vitest";
import type { QueueLine } from "../../core/queue/list-queues.ts";
import { reviewOrder } from "./queue-groups.ts";

test.each([
  ["passed", "in_review", "A B C D"],
  ["passed", "done", "B C D"],
  ["passed", "in_progress", "D"],
  ["running", "in_progress", "D"],
  ["failed_checks", "in_review", "D"],
])("with a chain's first task %s and %s, the review order is %s", (state, status, expected) => {
  const passed = { state: "passed", status: "in_review" };
  const lines = [
    { key: "A", buildsOn: [], state, status },
    { key: "B", buildsOn: ["A"], ...passed },
    { key: "C", buildsOn: ["B"], ...passed },
    { key: "D", buildsOn: [], ...passed },
  ] as QueueLine[];
  expect(reviewOrder(lines).map(({ key }) => key)).toEqual(expected.split(" "));
});
