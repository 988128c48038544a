import fc from "fast-check";
import { expect, test } from "vitest";
import { isClosed, TASK_STATUSES, type TaskStatus } from "../tasks/vocabulary.ts";
import { mayStepOn, nextState, nextTaskStatus, STEPS, settlementFor } from "./transitions.ts";
import { isActive, SESSION_STATES, type SessionState } from "./vocabulary.ts";

test("whatever happens to a session, it and its task agree", () => {
  const property = fc.property(fc.array(fc.constantFrom(...STEPS), { maxLength: 30, size: "max" }), (steps) => {
    let state = "starting" as SessionState;
    let status: TaskStatus = "todo";
    for (const step of steps) {
      const next = nextState(state, step);
      if (step === "checked_in") expect(next).toBe("running");
      if (step === "handed_back") expect(next).toBe("finished");
      if (step === "closed") expect(next !== null).toBe(["starting", "running", "stopped"].includes(state));
      if (step === "sent_back") expect(next !== null).toBe(["finished", "done"].includes(state));
      if (step === "resumed") expect(next !== null).toBe(["stopped", "failed"].includes(state));
      if (!next) continue;
      if (next === "stopped") expect(["starting", "running"]).toContain(state);
      if (next === "failed") expect(state).toBe("starting");
      state = next;
      const before = status;
      status = nextTaskStatus(status, step);
      expect(state === "starting").toBe(step === "resumed");
      expect(status === "done").toBe(step === "reviewed");
      expect(status === "in_review").toBe(state === "finished");
      if (state === "running") expect(status).toBe("in_progress");
      if (state === "closed") expect(status).toBe("todo");
      if (["starting", "stopped", "failed"].includes(state)) expect(status).toBe(before);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(TASK_STATUSES)("a move to %s leaves a session at work only on a task in progress", (status) => {
  for (const state of SESSION_STATES) {
    const { step, endsTerminal } = settlementFor(status, state);
    const after = step ? nextState(state, step) : state;
    expect(isActive(after)).toBe(isActive(state) && status === "in_progress");
    expect(endsTerminal).toBe(isClosed(status) || (isActive(state) && after === "closed"));
    if (!isClosed(status) && !isActive(state)) expect(after).toBe(state);
  }
});

test.each(["done", "canceled"] as const)("only the user's reply reopens a task that is %s", (status) => {
  const reopening = STEPS.filter((step) => mayStepOn(status, step) && !isClosed(nextTaskStatus(status, step)));
  expect(reopening).toEqual(["sent_back", "returned"]);
});
