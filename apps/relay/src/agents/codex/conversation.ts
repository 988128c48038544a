/**
 * Turns the rows of Codex's rollout into a conversation's events. Codex records what its model called and was answered,
 * and an item for each piece of work that is complete. Either can be missing: a script that the model runs makes items
 * with no call, and a call that is refused has no item. Both are therefore read, and `Repeats` drops what comes twice.
 */
import type { Edit, EventContent } from "@handback/protocol/conversation/events";
import { z } from "zod";
import type { ConversationFormat } from "../adapter.ts";
import { contentText, editOf, failure, mcpName, said, toolCall, toolResult, wholeFileEdit } from "../row-events.ts";
import { parseRow } from "../row-transcript.ts";
import { findRollout } from "./transcript.ts";

const text = z.string().catch("");
const work = z.object({ id: z.string(), status: z.string().catch("completed") });
const change = z.object({ type: z.string(), content: text, unified_diff: text, move_path: text });

const item = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["UserMessage", "AgentMessage"]), content: contentText }),
  z.object({ type: z.literal("Plan"), text }),
  z.object({ type: z.literal("Reasoning"), summary_text: z.array(z.string()) }),
  z.object({ type: z.literal("ContextCompaction") }),
  work.extend({ type: z.literal("CommandExecution"), command: z.array(z.string()), aggregated_output: text }),
  work.extend({ type: z.literal("FileChange"), changes: z.record(z.string(), change), stdout: text, stderr: text }),
  work.extend({ type: z.literal("WebSearch"), query: text }),
  work.extend({
    type: z.literal("McpToolCall"),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    result: z.object({ content: contentText, isError: z.boolean().catch(false) }).nullish(),
    error: z.object({ message: text }).nullish(),
  }),
]);

const call = z.object({ call_id: z.string(), name: z.string(), namespace: text });
const payload = z.discriminatedUnion("type", [
  z.object({ type: z.literal("item_completed"), item }),
  z.object({ type: z.literal("turn_aborted") }),
  z.object({ type: z.literal("task_complete"), error: z.object({ message: z.string() }) }),
  call.extend({ type: z.literal("function_call"), arguments: text }),
  call.extend({ type: z.literal("custom_tool_call"), input: text }),
  z.object({
    type: z.enum(["function_call_output", "custom_tool_call_output"]),
    call_id: z.string(),
    output: contentText,
  }),
]);
const row = z.object({ payload });

/** What Codex puts before an output for its model. */
const OUTPUT_HEADER = /^(?:(?:Chunk ID|Wall time|Process|Original token count|Exit code|Script)\b.*\n){1,6}Output:\n*/;
const FAILED = /^(?:(?:Process exited with code|Exit code:) -?[1-9]|Script (?:failed|error))/m;
/** An output with no header is a plain answer, or why the call was not run. */
const NOT_RUN = /^.{0,80}\b(?:unsupported|failed|rejected|aborted)\b/i;

function readOutput(callId: string, output: string): EventContent {
  const [header = ""] = OUTPUT_HEADER.exec(output) ?? [];
  const isError = header ? FAILED.test(header) : NOT_RUN.test(output);
  return { ...toolResult(callId, output.slice(header.length), isError), isFallback: true };
}

function readChange([path, { type, content, unified_diff, move_path }]: [string, z.output<typeof change>]): Edit {
  if (type === "update") return editOf(move_path || path, unified_diff);
  return wholeFileEdit(path, content, type === "add" ? "+" : "-");
}

function readItem(found: z.output<typeof item>): EventContent[] {
  switch (found.type) {
    case "UserMessage":
      return said("user", found.content);
    case "AgentMessage":
      return said("agent", found.content);
    case "Plan":
      return said("agent", found.text);
    case "Reasoning":
      return said("thinking", found.summary_text.join("\n\n"));
    case "ContextCompaction":
      return [{ type: "compacted" }];
  }
  const { id } = found;
  const hasFailed = found.status !== "completed";
  switch (found.type) {
    case "CommandExecution": {
      const isShellLine = /^-(l?c|Command)$/.test(found.command.at(-2) ?? "");
      const command = found.command.slice(isShellLine ? -1 : 0).join(" ");
      return [toolCall(id, "exec_command", command), toolResult(id, found.aggregated_output, hasFailed)];
    }
    case "FileChange": {
      const edits = Object.entries(found.changes).map(readChange);
      const result = toolResult(id, found.stdout + found.stderr, hasFailed, hasFailed ? [] : edits);
      return [toolCall(id, "apply_patch", edits.map(({ path }) => path).join(", ")), result];
    }
    case "WebSearch":
      return [toolCall(id, "web_search", found.query), toolResult(id, "", hasFailed)];
    case "McpToolCall": {
      const { server, tool, result, error } = found;
      const answer = toolResult(id, error?.message ?? result?.content ?? "", hasFailed || result?.isError === true);
      return [toolCall(id, mcpName(server, tool), found.arguments), answer];
    }
  }
}

function readRow(given: unknown): EventContent[] {
  const found = row.safeParse(given).data?.payload;
  if (!found) return [];
  switch (found.type) {
    case "item_completed":
      return readItem(found.item);
    case "turn_aborted":
      return [{ type: "interrupted" }];
    case "task_complete":
      return [failure(found.error.message)];
    case "function_call":
    case "custom_tool_call": {
      const name = found.namespace.startsWith("mcp__") ? `${found.namespace}__${found.name}` : found.name;
      const input = "input" in found ? found.input : (parseRow(found.arguments, z.unknown()) ?? found.arguments);
      return [toolCall(found.call_id, name, input)];
    }
    default:
      return [readOutput(found.call_id, found.output)];
  }
}

export const conversation: ConversationFormat = { find: (folder, id) => findRollout(folder, id)?.file, readRow };
