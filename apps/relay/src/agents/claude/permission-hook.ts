/** Claude Code's PermissionRequest hook, which can be held open while the dialog in the terminal stays usable. */
import type { PromptAnswer } from "@handback/protocol/sessions/prompts";
import { z } from "zod";
import { PROMPT_PATH } from "../../keeper/contract.ts";
import type { Connection, HookCall } from "../adapter.ts";

/** Outlasts a holiday. After it, the dialog in the terminal is still there. */
const HOLD_SECONDS = 14 * 24 * 60 * 60;
const QUESTION_TOOL = "AskUserQuestion";
/** Its dialog shows a file, and approving also chooses which prompts the agent gets from then on. */
const PLAN_TOOL = "ExitPlanMode";
const DENIED = "The user denied this. Do not try to do the same in another way.";

const hookInput = z.object({ tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()) });
const questionInput = z.object({ questions: z.array(z.object({ question: z.string() })) });

export function permissionHook({ mcpUrl, key }: Connection): object {
  const url = new URL(PROMPT_PATH, mcpUrl).href;
  return { type: "http", url, headers: { Authorization: `Bearer ${key}` }, timeout: HOLD_SECONDS };
}

function decisionOf(input: Record<string, unknown>, answer: PromptAnswer): object {
  if (answer.verdict === "deny") return { behavior: "deny", message: DENIED };
  if (answer.verdict !== "answer") return { behavior: "allow" };
  const pairs = questionInput.parse(input).questions.map(({ question }, index) => [question, answer.answers[index]]);
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(pairs) } };
}

/** Undefined for what only the terminal can answer. Throws if the body is not the hook's. */
export function readPermissionHook(body: string): HookCall | undefined {
  const { tool_name: tool, tool_input: input } = hookInput.parse(JSON.parse(body));
  if (tool === PLAN_TOOL) return undefined;
  return {
    asked: { tool, input: JSON.stringify(input), ...(tool === QUESTION_TOOL && { questions: input.questions ?? [] }) },
    reply: (answer) => ({
      hookSpecificOutput: { hookEventName: "PermissionRequest", decision: decisionOf(input, answer) },
    }),
  };
}
