/** A prompt is what an agent's CLI asks in its terminal before it uses a tool. The computer holds it, and decides. */
import { z } from "zod";
import { filled, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";

/** A CLI's own multiple-choice question, which comes as a prompt. */
export const promptQuestion = z.object({
  question: text(LIMITS.item),
  options: list(z.object({ label: text(LIMITS.title), description: text(LIMITS.item).optional() }), LIMITS.list),
  multiSelect: z.boolean().default(false),
});
export type PromptQuestion = z.output<typeof promptQuestion>;

export const prompt = z.object({
  id: z.uuid(),
  tool: text(LIMITS.title),
  /** The tool's whole input as a JSON object, in which even a NUL character can travel. */
  input: text(LIMITS.promptInput),
  /** With these it takes an answer to each, and no plain yes. */
  questions: list(promptQuestion, LIMITS.list).min(1).optional(),
  /** Only where the CLI can allow for the rest of its session: each thing that it would then do without asking. */
  forSession: list(filled(LIMITS.item), LIMITS.list)
    .min(1)
    .optional()
    // What cannot be shown whole is not offered, and the prompt can still be allowed once.
    .catch(undefined),
});
export type Prompt = z.output<typeof prompt>;

export const sessionPrompt = prompt.extend({ sessionId: z.uuid() });
export type SessionPrompt = z.output<typeof sessionPrompt>;

export const promptAnswer = z.discriminatedUnion("verdict", [
  z.object({ verdict: z.enum(["allow", "allow_for_session", "deny"]) }),
  z.object({ verdict: z.literal("answer"), answers: list(filled(LIMITS.item), LIMITS.list) }),
]);
export type PromptAnswer = z.output<typeof promptAnswer>;

export function fitsPrompt({ questions, forSession }: Prompt, answer: PromptAnswer): boolean {
  if (answer.verdict === "answer") return answer.answers.length === questions?.length;
  if (answer.verdict === "allow_for_session" && !forSession) return false;
  return answer.verdict === "deny" || questions === undefined;
}
