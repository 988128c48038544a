/** How a project's worktrees are made on this computer. */

import { isAbsolute } from "node:path";
import { checkName } from "@handback/protocol/checks/results";
import { filled, list, parseInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { branchName } from "@handback/protocol/tasks/fields";
import { AGENTS } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { readWords } from "./settings.ts";

const pattern = filled(LIMITS.path).refine(
  (value) => !value.split(/[/\\]/).includes("..") && !isAbsolute(value.replace(/^\//, "")),
  "must stay inside the project's folder",
);

const CHECK_PREFIX = "check.";
const DAY_MINUTES = 24 * 60;
/** An agent that has failed this often will not succeed by itself. */
const MOST_ROUNDS = 10;

const check = z.object({ name: checkName, line: filled(LIMITS.summary) });
export type Check = z.output<typeof check>;

export const projectSettings = z.object({
  /** Whether each task gets a worktree and a branch. */
  isolate: z.enum(["on", "off"]).default("on"),
  /** The branch that a task with no base of its own is for. If empty, that is the one checked out at its start. */
  base: branchName.or(z.literal("")).default(""),
  /** Globs of the ignored files that a new worktree gets. */
  copy: list(pattern, LIMITS.list).default([]),
  /** A line of shell that a new worktree's first terminal begins with. */
  setup: text(LIMITS.summary).default(""),
  /** A line of shell that starts the app on `$PORT`. */
  run: text(LIMITS.summary).default(""),
  /** Lines of shell that judge each hand-back, in the order in which they were first set. */
  checks: list(check, LIMITS.checks).default([]),
  /** In minutes, for each check. */
  "check-timeout": z.number("must be a number of minutes").positive().max(DAY_MINUTES).default(15),
  /** How many times a failure goes back to the agent by itself. */
  "check-rounds": z.int("must be a whole number").min(0).max(MOST_ROUNDS).default(2),
  /** The agent that gives a second opinion on each hand-back whose checks pass. */
  reviewer: z.enum(["off", ...AGENTS]).default("off"),
});
export type ProjectSettings = z.output<typeof projectSettings>;

const READERS: Record<Exclude<keyof ProjectSettings, "checks">, (typed: string) => unknown> = {
  isolate: (typed) => typed.toLowerCase(),
  base: (typed) => parseInput(z.object({ base: branchName }), { base: typed }).base,
  copy: (typed) => readWords(typed.startsWith("[") ? typed : typed.replace(/,/g, " "), "copy "),
  run: (typed) => typed.replaceAll("\r\n", "\n"),
  setup: (typed) => typed.replaceAll("\r\n", "\n"),
  "check-timeout": Number,
  "check-rounds": Number,
  reviewer: (typed) => typed.toLowerCase(),
};

/** The NAME of a setting `check.NAME`, or undefined for any other setting. */
export function checkNamedBy(typedName: string): string | undefined {
  const setting = typedName.trim().toLowerCase();
  if (!setting.startsWith(CHECK_PREFIX)) return undefined;
  return parseInput(check.pick({ name: true }), { name: setting.slice(CHECK_PREFIX.length) }).name;
}

/** An empty line removes the check. */
export function withCheck(checks: Check[], name: string, typedLine: string): Check[] {
  const line = typedLine.trim().replaceAll("\r\n", "\n");
  const changed = checks.some((each) => each.name === name)
    ? checks.map((each) => (each.name === name ? { name, line } : each))
    : [...checks, { name, line }];
  return parseInput(projectSettings, { checks: changed.filter((each) => each.line !== "") }).checks;
}

/** Checks a setting as it was typed. An empty value stands for the default. */
export function parseProjectSetting(typedName: string, typedValue: string): Partial<ProjectSettings> {
  const name = projectSettings.keyof().safeParse(typedName.trim().toLowerCase()).data;
  if (!name || name === "checks") {
    throw new Refusal(
      "not_found",
      `A project has no setting "${typedName}". It has: folder, isolate, base, copy, setup, run, check.NAME, check-timeout, check-rounds, reviewer.`,
    );
  }
  const typed = typedValue.trim();
  return { [name]: parseInput(projectSettings, typed ? { [name]: READERS[name](typed) } : {})[name] };
}
