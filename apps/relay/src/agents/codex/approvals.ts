/** Puts each of Codex's requests for approval as a prompt, and each answer as the reply that Codex takes. */
import type { PromptAnswer } from "@handback/protocol/sessions/prompts";
import { z } from "zod";
import type { HookCall } from "../adapter.ts";

export const FILE_CHANGE = "item/fileChange/requestApproval";

/** With `decline` the turn goes on, as it does when a prompt of Claude Code's is denied. */
const DECISIONS: Record<string, string> = { allow: "accept", allow_for_session: "acceptForSession", deny: "decline" };

function decide({ verdict }: PromptAnswer): object {
  return { decision: DECISIONS[verdict] };
}

/** A prompt's input, without the fields that Codex left empty. */
function inputOf(fields: Record<string, unknown>): string {
  return JSON.stringify(fields, (_, value: unknown) => value ?? undefined);
}

const reason = z.string().nullish();
/** Shown only where it is not this computer. */
const environmentId = z
  .string()
  .nullish()
  .transform((name) => (name === "local" ? undefined : name));

const command = z
  .object({
    kind: z.literal("command").optional(),
    command: z.string().nullish(),
    cwd: z.string().nullish(),
    reason,
    environmentId,
    networkApprovalContext: z.object({ host: z.string(), protocol: z.string() }).nullish(),
    additionalPermissions: z.unknown().optional(),
    availableDecisions: z.array(z.unknown()).nullish(),
  })
  .refine((given) => given.command || given.networkApprovalContext)
  .refine(({ availableDecisions }) => availableDecisions?.includes(DECISIONS.allow) ?? true)
  .transform((given): HookCall => {
    const { networkApprovalContext: target } = given;
    const network = target && `${target.host} (${target.protocol})`;
    const input = inputOf({
      command: given.command,
      folder: given.cwd,
      environment: given.environmentId,
      network,
      permissions: given.additionalPermissions,
      reason: given.reason,
    });
    const grant = network ? `Connect to ${network}` : "Run this same command";
    const forSession = given.availableDecisions?.includes(DECISIONS.allow_for_session) ? [grant] : undefined;
    return { asked: { tool: network ? "network" : "shell", input, forSession }, reply: decide };
  });

const change = z.object({
  path: z.string(),
  kind: z.object({ type: z.enum(["add", "delete", "update"]), move_path: z.string().nullish() }),
  diff: z.string(),
});

/** The request does not hold `changes`. They are added from the item that it names. */
const fileChange = z
  .object({ changes: z.array(change).min(1), reason, grantRoot: z.string().nullish() })
  .transform(({ changes, reason: why, grantRoot }): HookCall => {
    const fields = changes.flatMap(({ path, kind, diff }, index) => {
      const number = changes.length > 1 ? ` ${index + 1}` : "";
      return Object.entries({ [kind.type]: path, "move to": kind.move_path, change: diff }).map(([name, value]) => [
        name + number,
        value,
      ]);
    });
    const input = inputOf({ ...Object.fromEntries(fields), "write under": grantRoot, reason: why });
    const paths = [...changes.flatMap(({ path, kind }) => [path, kind.move_path]), grantRoot];
    const forSession = paths.flatMap((path) => (path ? `Change ${path}` : []));
    return { asked: { tool: "apply_patch", input, forSession }, reply: decide };
  });

const permissions = z
  .object({ permissions: z.record(z.string(), z.unknown()), cwd: z.string(), reason, environmentId })
  .transform(
    (given): HookCall => ({
      asked: {
        tool: "request_permissions",
        input: inputOf({
          "for this turn": given.permissions,
          folder: given.cwd,
          environment: given.environmentId,
          reason: given.reason,
        }),
        forSession: ["Use these permissions in every turn"],
      },
      reply: ({ verdict }) => ({
        permissions: verdict === "deny" ? {} : given.permissions,
        scope: verdict === "allow_for_session" ? "session" : "turn",
      }),
    }),
  );

/** Codex asks about an MCP tool with a form that has no fields. A server's own forms are left to the terminal. */
const mcpTool = z
  .object({
    mode: z.literal("form"),
    serverName: z.string(),
    message: z.string(),
    requestedSchema: z.object({ properties: z.strictObject({}) }),
    _meta: z.object({
      codex_approval_kind: z.literal("mcp_tool_call"),
      tool_params: z.unknown().optional(),
      persist: z.union([z.string(), z.array(z.string())]).optional(),
    }),
  })
  .transform(
    ({ serverName, message, _meta: about }): HookCall => ({
      asked: {
        tool: serverName,
        input: inputOf({ asks: message, input: JSON.stringify(about.tool_params, null, 2) }),
        forSession: [about.persist].flat().includes("session") ? ["Use this tool with any input"] : undefined,
      },
      reply: ({ verdict }) => ({
        action: verdict === "deny" ? "decline" : "accept",
        content: null,
        _meta: verdict === "allow_for_session" ? { persist: "session" } : null,
      }),
    }),
  );

/** An answer passes the server, so a secret is typed only in the terminal. */
const question = z.object({
  id: z.string(),
  question: z.string(),
  isSecret: z.literal(false).optional(),
  options: z.array(z.unknown()).nullish(),
});

const userInput = z.object({ questions: z.array(question) }).transform(({ questions }): HookCall => {
  const asked = questions.map(({ question: words, options }) => ({ question: words, options: options ?? [] }));
  return {
    asked: { tool: "request_user_input", input: inputOf({ questions: asked }), questions: asked },
    reply(answer) {
      const given = answer.verdict === "answer" ? answer.answers : [];
      return { answers: Object.fromEntries(given.map((words, index) => [questions[index]?.id, { answers: [words] }])) };
    },
  };
});

const READERS = new Map<string, z.ZodType<HookCall>>([
  ["item/commandExecution/requestApproval", command],
  [FILE_CHANGE, fileChange],
  ["item/permissions/requestApproval", permissions],
  ["mcpServer/elicitation/request", mcpTool],
  ["item/tool/requestUserInput", userInput],
]);

/** Undefined for what only the terminal can answer. */
export function readApproval(method: string, params: unknown): HookCall | undefined {
  return READERS.get(method)?.safeParse(params).data;
}
