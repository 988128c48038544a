/** The tools for projects and tasks. */
import { z } from "zod";
import { text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { label, newProject, newTask, projectReference, taskChanges, taskReference } from "../tasks/fields.ts";
import { TASK_STATUSES } from "../tasks/vocabulary.ts";
import type { Tool } from "./tool.ts";

export const DEFAULT_TASKS_LISTED = 50;

const repeating = {
  request_id: text(LIMITS.name)
    .optional()
    .describe(
      "A new random string. If the answer is lost, repeat the call with the same one: it creates nothing twice.",
    ),
};

export const PLANNING_TOOLS = {
  list_projects: {
    description: "List the projects, with their keys and how many tasks are open.",
    input: z.strictObject({}),
    effect: "reads",
  },
  create_project: {
    description: "Create a project.",
    input: newProject.extend(repeating),
    effect: "adds",
    callers: ["local", "hosted"],
  },
  list_tasks: {
    description: "List tasks in roadmap order, a line each. Use get_task for one in full.",
    input: z.strictObject({
      project: projectReference.optional(),
      status: z.enum(TASK_STATUSES).optional().describe("Only tasks with this status."),
      label: label.optional().describe("Only tasks with this label."),
      query: text(LIMITS.title)
        .trim()
        .optional()
        .describe("Words that must all be in a task's text or comments, or a key."),
      limit: z.int().min(1).max(LIMITS.page).optional().describe(`${DEFAULT_TASKS_LISTED} by default.`),
      cursor: text(LIMITS.name).trim().optional().describe("From the end of the previous page."),
    }),
    effect: "reads",
  },
  get_task: {
    description: "Read a task: its fields, description, numbered Done when items, latest comments and last report.",
    input: z.strictObject({ task: taskReference }),
    effect: "reads",
  },
  create_task: {
    description: "Create an open task at the end of a project's roadmap, and get its key. Nothing starts by itself.",
    input: newTask.extend(repeating),
    effect: "adds",
  },
  update_task: {
    description:
      "Change a task. Fields left out stay as they are, lists are replaced whole, and null clears a field. " +
      "A launched session edits the text of its own task only.",
    input: taskChanges,
    effect: "overwrites",
  },
  get_next_task: {
    description: "Read the first todo or backlog task in a project's roadmap whose dependencies are all met.",
    input: z.strictObject({ project: projectReference }),
    effect: "reads",
  },
  list_computers: {
    description:
      "List the user's computers: which are online, their agents and MCP servers, and what each would do with your start_session.",
    input: z.strictObject({}),
    effect: "reads",
  },
} as const satisfies Record<string, Tool>;
