/** Schemas for text that gets stored, and the parse that turns bad input into a refusal. */
import { z } from "zod";
import { Refusal } from "./refusal.ts";

/** Postgres stores neither, in text or in JSON. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const ISSUES_SHOWN = 5;

/** Any text up to a length, kept exactly as given. */
export function text(limit: number): z.ZodString {
  return z
    .string()
    .max(limit, { error: `is longer than ${limit.toLocaleString("en")} characters`, abort: true })
    .refine((value) => !UNSTORABLE.test(value), "contains a NUL character or half of a surrogate pair; remove it");
}

/** Text that says something, without the space around it. */
export function filled(limit: number): z.ZodString {
  return text(limit).trim().min(1, "must not be blank");
}

/** One line that says something. Line breaks and runs of space become one space. */
export function line(limit: number): z.ZodString {
  return filled(limit).overwrite((value) => value.replace(/\s+/g, " "));
}

export function list<Item extends z.ZodType>(item: Item, limit: number): z.ZodArray<Item> {
  return z.array(item).max(limit, `has more than ${limit} entries`);
}

/** Makes a program's output, or an error's message, fit to be stored: its end, without what Postgres refuses. */
export function storableTail(value: string, limit: number): string {
  return value.slice(-limit).replace(new RegExp(UNSTORABLE, "gu"), "\uFFFD");
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type")
    return issue.input === undefined ? "is required" : `must be of type ${issue.expected}`;
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.join(", ")}`;
  return undefined;
}

/** The fields whose names in the tools are not what a form calls them. */
const LABELS = new Map([
  ["done_by", "Agent"],
  ["needs", "MCP servers"],
]);

/** As a form labels it: `done_when[1]` is "Done when item 2", and `newPassword` is "New password". */
function labelOf(path: readonly PropertyKey[]): string {
  const name = path.findLast((key) => typeof key === "string") ?? "that";
  const words = LABELS.get(name) ?? name.replace(/_|(?=[A-Z])/g, " ").toLowerCase();
  const last = path.at(-1);
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}${typeof last === "number" ? ` item ${last + 1}` : ""}`;
}

/** Our own messages go on from the field's name. Zod's start with a capital, and speak of types and patterns. */
function sayToPerson({ path, message }: z.core.$ZodIssue): string {
  const isPlain = /^[a-z]/.test(message) && !/^must be (of type|one of)/.test(message);
  return `${labelOf(path)} ${isPlain ? message : "is not valid"}.`;
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: explain });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, ISSUES_SHOWN);
  const problems = issues.map((issue) => `${z.core.toDotPath(issue.path)} ${issue.message}`.trim());
  throw new Refusal("invalid_input", issues.map(sayToPerson).join(" "), { instead: `${problems.join("; ")}.` });
}

export function parseJsonInput<Schema extends z.ZodType>(schema: Schema, json: string): z.output<Schema> {
  let input: unknown;
  try {
    input = JSON.parse(json);
  } catch {
    throw new Refusal("invalid_input", "The message is not valid JSON.");
  }
  return parseInput(schema, input);
}
