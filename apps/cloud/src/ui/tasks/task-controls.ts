/** How each of a task's fields is labelled and typed. The form, the editors on its page and its properties follow this table. */

import type { TaskField, TaskValues } from "@handback/protocol/tasks/fields";
import { type Agent, DOER_NAMES, OPEN_STATUSES, whoDoes } from "@handback/protocol/tasks/vocabulary";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { formatItems, parseItems } from "../../core/imports/done-when.ts";
import type { Member } from "../../core/workspaces/list-members.ts";
import { attachmentsFromText, attachmentsToText, showDraftText } from "../attachments/as-text.ts";
import { tieOptions } from "../computers/presence.tsx";
import { VERBATIM } from "../kit/fields.tsx";
import { memberLabel } from "../workspaces/member-label.ts";
import { effortOptions } from "./model-fields.tsx";
import { PLACE_NAMES, PRIORITY_NAMES, STATUS_NAMES } from "./task-marks.tsx";

export type FormField = TaskField;

export interface FormContext {
  project: { agent: Agent | null; computerId: string | null };
  computers: readonly ComputerView[];
  /** Left out where nobody else can be the assignee. */
  members?: readonly Member[] | undefined;
  isNew?: boolean;
}

type Option = { value: string; label: string };

export interface Control<Value> {
  label: string;
  hint?: string;
  format(value: Value): string;
  parse(text: string): Value;
  /** Makes it a select. `chosen` is its present text. */
  options?(context: FormContext, chosen: string): Option[];
  /** Makes it a text area. */
  area?: { className: string; placeholder?: string };
  input?: { placeholder?: string; required?: boolean; autoCapitalize?: string };
}

function optionsOf(names: Record<string, string>, values: readonly string[] = Object.keys(names)): Option[] {
  return values.map((value) => ({ value, label: names[value] ?? value }));
}

/** The server checks what is typed or chosen. */
function asText<Value extends string>(): Pick<Control<Value>, "format" | "parse"> {
  return { format: (value) => value, parse: (text) => text as Value };
}

function asTextOrNull<Value extends string>(): Pick<Control<Value | null>, "format" | "parse"> {
  return { format: (value) => value ?? "", parse: (text) => (text as Value) || null };
}

function asWordOrNull(): Pick<Control<string | null>, "format" | "parse"> {
  return { format: (value) => value ?? "", parse: (text) => text.trim() || null };
}

function asList(separator: RegExp): Pick<Control<string[]>, "format" | "parse"> {
  return {
    format: (entries) => entries.join(", "),
    parse: (text) => text.split(separator).flatMap((entry) => entry.trim() || []),
  };
}

/** In the form's order. */
export const TASK_CONTROLS: { [Name in FormField]: Control<TaskValues[Name]> } = {
  title: { ...asText(), label: "Title", input: { placeholder: "What should be done?", required: true } },
  description: {
    ...asText(),
    label: "Description",
    hint: "In Markdown. The agent reads exactly this.",
    area: { className: "min-h-40" },
  },
  done_when: {
    format: formatItems,
    parse: parseItems,
    label: "Done when",
    hint: "One item a line. The agent's report gives a verdict on each.",
    area: { className: "min-h-24", placeholder: "The page loads without errors\nThe tests pass" },
  },
  attachments: { format: attachmentsToText, parse: attachmentsFromText, label: "Attachments" },
  status: {
    ...asText(),
    label: "Status",
    options: ({ isNew }) => optionsOf(STATUS_NAMES, isNew ? OPEN_STATUSES : undefined),
  },
  priority: { ...asText(), label: "Priority", options: () => optionsOf(PRIORITY_NAMES) },
  done_by: {
    ...asTextOrNull(),
    label: "Agent",
    options: ({ project }) =>
      optionsOf({ "": `Default (${DOER_NAMES[whoDoes({ doneBy: null }, project)]})`, ...DOER_NAMES }),
  },
  run_in: { ...asText(), label: "Run in", options: () => optionsOf(PLACE_NAMES) },
  model: {
    ...asWordOrNull(),
    label: "Model",
    input: { placeholder: "Default", ...VERBATIM },
  },
  effort: { ...asTextOrNull(), label: "Effort", options: (_, chosen) => effortOptions(undefined, chosen) },
  base: {
    ...asWordOrNull(),
    label: "Base",
    hint: "The branch that it starts from and is merged into.",
    input: { placeholder: "The project's, or the one checked out", autoCapitalize: "none" },
  },
  computer: {
    ...asTextOrNull(),
    label: "Computer",
    options: ({ project, computers }, chosen) =>
      tieOptions(computers, chosen, project.computerId ? "The project's" : "Any"),
  },
  labels: {
    ...asList(/,/),
    label: "Labels",
    hint: "With commas between them, such as bug, design.",
    input: { autoCapitalize: "none" },
  },
  assignee: {
    ...asTextOrNull(),
    label: "Assignee",
    options: ({ members = [] }) => [
      { value: "", label: "Nobody" },
      ...members.map((member) => ({ value: member.userId, label: memberLabel(member, members) })),
    ],
  },
  needs: {
    ...asList(/[,;]/),
    label: "MCP servers",
    hint: "Those that the agent must have, such as linear, figma.",
    input: { autoCapitalize: "none" },
  },
  waits_for: {
    ...asList(/[\s,;]/),
    label: "Waits for",
    hint: "Keys of tasks in this project, with commas between them.",
    input: { autoCapitalize: "characters" },
  },
};

export const FORM_FIELDS = Object.keys(TASK_CONTROLS) as FormField[];
/** These take the form's whole width, and are edited in place on the task's page. */
export const TEXT_FIELDS: readonly FormField[] = ["title", "description", "done_when"];
/** What a launched agent has an approved copy of. */
export const WORDING_FIELDS: readonly FormField[] = [...TEXT_FIELDS, "attachments"];

export function formatField<Name extends FormField>(name: Name, value: TaskValues[Name]): string {
  return TASK_CONTROLS[name].format(value);
}

/** A field's text as a person reads it: for a select, the label of its choice. */
export function describeField(name: FormField, text: string, context: FormContext): string {
  if (name === "attachments") return showDraftText(text);
  return TASK_CONTROLS[name].options?.(context, text).find(({ value }) => value === text)?.label ?? text;
}

export function parseFields(texts: Partial<Record<FormField, string>>): Partial<TaskValues> {
  const entries = FORM_FIELDS.flatMap((name) =>
    texts[name] === undefined ? [] : [[name, TASK_CONTROLS[name].parse(texts[name])]],
  );
  return Object.fromEntries(entries);
}
