/** Finds and reads Pi's record of a conversation. */
import { join } from "node:path";
import { z } from "zod";
import type { Transcript } from "../adapter.ts";
import { faultOf, namesIn, RowTranscript, tokenCount } from "../row-transcript.ts";

const usage = z.object({ input: tokenCount, cacheWrite: tokenCount, cacheRead: tokenCount, output: tokenCount });
const message = z.object({
  model: z.string().optional(),
  usage: usage.optional(),
  stopReason: z.string().optional(),
  errorMessage: z.string().optional(),
});
const row = z.object({ message }).transform(({ message: { model, usage, stopReason, errorMessage } }) => ({
  model,
  fault: stopReason === "error" ? faultOf(errorMessage) : null,
  error: errorMessage,
  added: usage && {
    inputTokens: usage.input + usage.cacheWrite,
    cachedTokens: usage.cacheRead,
    outputTokens: usage.output,
  },
}));

/** Pi's own folder has one within it for each project. A folder that the user chose has none. */
export function findSession(folder: string, conversationId: string): string | undefined {
  const pathsIn = (parent: string): string[] => namesIn(parent).map((name) => join(parent, name));
  return pathsIn(folder)
    .flatMap((path) => (path.endsWith(".jsonl") ? path : pathsIn(path)))
    .find((path) => path.endsWith(`_${conversationId}.jsonl`));
}

export function openTranscript(folder: string, conversationId: string): Transcript {
  return new RowTranscript(() => findSession(folder, conversationId), row);
}
