import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ProblemNotice } from "./problem-notice.tsx";
import { problemOf } from "./session-problem.ts";

const starting = { agent: "claude", state: "starting", activity: null, live: true, changedAt: new Date(0) };

test("an agent that has not checked in is pointed out after 90 seconds, and no sooner", () => {
  expect(problemOf(starting, new Date(89_999))).toBeNull();
  expect(problemOf(starting, new Date(90_000))).toMatchObject({
    title: expect.stringContaining("has not checked in"),
    inTerminal: true,
  });
});

test("a known cause is named instead of the missing check-in", () => {
  expect(problemOf({ ...starting, activity: "waiting_trust" }, new Date(90_000)).title).toContain("trust this folder");
});

test("the user is sent to the terminal only for what no card asks", () => {
  const session = { ...starting, shortId: "3fa85f64", state: "running", activity: "waiting_permission", questions: [] };
  const computer = { name: "desk", online: true, description: null };
  const notice = (changes, prompts = []) =>
    renderToStaticMarkup(
      createElement(ProblemNotice, { session: { ...session, ...changes }, computer, prompts, now: new Date(0) }),
    );
  const questions = [{ text: "Formal?" }];
  expect(notice({})).toMatch(/Answer in the terminal below.*attach 3fa85f64/);
  expect(notice({ questions })).toContain("waiting for a permission");
  expect(notice({}, [{ tool: "Bash" }])).toBe("");
  expect(notice({ activity: "waiting_answer", questions })).toBe("");
});
