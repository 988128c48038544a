/** Turns the rows of Claude Code's transcript into a conversation's events. */
import type { Edit, EventContent } from "@handback/protocol/conversation/events";
import { z } from "zod";
import type { ConversationFormat } from "../adapter.ts";
import { contentText, failure, knownOf, said, toolCall, toolResult, wholeFileEdit } from "../row-events.ts";
import { findTranscript } from "./transcript.ts";

const origin = z.object({ kind: z.string() }).optional();

const hunk = z
  .object({ oldStart: z.int(), oldLines: z.int(), newStart: z.int(), newLines: z.int(), lines: z.array(z.string()) })
  .transform(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join("\n")}\n`,
  );
const edits = z
  .object({
    type: z.string().optional(),
    filePath: z.string(),
    content: z.string().default(""),
    structuredPatch: z.array(hunk),
  })
  .transform(({ type, filePath: path, content, structuredPatch }): Edit[] => [
    type === "create" ? wholeFileEdit(path, content, "+") : { path, patch: structuredPatch.join("") },
  ])
  .catch([]);

const replyBlock = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
]);
const reply = z.object({
  type: z.literal("assistant"),
  isApiErrorMessage: z.boolean().optional(),
  message: z.object({ model: z.string().optional(), content: knownOf(replyBlock) }),
});

const resultBlock = z.object({
  tool_use_id: z.string(),
  content: contentText.catch(""),
  is_error: z.boolean().catch(false),
});
const userRow = z.object({
  type: z.literal("user"),
  origin,
  isMeta: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  rowSource: z.string().optional(),
  message: z.object({ content: z.unknown() }),
  toolUseResult: z.unknown().optional(),
});

const row = z.discriminatedUnion("type", [
  reply,
  userRow,
  z.object({ type: z.literal("system"), subtype: z.string(), content: z.string().catch("") }),
  z.object({
    type: z.literal("attachment"),
    attachment: z.object({
      type: z.literal("queued_command"),
      commandMode: z.literal("prompt"),
      origin,
      prompt: contentText,
    }),
  }),
]);
const ofSubagent = z.object({ isSidechain: z.literal(true) });

function inTag(text: string, tag: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? "";
}

/** Claude Code records a slash command, a line of shell and what they print as the user's messages, in tags. */
function readCommand(text: string): EventContent[] | undefined {
  if (/^<command-(name|message)>/.test(text)) {
    return said("notice", `${inTag(text, "command-name")} ${inTag(text, "command-args")}`);
  }
  if (text.startsWith("<bash-input>")) return said("notice", `! ${inTag(text, "bash-input")}`);
  return /^<(local-command|bash)-std(out|err)>/.test(text) ? [] : undefined;
}

function readUser(found: z.output<typeof userRow>): EventContent[] {
  const { content } = found.message;
  const results = knownOf(resultBlock).safeParse(content).data ?? [];
  if (results.length > 0) {
    return results.map(({ tool_use_id, content: text, is_error }) =>
      toolResult(
        tool_use_id,
        inTag(is_error ? text : "", "tool_use_error") || text,
        is_error,
        edits.parse(found.toolUseResult),
      ),
    );
  }
  if (found.isMeta || found.isCompactSummary) return [];
  const text = contentText.safeParse(content).data ?? "";
  if (/^\[Request interrupted by user[\w ]*\]$/.test(text)) return [{ type: "interrupted" }];
  const isTyped = found.origin ? found.origin.kind === "human" : found.rowSource !== "harness";
  return readCommand(text) ?? (isTyped ? said("user", text) : []);
}

function readReply({ isApiErrorMessage, message }: z.output<typeof reply>): EventContent[] {
  return message.content.flatMap((block) => {
    if (block.type === "tool_use") return toolCall(block.id, block.name, block.input);
    if (block.type === "thinking") return said("thinking", block.thinking);
    if (isApiErrorMessage) return failure(block.text);
    // Claude Code writes such a reply itself, to fill a gap in a conversation that it resumes.
    return message.model === "<synthetic>" ? [] : said("agent", block.text);
  });
}

function readRow(given: unknown): EventContent[] {
  const found = row.safeParse(given).data;
  if (!found || ofSubagent.safeParse(given).success) return [];
  switch (found.type) {
    case "assistant":
      return readReply(found);
    case "user":
      return readUser(found);
    case "attachment":
      return (found.attachment.origin?.kind ?? "human") === "human" ? said("user", found.attachment.prompt) : [];
    case "system":
      if (found.subtype === "compact_boundary") return [{ type: "compacted" }];
      return (found.subtype === "local_command" && readCommand(found.content)) || [];
  }
}

export const conversation: ConversationFormat = {
  find(folder, conversationId) {
    const base = findTranscript(folder, conversationId);
    return base && `${base}.jsonl`;
  },
  readRow,
};
