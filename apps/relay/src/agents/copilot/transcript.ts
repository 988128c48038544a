/** Finds and reads Copilot's record of a conversation. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Transcript } from "../adapter.ts";
import { faultOf, RowTranscript, tokenCount } from "../row-transcript.ts";

const usage = z.object({
  model: z.string().optional(),
  inputTokens: tokenCount,
  cacheReadTokens: tokenCount,
  outputTokens: tokenCount,
});
const usageRow = z
  .object({ type: z.literal("session.usage_record"), data: z.object({ usage }) })
  .transform(({ data: { usage } }) => ({
    model: usage.model,
    added: {
      inputTokens: Math.max(0, usage.inputTokens - usage.cacheReadTokens),
      cachedTokens: usage.cacheReadTokens,
      outputTokens: usage.outputTokens,
    },
  }));

const row = z.union([
  usageRow,
  // Copilot has no status for an error, and its hook for one also fires for tries that it will repeat.
  z
    .object({ type: z.literal("session.error"), data: z.record(z.string(), z.unknown()) })
    .transform(({ data }) => ({ fault: faultOf(data.errorType, data.statusCode), error: data })),
  z.object({ type: z.enum(["user.message", "assistant.message"]) }).transform(() => ({ fault: null })),
]);

export function findEvents(folder: string, conversationId: string): string | undefined {
  return [join(folder, conversationId, "events.jsonl")].find(existsSync);
}

export function openTranscript(folder: string, conversationId: string): Transcript {
  return new RowTranscript(() => findEvents(folder, conversationId), row);
}
