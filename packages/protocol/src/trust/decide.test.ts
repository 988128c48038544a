import { describe, expect, test } from "vitest";
import { powerOf } from "../commands/actions.ts";
import { action } from "../commands/order.ts";
import { decide, decideAllowance, POWERS, PROOFS } from "./decide.ts";
import { REMOTE_START_VALUES, TWO_FACTOR_VALUES } from "./settings.ts";

// A row has a group for each `two-factor` (off, code, passkey), and in it a letter for each `remote-start`
// (refuse, ask, auto). R runs, W waits for the owner, and a dash is refused.
const SENDING = {
  start: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "-WR -WR -WR",
    code: "-WR -WR ---",
    none: "-WR --- ---",
    agent: "-WR --- ---",
    agent_here: "WWW WWW WWW",
  },
  start_in_cloud: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "-WW -WW -WW",
    code: "-WW -WW ---",
    none: "-WW --- ---",
    agent: "-WW --- ---",
    agent_here: "WWW WWW WWW",
  },
  relaunch: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "-WR -WR -WR",
    code: "-WR -WR ---",
    none: "-WR --- ---",
    agent: "--- --- ---",
    agent_here: "WWW WWW WWW",
  },
  steer: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "-RR -RR -RR",
    code: "-RR -RR ---",
    none: "--R --- ---",
    agent: "--- --- ---",
    agent_here: "WWW WWW WWW",
  },
  view: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "RRR RRR RRR",
    code: "RRR RRR ---",
    none: "RRR --- ---",
    agent: "--- --- ---",
    agent_here: "--- --- ---",
  },
  stop: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR RRR",
    passkey: "RRR RRR RRR",
    code: "RRR RRR RRR",
    none: "RRR RRR RRR",
    agent: "--- --- ---",
    agent_here: "WWW WWW WWW",
  },
  configure: {
    command: "RRR RRR RRR",
    linked_browser: "RRR RRR ---",
    passkey: "--- --- ---",
    code: "--- --- ---",
    none: "--- --- ---",
    agent: "--- --- ---",
    agent_here: "--- --- ---",
  },
};

const LETTERS = { run: "R", wait: "W", refuse: "-" };

function row(decider, power, proof) {
  return TWO_FACTOR_VALUES.map((twoFactor) =>
    REMOTE_START_VALUES.map((remoteStart) => LETTERS[decider(power, proof, { twoFactor, remoteStart }).verdict]).join(
      "",
    ),
  ).join(" ");
}

describe.each(POWERS)("%s", (power) => {
  test.each(PROOFS)("sent with the proof %s", (proof) => {
    expect(row(decide, power, proof)).toBe(SENDING[power][proof]);
  });

  test.each(PROOFS)("is allowed with the proof %s only where the owner's own command would run", (proof) => {
    const expected = proof.startsWith("agent") ? "--- --- ---" : SENDING[power][proof].replaceAll("W", "-");
    expect(row(decideAllowance, power, proof)).toBe(expected);
  });
});

test.each([
  ["start", "none", "code", "auto", "code"],
  ["start", "agent", "code", "ask", "code"],
  ["start", "code", "passkey", "auto", "passkey"],
  ["start", "linked_browser", "passkey", "auto", "passkey"],
  ["start", "none", "code", "refuse", "here"],
  ["steer", "none", "off", "ask", "code"],
  ["view", "none", "code", "refuse", "code"],
  ["configure", "passkey", "off", "auto", "here"],
] as const)("%s with %s under %s and %s names what would help: %s", (power, proof, twoFactor, remoteStart, needs) => {
  expect(decide(power, proof, { twoFactor, remoteStart })).toMatchObject({ verdict: "refuse", needs });
});

test("every action falls under its row of the table", () => {
  const inCloud = { type: "start", where: "cloud" };
  const cases = [
    [{ type: "start", where: "terminal" }, "start"],
    [{ type: "start", where: "desktop" }, "start"],
    [inCloud, "start_in_cloud"],
    [{ type: "send_back" }, "relaunch"],
    [{ type: "resume" }, "relaunch"],
    [{ type: "new_session" }, "relaunch"],
    [{ type: "run_app" }, "relaunch"],
    [{ type: "second_opinion" }, "relaunch"],
    [{ type: "queue" }, "relaunch"],
    [{ type: "pause_queue" }, "stop"],
    [{ type: "resume_queue" }, "steer"],
    [{ type: "remove_queued" }, "stop"],
    [{ type: "stop_queue" }, "stop"],
    [{ type: "answer" }, "steer"],
    [{ type: "open_input" }, "steer"],
    [{ type: "interrupt" }, "steer"],
    [{ type: "send_message" }, "steer"],
    [{ type: "withdraw_message" }, "steer"],
    [{ type: "send_message_now" }, "steer"],
    [{ type: "carry_on" }, "steer"],
    [{ type: "revise_task" }, "steer"],
    [{ type: "restore_worktree" }, "steer"],
    [{ type: "delete_session" }, "steer"],
    [{ type: "create_worktree" }, "steer"],
    [{ type: "rename_worktree" }, "steer"],
    [{ type: "delete_worktree" }, "steer"],
    [{ type: "inspect_worktree" }, "view"],
    [{ type: "allow", action: { type: "confirm", power: "steer" } }, "steer"],
    [{ type: "view_terminal" }, "view"],
    [{ type: "view_conversation" }, "view"],
    [{ type: "view_diff" }, "view"],
    [{ type: "view_check_output" }, "view"],
    [{ type: "view_feedback" }, "view"],
    [{ type: "check_pull_request" }, "view"],
    [{ type: "run_checks" }, "steer"],
    [{ type: "merge" }, "steer"],
    [{ type: "withdraw_merge" }, "stop"],
    [{ type: "update_from_base" }, "steer"],
    [{ type: "update_from_prerequisites" }, "steer"],
    [{ type: "push" }, "steer"],
    [{ type: "answer_prompt" }, "steer"],
    [{ type: "begin_viewing" }, "view"],
    [{ type: "stop" }, "stop"],
    [{ type: "close" }, "stop"],
    [{ type: "deny" }, "stop"],
    [{ type: "set_folder" }, "configure"],
    [{ type: "set_trust" }, "configure"],
    [{ type: "accept_authenticator" }, "configure"],
    [{ type: "allow", action: inCloud }, "start_in_cloud"],
    [{ type: "allow", action: { type: "send_back" } }, "relaunch"],
  ] as const;
  for (const [given, power] of cases) expect(powerOf(given as never), given.type).toBe(power);
  const covered: string[] = cases.map(([given]) => given.type);
  const types = action.options.map((option) => option.shape.type.value);
  expect(types.filter((type) => !covered.includes(type))).toEqual(["link_browser"]);
});
