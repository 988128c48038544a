/** What a project's and a task's fields may hold, for tools and forms alike. */

import { z } from "zod";
import { attachments } from "../attachments/attachment.ts";
import { filled, line, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { normalized } from "../wording.ts";
import { BRANCH_CHARACTERS, isBranchName } from "../worktrees/branch-names.ts";
import { PROJECT_KEY } from "./keys.ts";
import { EFFORTS, MODEL_NAME, MODEL_NAME_RULE } from "./models.ts";
import { DOERS, OPEN_STATUSES, PLACES, PRIORITIES, TASK_STATUSES } from "./vocabulary.ts";

export const taskReference = filled(LIMITS.name).describe("A task's key, such as DEV-22.");
export const projectReference = filled(LIMITS.name).describe("A project's key or name.");

/** Never an option, a commit or a revision such as `main~2`. */
export const branchName = filled(BRANCH_CHARACTERS).refine(
  isBranchName,
  "must be a branch's name, such as release/2.5",
);

export const modelName = filled(LIMITS.name).refine((name) => MODEL_NAME.test(name), MODEL_NAME_RULE);
export const effort = z.enum(EFFORTS);
export const modelChoice = z.object({ model: modelName.optional(), effort: effort.optional() });

/** "Bug" and "bug " are one label. */
export const label = line(LIMITS.name)
  .overwrite((value) => normalized(value.toLowerCase(), "NFC"))
  // Some letters are longer in lower case.
  .max(LIMITS.name, `is longer than ${LIMITS.name} characters`);

/** A comma parts two labels, as it does in a form. */
const labels = z
  .array(label)
  .overwrite((given) => [...new Set(given.flatMap((entry) => entry.split(",")).flatMap((one) => one.trim() || []))])
  .max(LIMITS.labels, `has more than ${LIMITS.labels} entries`);

export const newProject = z.strictObject({
  name: line(LIMITS.name).describe("The project's name."),
  key: z
    .string()
    .trim()
    .toUpperCase()
    .refine((key) => PROJECT_KEY.test(key), "must be a letter followed by up to 9 letters or digits, such as DEV")
    .optional()
    .describe("Starts each task's key: a letter, then up to 9 letters or digits. Made from the name if left out."),
});
export type NewProject = z.output<typeof newProject>;

interface Field {
  /** What it may hold. The description is its parameter's, in `create_task` and `update_task`. */
  schema: z.ZodType;
  /** What a new task has unless it is given one, and what null sets. A field without this cannot be cleared. */
  empty?: unknown;
  /** The property of a task that stores it. */
  column?: string;
  /** How the activity log names it. */
  words: string;
  /** It names other rows, which the server looks up. Any other field is stored and exported as it is given. */
  isReference?: true;
  /** Only a page sets it, so no tool has a parameter for it. */
  isForPeople?: true;
}

/**
 * A task's fields, by the name that the tools and the export give them. Creating, editing, the log, conflicts, the
 * tools' output and export all follow this table. For a new line, the compiler asks for its column and its form control.
 */
export const TASK_FIELDS = {
  title: { schema: line(LIMITS.title).describe("One line that says what to do."), column: "title", words: "title" },
  description: {
    schema: text(LIMITS.document).describe("What the work is, in Markdown."),
    empty: "",
    column: "description",
    words: "description",
  },
  done_when: {
    schema: list(filled(LIMITS.item), LIMITS.list).describe(
      "The checkable conditions that the report must answer, one per entry.",
    ),
    empty: [],
    column: "doneWhen",
    words: "Done when list",
  },
  attachments: {
    schema: attachments,
    empty: [],
    column: "attachments",
    words: "attachments",
    isReference: true,
    isForPeople: true,
  },
  status: {
    schema: z
      .enum(TASK_STATUSES)
      .describe("Only a person sets `done`. It is refused while an agent works on the task in a terminal."),
    column: "status",
    words: "status",
  },
  priority: {
    schema: z.enum(PRIORITIES).describe("`none` by default."),
    empty: "none",
    column: "priority",
    words: "priority",
  },
  labels: {
    schema: labels.describe("Words to find it by, such as `bug`. They are kept in lower case."),
    empty: [],
    column: "labels",
    words: "labels",
  },
  done_by: {
    schema: z.enum(DOERS).describe("Who does it. Unset: the project's agent. A `human` task gets no session."),
    empty: null,
    column: "doneBy",
    words: "agent",
  },
  model: {
    schema: modelName.describe("Its agent's model, as that CLI names it. Unset: the project's."),
    empty: null,
    column: "model",
    words: "model",
  },
  effort: {
    schema: effort.describe("How hard that model thinks. Unset: the project's."),
    empty: null,
    column: "effort",
    words: "effort",
  },
  run_in: {
    schema: z.enum(PLACES).describe("`terminal` by default, the agent's `desktop` app, or its vendor's `cloud`."),
    empty: "terminal",
    column: "runIn",
    words: "place to run",
  },
  base: {
    schema: branchName.describe("The git branch that it starts from and is merged into. Unset: the computer's choice."),
    empty: null,
    column: "base",
    words: "base",
  },
  assignee: {
    schema: filled(LIMITS.title).describe("The member who looks after it: their email or name, or `me`."),
    empty: null,
    column: "assigneeId",
    words: "assignee",
    isReference: true,
  },
  computer: {
    schema: filled(LIMITS.name).describe("Ties the task to one computer, by name or id."),
    empty: null,
    column: "computerId",
    words: "computer",
    isReference: true,
  },
  needs: {
    schema: list(line(LIMITS.name), LIMITS.mcpServers).describe("Names of MCP servers that its agent must have."),
    empty: [],
    column: "needs",
    words: "MCP servers",
  },
  waits_for: {
    schema: list(taskReference, LIMITS.list).describe("Keys of tasks in the same project that come first."),
    empty: [],
    words: "dependencies",
    isReference: true,
  },
} as const satisfies Record<string, Field>;

type Fields = typeof TASK_FIELDS;
export type TaskField = keyof Fields;
export const TASK_FIELD_NAMES = Object.keys(TASK_FIELDS) as TaskField[];

/** Every field as a task holds it. */
export type TaskValues = {
  [Name in TaskField]: z.output<Fields[Name]["schema"]> | (Fields[Name] extends { empty: null } ? null : never);
};

/** Gives an object with one entry for each field, less those for which `describe` gives undefined. */
export function mapTaskFields<Value>(
  describe: (name: TaskField, field: Field) => Value | undefined,
): Record<string, Value> {
  const entries = TASK_FIELD_NAMES.map((name) => [name, describe(name, TASK_FIELDS[name])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const parameters = mapTaskFields((_, { schema, empty, isForPeople }) =>
  isForPeople
    ? undefined
    : (empty === undefined ? schema.optional() : schema.nullish()).describe(schema.description ?? ""),
) as {
  [Name in TaskField as Fields[Name] extends { isForPeople: true } ? never : Name]: z.ZodOptional<
    Fields[Name] extends { empty: unknown } ? z.ZodNullable<Fields[Name]["schema"]> : Fields[Name]["schema"]
  >;
};

/** What a page may set beyond the tools' parameters. */
export const PEOPLES_FIELDS = { attachments: TASK_FIELDS.attachments.schema.optional() };

export const newTask = z.strictObject({
  project: projectReference.optional().describe("The project's key or name. A launched session may leave it out."),
  ...parameters,
  title: TASK_FIELDS.title.schema,
  status: z.enum(OPEN_STATUSES).optional().describe("`todo` by default."),
});
export type NewTask = z.output<typeof newTask>;

export const taskChanges = z.strictObject({
  task: taskReference,
  ...parameters,
  position: z.int().min(1).optional().describe("Its place in the project's roadmap; 1 is first."),
});
export type TaskChanges = z.output<typeof taskChanges>;
