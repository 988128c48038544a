/** Turns the rows of Pi's record into a conversation's events. */
import type { EventContent } from "@handback/protocol/conversation/events";
import { z } from "zod";
import type { ConversationFormat } from "../adapter.ts";
import { contentText, editOf, failure, knownOf, said, toolCall, toolResult } from "../row-events.ts";
import { findSession } from "./transcript.ts";

const text = z.string().catch("");
const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  z.object({ type: z.literal("thinking"), thinking: text }),
  z.object({ type: z.literal("toolCall"), id: z.string(), name: z.string(), arguments: z.unknown() }),
]);
const reply = z.object({ role: z.literal("assistant"), content: knownOf(block), stopReason: text, errorMessage: text });
const message = z.discriminatedUnion("role", [
  reply,
  z.object({ role: z.literal("user"), content: contentText }),
  z.object({
    role: z.literal("toolResult"),
    toolCallId: z.string(),
    content: contentText,
    isError: z.boolean().catch(false),
    details: z.object({ patch: text }).catch({ patch: "" }),
  }),
  z.object({ role: z.literal("bashExecution"), command: text, output: text, exitCode: z.number().nullish() }),
]);
const row = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), id: text, message }),
  z.object({ type: z.literal("compaction") }),
]);

function readReply({ content, stopReason, errorMessage }: z.output<typeof reply>): EventContent[] {
  const events = content.flatMap((each) => {
    if (each.type === "toolCall") return toolCall(each.id, each.name, each.arguments);
    return each.type === "text" ? said("agent", each.text) : said("thinking", each.thinking);
  });
  if (stopReason === "aborted") return [...events, { type: "interrupted" }];
  return stopReason === "error" ? [...events, failure(errorMessage)] : events;
}

function readRow(given: unknown): EventContent[] {
  const found = row.safeParse(given).data;
  if (!found) return [];
  if (found.type === "compaction") return [{ type: "compacted" }];
  const { id, message: sent } = found;
  switch (sent.role) {
    case "user":
      return said("user", sent.content);
    case "assistant":
      return readReply(sent);
    case "toolResult": {
      const { patch } = sent.details;
      const [, path] = /^\+\+\+ (.+)/m.exec(patch) ?? [];
      return [toolResult(sent.toolCallId, sent.content, sent.isError, path ? [editOf(path, patch)] : [])];
    }
    case "bashExecution":
      return [toolCall(id, "bash", sent.command), toolResult(id, sent.output, sent.exitCode !== 0)];
  }
}

export const conversation: ConversationFormat = { find: findSession, readRow };
