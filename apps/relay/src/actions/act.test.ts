import { ACTIONS } from "@handback/protocol/commands/actions";
import { expect, test } from "vitest";
import { act } from "./act.ts";

test("after a crash, only the actions that are safe to repeat reach their handler", async () => {
  const repeated = [];
  const records = { isOfEndedPairing: () => false };
  for (const type of Object.keys(ACTIONS)) {
    const handlers = { [type]: () => void repeated.push(type) };
    await act({ handlers, records }, { action: { type } }, true).catch((refusal) =>
      expect(refusal.message).toContain("The relay restarted meanwhile"),
    );
  }
  expect(repeated).toEqual(expect.arrayContaining(["start", "stop", "answer", "merge", "allow"]));
  for (const type of ["push", "delete_worktree", "answer_prompt", "interrupt", "set_trust", "view_terminal"]) {
    expect(repeated).not.toContain(type);
  }
});
