import { expect, test } from "vitest";
import { actionsFor } from "./session-actions.ts";

const RUNNING = { state: "running", live: true, activity: "working", place: "terminal", worktreeState: "present" };
const STOPPED = { state: "stopped", live: false, activity: null };
const AROUND = { computer: { online: true }, task: { isCurrent: true, isClosed: false }, offersResume: true };
const OFFLINE = { computer: { online: false } };

test.for([
  ["at work", {}, {}, "stop", "interrupt review close delete"],
  ["idle", { activity: "idle" }, {}, "stop", "review close delete"],
  ["that is a silent shell", { agent: "shell", activity: "idle" }, { task: null }, "stop", "interrupt delete"],
  ["on an offline computer", {}, OFFLINE, "stop", "review close"],
  ["whose stop is waiting", { isStopWaiting: true }, OFFLINE, "", "review close"],
  ["that has stopped", STOPPED, {}, "resume review", "close delete"],
  ["whose worktree is gone", { ...STOPPED, worktreeState: "gone" }, {}, "review close", "delete"],
  ["in review", { state: "finished", activity: "idle" }, {}, "", "stop delete"],
  ["left running", { state: "closed" }, {}, "stop", "interrupt delete"],
  ["outside Handback", { live: false, place: null }, { computer: undefined }, "review close", ""],
  ["of a teammate", { isTeammates: true }, { computer: undefined }, "", "review close"],
  ["that another has followed", STOPPED, { task: { isCurrent: false }, offersResume: false }, "close", "delete"],
  ["on a canceled task", {}, { task: { isCurrent: true, isClosed: true } }, "stop", "interrupt close delete"],
  ["without a task", STOPPED, { task: null }, "resume", "delete"],
] as const)("a session %s offers what fits, and nothing that must fail", ([, session, around, shown, inMenu]) => {
  const actions = actionsFor({ ...AROUND, ...around, session: { ...RUNNING, ...session } });
  expect([actions.shown.join(" "), actions.inMenu.join(" ")]).toEqual([shown, inMenu]);
});
