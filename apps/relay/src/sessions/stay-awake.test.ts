import { expect, test } from "vitest";
import { agentsAreBusy } from "./stay-awake.ts";

test.each([
  [{ activity: "working" }, true],
  [{ activity: "waiting_answer" }, true],
  [{ activity: "waiting_permission" }, true],
  [{ activity: "idle", hasQuestion: true }, true],
  [{ isSettingUp: true }, true],
  [{ activity: "idle" }, false],
  [{ activity: "waiting_sign_in" }, false],
  [{ agent: "shell" }, false],
])("a live session with %o keeps the computer awake: %s", (record, isBusy) => {
  const parts = { records: { withProcess: () => [record] }, questions: { hasOpen: (one) => one.hasQuestion === true } };
  expect(agentsAreBusy(parts)()).toBe(isBusy);
});
