/** What the adapters share in turning a row of their CLI's record into a conversation's events. */
import type { Edit, EventContent, ToolKind } from "@handback/protocol/conversation/events";
import { excerpt } from "@handback/protocol/wording";
import { z } from "zod";

const SUMMARY_CHARACTERS = 300;

/** The CLIs' names for their own tools, in lower case. */
const TOOL_NAMES: [ToolKind, string][] = [
  ["command", "bash powershell shell local_shell shell_command exec_command"],
  ["read", "read view view_image"],
  ["edit", "edit multiedit notebookedit write create apply_patch"],
  ["search", "grep rg glob find ls"],
  ["web", "webfetch websearch web_fetch web_search"],
  ["agent", "agent task spawn_agent"],
  ["plan", "todowrite taskcreate taskupdate exitplanmode exit_plan_mode update_plan update_todo"],
  ["question", "askuserquestion ask_user request_user_input"],
];
const KINDS = new Map(TOOL_NAMES.flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind] as const)));

/** The fields of a tool's input that say most about the call, best first. */
const TELLING_FIELDS = "command cmd pattern file_path path query url question summary message description".split(" ");
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

/** An entry that does not fit is left out, so that a new kind of block does not hide the others in its row. */
export function knownOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((entries) => entries.flatMap((entry) => item.safeParse(entry).data ?? []));
}

const textBlock = z.union([
  z.object({ text: z.string() }).transform(({ text }) => text),
  z.object({ type: z.string().regex(/image/i) }).transform(() => "[Image]"),
]);

/** A string or a list of blocks, as text. */
export const contentText = z.union([z.string(), knownOf(textBlock).transform((texts) => texts.join("\n"))]);

export function said(type: "user" | "agent" | "thinking" | "notice", text: string | null = ""): EventContent[] {
  return text?.trim() ? [{ type, text: text.trim() }] : [];
}

/** A CLI may record the whole body of the service's answer, of which people want the message. */
export function failure(recorded: string): EventContent {
  const [, quoted] = /"message": ?("(?:[^"\\\p{Control}]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+")/u.exec(recorded) ?? [];
  return { type: "error", text: quoted ? JSON.parse(quoted) : recorded };
}

function fieldsOf(input: unknown): Record<string, unknown> {
  return z.record(z.string(), z.unknown()).safeParse(input).data ?? {};
}

function tellingText(input: unknown): string {
  if (typeof input === "string") return input;
  const fields = fieldsOf(input);
  const question = Array.isArray(fields.questions) && fieldsOf(fields.questions[0]).question;
  const candidates = [question, ...TELLING_FIELDS.map((name) => fields[name]), ...Object.values(fields)];
  return candidates.find((value) => typeof value === "string") ?? "";
}

/** A field to a line, with strings as they are, since JSON would make code unreadable. */
function inputText(input: unknown): string {
  if (typeof input === "string") return input;
  return Object.entries(fieldsOf(input))
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
      return `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
    })
    .join("\n");
}

export function mcpName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`;
}

export function toolCall(callId: string, given: string, input: unknown): EventContent {
  const [, server, tool] = /^mcp__(.+?)__(.+)/.exec(given) ?? [];
  const telling = tellingText(input);
  const named = server ? "mcp" : (KINDS.get(given.toLowerCase()) ?? "other");
  // Codex takes this command for an edit, and never runs it.
  const kind = named === "command" && telling.startsWith("apply_patch <<") ? "edit" : named;
  const patched = kind === "edit" ? [...telling.matchAll(PATCHED_FILE)].map(([, path]) => path).join(", ") : "";
  const summary = excerpt((patched || telling).slice(0, 4 * SUMMARY_CHARACTERS), SUMMARY_CHARACTERS);
  const name = server ? `${server}/${tool}` : kind === named ? given : "apply_patch";
  return { type: "tool_call", callId, kind, name, summary, text: named === "command" ? telling : inputText(input) };
}

export function toolResult(
  callId: string,
  text: string,
  isError: boolean,
  edits: Edit[] = [],
): EventContent & { type: "tool_result" } {
  return { type: "tool_result", callId, isError, text: text.trimEnd(), edits };
}

/** Leaves out the headers of one file's unified diff. */
export function editOf(path: string, diff: string): Edit {
  const start = diff.search(/^@@/m);
  return { path, patch: start < 0 ? "" : diff.slice(start) };
}

/** For a file that was made, with `+`, or deleted. */
export function wholeFileEdit(path: string, content: string, sign: "+" | "-"): Edit {
  if (!content) return { path, patch: "" };
  const lines = content.replace(/\n$/, "").split("\n");
  const ranges = sign === "+" ? `-0,0 +1,${lines.length}` : `-1,${lines.length} +0,0`;
  return { path, patch: `@@ ${ranges} @@\n${lines.map((line) => `${sign}${line}\n`).join("")}` };
}
