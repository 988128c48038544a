import type { Prompt } from "./prompts.ts";

/** Stands in an order for all that was shown, since orders are kept and a prompt's text is not. */
export async function digestPrompt({ id, tool, input, questions = [], forSession = [] }: Prompt): Promise<string> {
  const asked = questions.map(({ question, options, multiSelect }) => [
    question,
    multiSelect,
    options.map(({ label, description }) => [label, description]),
  ]);
  const bytes = new TextEncoder().encode(JSON.stringify([id, tool, input, asked, forSession]));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
