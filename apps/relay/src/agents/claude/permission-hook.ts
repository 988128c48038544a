/** Claude Code's PermissionRequest hook, which can be held open while the dialog in the terminal stays usable. */
import type { PromptAnswer } from "@handback/protocol/sessions/prompts";
import { z } from "zod";
import { PROMPT_PATH } from "../../keeper/contract.ts";
import { type Connection, DENIED, type HookCall } from "../adapter.ts";

/** Outlasts a holiday. After it, the dialog in the terminal is still there. */
const HOLD_SECONDS = 14 * 24 * 60 * 60;
const QUESTION_TOOL = "AskUserQuestion";
/** Its dialog shows a file, and approving also chooses which prompts the agent gets from then on. */
const PLAN_TOOL = "ExitPlanMode";

const rule = z.object({ toolName: z.string(), ruleContent: z.string().optional() });
/** The changes of permissions that the card can put into words. Parsing drops the file that Claude Code would save each in. */
const grant = z.discriminatedUnion("type", [
  z.object({ type: z.literal("addRules"), behavior: z.literal("allow"), rules: z.array(rule) }),
  z.object({ type: z.literal("addDirectories"), directories: z.array(z.string()) }),
  z.object({ type: z.literal("setMode"), mode: z.literal("acceptEdits") }),
]);
type Grant = z.output<typeof grant>;

const hookInput = z.object({
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(grant).catch([]),
});
const questionInput = z.object({ questions: z.array(z.object({ question: z.string() })) });

export function permissionHook({ mcpUrl, key }: Connection): object {
  const url = new URL(PROMPT_PATH, mcpUrl).href;
  return { type: "http", url, headers: { Authorization: `Bearer ${key}` }, timeout: HOLD_SECONDS };
}

function wordsFor(given: Grant): string[] {
  if (given.type === "setMode") return ["Edit, create, move and delete files in its folders (the mode “accept edits”)"];
  if (given.type === "addDirectories") return given.directories.map((folder) => `Work in the folder ${folder}`);
  return given.rules.map(({ toolName, ruleContent }) =>
    ruleContent ? `Use ${toolName} for ${ruleContent}` : `Use ${toolName} for anything`,
  );
}

function decisionOf(input: Record<string, unknown>, grants: Grant[], answer: PromptAnswer): object {
  if (answer.verdict === "allow_for_session") {
    return { behavior: "allow", updatedPermissions: grants.map((one) => ({ ...one, destination: "session" })) };
  }
  if (answer.verdict === "deny") return { behavior: "deny", message: DENIED };
  if (answer.verdict !== "answer") return { behavior: "allow" };
  const pairs = questionInput.parse(input).questions.map(({ question }, index) => [question, answer.answers[index]]);
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(pairs) } };
}

/** Undefined for what only the terminal can answer. Throws if the body is not the hook's. */
export function readPermissionHook(body: string): HookCall | undefined {
  const { tool_name: tool, tool_input: input, permission_suggestions: grants } = hookInput.parse(JSON.parse(body));
  if (tool === PLAN_TOOL) return undefined;
  const choices =
    tool === QUESTION_TOOL ? { questions: input.questions ?? [] } : { forSession: grants.flatMap(wordsFor) };
  return {
    asked: { tool, input: JSON.stringify(input), ...choices },
    reply: (answer) => ({
      hookSpecificOutput: { hookEventName: "PermissionRequest", decision: decisionOf(input, grants, answer) },
    }),
  };
}
