/** Finds and reads Codex's record of a conversation, which it calls a rollout. */
import { join } from "node:path";
import { z } from "zod";
import type { Transcript } from "../adapter.ts";
import { faultOf, namesIn, RowTranscript, tokenCount } from "../row-transcript.ts";

const ROLLOUT = /^rollout-.*-([0-9a-f]{8}-[0-9a-f-]{27})\.jsonl$/;
/** Year, month and day. */
const FOLDER_LEVELS = 3;

const usage = z.object({ input_tokens: tokenCount, cached_input_tokens: tokenCount, output_tokens: tokenCount });
const row = z.union([
  z
    .object({ type: z.literal("turn_context"), payload: z.object({ model: z.string() }) })
    .transform(({ payload }) => ({ model: payload.model })),
  z
    .object({ payload: z.object({ type: z.literal("token_count"), info: z.object({ total_token_usage: usage }) }) })
    .transform(({ payload }) => payload.info.total_token_usage)
    .transform(({ input_tokens, cached_input_tokens, output_tokens }) => ({
      total: {
        inputTokens: Math.max(0, input_tokens - cached_input_tokens),
        cachedTokens: cached_input_tokens,
        outputTokens: output_tokens,
      },
    })),
  z
    .object({ payload: z.object({ type: z.enum(["task_started", "task_complete"]), error: z.unknown().optional() }) })
    .transform(({ payload: { error } }) => ({ fault: error ? faultOf(error) : null, error })),
]);

export interface Rollout {
  file: string;
  id: string;
}

/** By the start of its id, which is all that Codex's title holds. The newest days are looked in first. */
export function findRollout(folder: string, idStart: string, levels: number = FOLDER_LEVELS): Rollout | undefined {
  for (const name of namesIn(folder).sort().reverse()) {
    const path = join(folder, name);
    const [, id] = ROLLOUT.exec(name) ?? [];
    if (id?.startsWith(idStart)) return { file: path, id };
    const found = levels > 0 ? findRollout(path, idStart, levels - 1) : undefined;
    if (found) return found;
  }
  return undefined;
}

export function openTranscript(folder: string, conversationId: string): Transcript {
  return new RowTranscript(() => findRollout(folder, conversationId)?.file, row);
}
