import { expect, test } from "vitest";
import { isServedAgain, nextStep, retryTime, signOfLife } from "./supervision-rules.ts";

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const checksWith = (result, isMending = false) => ({ checks: [{ name: "test", result }], isMending });
const limit = (retryAt) => ({ outage: { cause: "limit", since: 0, tries: 0, outputTokens: 20, retryAt } });

function seen({ record = {}, supervised = {}, ...rest }) {
  return {
    record: { state: "running", activity: "idle", usage: { outputTokens: 20 }, ...record },
    supervised: { told: "automatic", carryOns: 0, ...supervised },
    ...{ stillFor: 5 * SECOND, touchedAgo: HOUR, hasEndedTurn: true, isAsking: false, hasMail: false },
    ...{ now: HOUR, endsAt: 24 * HOUR, ...rest },
  };
}

const [working, limited, failing] = ["working", "waiting_limit", "waiting_error"].map((activity) => ({ activity }));
const finished = { state: "finished" };
const mending = { ...finished, checks: checksWith("failed", true) };

test.each([
  ["a turn that ends without a hand-back is carried on", {}, "carry_on"],
  ["so is a second", { supervised: { carryOns: 1 } }, "carry_on"],
  ["a third is left to the person", { supervised: { carryOns: 2 } }, "quiet"],
  ["a turn that has only just ended may have ended in an error", { stillFor: SECOND }, "wait"],
  ["a CLI that was not seen to end a turn may be about to begin one", { hasEndedTurn: false }, "wait"],
  ["but it is not waited for long", { hasEndedTurn: false, stillFor: MINUTE }, "carry_on"],
  ["a CLI that has not read its first message is not spoken to", { record: { state: "starting" } }, "wait"],
  ["one that had a turn without checking in is", { record: { state: "starting", workingMilliseconds: 9 } }, "carry_on"],
  ["an agent that waits for an answer is left to wait", { isAsking: true, stillFor: HOUR }, "wait"],
  ["a message that is on its way comes first", { hasMail: true }, "wait"],
  ["an agent that its person has just stopped is not started again", { touchedAgo: 10 * SECOND }, "quiet"],
  ["a failure that is with the agent is the checks' business", { record: mending }, "wait"],

  ["an API error is given time to pass", { record: failing }, "wait"],
  ["and is then carried on", { record: failing, stillFor: MINUTE }, "carry_on"],
  ["twice at most", { record: failing, supervised: { carryOns: 2 } }, "error"],

  ["a long step is waited for", { record: working, stillFor: 29 * MINUTE }, "wait"],
  ["for 30 minutes", { record: working, stillFor: 30 * MINUTE }, "silent"],
  ["so is a message that cannot be typed", { hasMail: true, stillFor: 30 * MINUTE }, "silent"],
  ["a prompt is no silence", { record: { activity: "waiting_permission" }, stillFor: HOUR }, "wait"],

  ["a limit is waited out", { record: limited, supervised: limit(2 * HOUR), stillFor: HOUR }, "wait"],
  [
    "and then tried, whatever was carried on",
    { record: limited, supervised: { ...limit(HOUR), carryOns: 2 } },
    "retry",
  ],
  ["also in the middle of mending", { record: { ...mending, ...limited }, supervised: limit(HOUR) }, "retry"],
  ["but not after the approval has ended", { record: limited, supervised: limit(25 * HOUR) }, "error"],
  [
    "a lost sign-in is never tried unasked",
    { record: { activity: "waiting_sign_in" }, supervised: { outage: { cause: "sign_in" } }, stillFor: HOUR },
    "wait",
  ],

  ["settled work is closed", { record: { ...finished, checks: checksWith("failed") } }, "close"],
  ["not while it is checked", { record: { ...finished, checks: checksWith("running") }, stillFor: HOUR }, "wait"],
  ["not before its second opinion is launched", { record: { ...finished, followUps: [{ name: "opinions" }] } }, "wait"],
  ["not under someone who types in it", { record: finished, touchedAgo: 2 * MINUTE }, "wait"],
  ["not with a message on its way", { record: finished, hasMail: true }, "wait"],
  ["not in the middle of a turn", { record: { ...finished, ...working } }, "wait"],
  ["unless that hangs", { record: { ...finished, ...working }, stillFor: 30 * MINUTE }, "close"],
])("%s", (_, given, step) => {
  expect(nextStep(seen(given))).toBe(step);
});

test("an outage is over when the model has answered, and not when the CLI only tries", () => {
  const supervised = limit(HOUR);
  const answered = { usage: { outputTokens: 40 } };
  expect(isServedAgain(seen({ supervised, record: working }))).toBe(false);
  expect(isServedAgain(seen({ supervised, stillFor: SECOND }))).toBe(false);
  expect(isServedAgain(seen({ supervised, record: { ...limited, ...answered } }))).toBe(false);
  expect(isServedAgain(seen({ supervised, record: { ...working, ...answered } }))).toBe(true);
});

test("a limit is tried when it resets, and otherwise less and less often", () => {
  const waits = [0, 1, 2, 3, 4, 5000].map((tries) => (retryTime(tries, undefined, HOUR) - HOUR) / SECOND);
  expect(waits).toEqual([15, 60, 240, 960, 1800, 1800]);
  expect(retryTime(3, 5 * HOUR, HOUR)).toBe(5 * HOUR);
  expect(retryTime(0, HOUR - MINUTE, HOUR)).toBe(HOUR + 15 * SECOND);
  expect(retryTime(6, HOUR + 1, HOUR)).toBe(HOUR + 64 * SECOND);
});

test("a reply from the model is a sign of life, and time that passes in a turn is not", () => {
  const signAt = (usage) => signOfLife({ state: "running", activity: "working", usage }, false);
  const sign = signAt({ outputTokens: 20, workingMilliseconds: 1 });
  expect(signAt({ outputTokens: 20, workingMilliseconds: HOUR })).toBe(sign);
  expect(signAt({ outputTokens: 40, workingMilliseconds: 1 })).not.toBe(sign);
});
