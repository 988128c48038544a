/** The tools for finding and managing sessions. */

import { z } from "zod";
import { filled, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { DEFAULT_AT_ONCE } from "../queue/vocabulary.ts";
import { effort, modelName, projectReference, taskReference } from "../tasks/fields.ts";
import { AGENTS, PLACES } from "../tasks/vocabulary.ts";
import type { Tool } from "./tool.ts";

export const DEFAULT_SESSIONS_LISTED = 20;

export const sessionReference = filled(LIMITS.name).describe("A session's id: 8 hex digits.");

export const SESSION_TOOLS = {
  list_sessions: {
    description: "List sessions, newest first, a line each.",
    input: z.strictObject({
      status: z
        .enum(["waiting", "running", "all"])
        .optional()
        .describe("`waiting` for review, `running`, or `all` by default."),
      project: projectReference.optional(),
      task: taskReference.optional(),
      worktree: filled(LIMITS.name).optional().describe("A worktree's name; `default` is the project's folder."),
      limit: z.int().min(1).max(LIMITS.page).optional().describe(`${DEFAULT_SESSIONS_LISTED} by default.`),
    }),
    effect: "reads",
  },
  start_session: {
    description:
      "Ask for a new agent session on a task, on one of the user's computers. The computer decides, and may ask the user first. Ask once.",
    input: z.strictObject({
      task: taskReference.optional(),
      session: sessionReference
        .optional()
        .describe("For a launched session, instead of `task`: a stopped or failed session to resume."),
      agent: z.enum(AGENTS).optional().describe("The task's own by default."),
      model: modelName.optional().describe("The task's own by default."),
      effort: effort.optional().describe("The task's own by default."),
      where: z.enum(PLACES).optional().describe("The task's `run_in` by default."),
      computer: filled(LIMITS.name).optional().describe("A computer's name or id, or the start of one."),
      from_upstream: z.boolean().optional().describe("Start from the upstream of the task's base, if that is ahead."),
      allow_missing: z.boolean().optional().describe("Start even if a prerequisite's work cannot be fetched."),
    }),
    effect: "launches",
  },
  queue_tasks: {
    description:
      "Propose tasks for one of the user's computers to work through unattended, each after what it waits for. Nothing starts until the user approves them all. Ask once.",
    input: z.strictObject({
      tasks: list(taskReference, LIMITS.queuedTasks).min(1, "must name a task").describe("Keys, in the order wanted."),
      with_prerequisites: z.boolean().optional().describe("Also queue what those tasks still wait for."),
      at_once: z
        .int()
        .min(1)
        .max(LIMITS.queuedAtOnce)
        .optional()
        .describe(`How many run at once; ${DEFAULT_AT_ONCE} by default.`),
    }),
    effect: "launches",
  },
  close_session: {
    description:
      "Give up on a starting, running or stopped session, which frees its task. From a launched session it waits for the user.",
    input: z.strictObject({ session: sessionReference }),
    effect: "overwrites",
  },
  request_changes: {
    description: "Ask the user to send handed-back work to its agent again, with changes to make. Ask once.",
    input: z.strictObject({
      task: taskReference,
      changes: text(LIMITS.document)
        .regex(/\S/, "must not be blank")
        .describe("What to change, for the agent to read first."),
      same_conversation: z
        .boolean()
        .optional()
        .describe("The agent keeps its conversation. By default it gets a new one."),
    }),
    effect: "launches",
  },
} as const satisfies Record<string, Tool>;
