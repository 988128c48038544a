import { expect, test } from "vitest";
import { modelFaults } from "./model-faults.ts";

test("a limit that reaches the transcript late takes the place of the plain error", async () => {
  const record = { activity: "idle" };
  const readings = [undefined, "waiting_limit"];
  const marked = [];
  const { followUp } = modelFaults({
    meter: { readFault: async () => readings.shift() },
    processes: { markFault: (_, activity) => marked.push(Object.assign(record, { activity }).activity) },
  });
  await followUp.turn_ended(record, { hasError: true });
  expect(marked).toEqual(["waiting_error", "waiting_limit"]);
});
