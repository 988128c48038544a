/** How a project's worktrees are made on this computer. */
import { isAbsolute } from "node:path";
import { filled, list, parseInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { branchName } from "@handback/protocol/tasks/fields";
import { z } from "zod";
import { readWords } from "./settings.ts";

const pattern = filled(LIMITS.path).refine(
  (value) => !value.split(/[/\\]/).includes("..") && !isAbsolute(value.replace(/^\//, "")),
  "must stay inside the project's folder",
);

export const projectSettings = z.object({
  /** Whether each task gets a worktree and a branch. */
  isolate: z.enum(["on", "off"]).default("on"),
  /** The branch that a task with no base of its own is for. If empty, that is the one checked out at its start. */
  base: branchName.or(z.literal("")).default(""),
  /** Globs of the ignored files that a new worktree gets. */
  copy: list(pattern, LIMITS.list).default([]),
  /** A line of shell that a new worktree's first terminal begins with. */
  setup: text(LIMITS.summary).default(""),
});
export type ProjectSettings = z.output<typeof projectSettings>;

const READERS: Record<keyof ProjectSettings, (typed: string) => unknown> = {
  isolate: (typed) => typed.toLowerCase(),
  base: (typed) => parseInput(z.object({ base: branchName }), { base: typed }).base,
  copy: (typed) => readWords(typed.startsWith("[") ? typed : typed.replace(/,/g, " "), "copy "),
  setup: (typed) => typed.replaceAll("\r\n", "\n"),
};

/** Checks a setting as it was typed. An empty value stands for the default. */
export function parseProjectSetting(typedName: string, typedValue: string): Partial<ProjectSettings> {
  const name = projectSettings.keyof().safeParse(typedName.trim().toLowerCase()).data;
  if (!name) {
    throw new Refusal(
      "not_found",
      `A project has no setting "${typedName}". It has: folder, isolate, base, copy, setup.`,
    );
  }
  const typed = typedValue.trim();
  return { [name]: parseInput(projectSettings, typed ? { [name]: READERS[name](typed) } : {})[name] };
}
