/** Turns the rows of Copilot's record into a conversation's events. */
import type { Edit, EventContent } from "@handback/protocol/conversation/events";
import { z } from "zod";
import type { ConversationFormat } from "../adapter.ts";
import { editOf, failure, knownOf, mcpName, said, toolCall, toolResult } from "../row-events.ts";
import { findEvents } from "./transcript.ts";

const text = z.string().catch("");
const completion = z.object({
  toolCallId: z.string(),
  success: z.boolean(),
  result: z.object({ content: text, detailedContent: text }).optional(),
  error: z.object({ message: text }).optional(),
  shellExecution: z.object({ exitCode: z.number().nullish() }).optional(),
  fileEdits: knownOf(z.object({ path: z.string() })).catch([]),
});

const row = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("user.message"),
    data: z.object({ content: text, source: text, isAutopilotContinuation: z.boolean().catch(false) }),
  }),
  z.object({ type: z.literal("assistant.message"), data: z.object({ content: text, reasoningText: text }) }),
  z.object({
    type: z.enum(["tool.execution_start", "tool.user_requested"]),
    data: z.object({
      toolCallId: z.string(),
      toolName: z.string(),
      arguments: z.unknown().optional(),
      mcpServerName: text,
      mcpToolName: text,
    }),
  }),
  z.object({ type: z.literal("tool.execution_complete"), data: completion }),
  z.object({ type: z.literal("session.error"), data: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("session.compaction_complete"), data: z.object({ success: z.literal(true) }) }),
  z.object({ type: z.literal("abort") }),
]);
const ofSubagent = z.union([
  z.object({ agentId: z.string() }),
  z.object({ data: z.object({ parentToolCallId: z.string() }) }),
]);

/** The sources of messages that Copilot writes in the user's name. */
const INJECTED = /^(skill|agent|system)\b/;
const SHELL_FOOTER = /\n?<shellId: \w+ completed with exit code 0>$/;

function readCompletion(data: z.output<typeof completion>): EventContent {
  const { toolCallId, success, result, error, shellExecution, fileEdits } = data;
  const diffs = result?.detailedContent.split(/^diff --git /m).slice(1) ?? [];
  const edits = fileEdits.map(({ path }, index): Edit => {
    const own = diffs.find((diff) => diff.split("\n", 1)[0]?.endsWith(path));
    return editOf(path, own ?? diffs[index] ?? "");
  });
  const output = error?.message ?? result?.content.replace(SHELL_FOOTER, "") ?? "";
  // A command that has run counts as a success, whatever its exit code.
  return toolResult(toolCallId, output, !success || Boolean(shellExecution?.exitCode), edits);
}

function readRow(given: unknown): EventContent[] {
  const found = row.safeParse(given).data;
  if (!found || ofSubagent.safeParse(given).success) return [];
  switch (found.type) {
    case "user.message":
      return found.data.isAutopilotContinuation || INJECTED.test(found.data.source)
        ? []
        : said("user", found.data.content);
    case "assistant.message":
      return [...said("thinking", found.data.reasoningText), ...said("agent", found.data.content)];
    case "tool.execution_start":
    case "tool.user_requested": {
      const { toolCallId, toolName, mcpServerName: server, mcpToolName: tool } = found.data;
      return [toolCall(toolCallId, server && tool ? mcpName(server, tool) : toolName, found.data.arguments)];
    }
    case "tool.execution_complete":
      return [readCompletion(found.data)];
    case "session.error":
      return [failure(found.data.message)];
    case "session.compaction_complete":
      return [{ type: "compacted" }];
    case "abort":
      return [{ type: "interrupted" }];
  }
}

export const conversation: ConversationFormat = { find: findEvents, readRow };
