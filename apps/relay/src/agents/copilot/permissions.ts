/** Puts each of Copilot's requests for permission as a prompt, and each answer as the decision that Copilot takes. */
import type { PromptAnswer } from "@handback/protocol/sessions/prompts";
import { z } from "zod";
import { DENIED, type HookCall } from "../adapter.ts";

/** What Copilot's own dialog offers for the rest of the session, and the words for it. */
interface SessionGrant {
  words: string[];
  approval?: object;
}

interface Asked {
  tool: string;
  grant?: SessionGrant | undefined;
}

const canOfferSessionApproval = z.boolean().default(false);
const toolName = z.string();

/** Other kinds, such as more power for an extension, are left to the terminal. */
const knownRequest: z.ZodType<Asked> = z.union([
  z
    .object({ kind: z.literal("commands"), commandIdentifiers: z.array(z.string()), canOfferSessionApproval })
    .transform(({ kind, commandIdentifiers, canOfferSessionApproval: isOffered }) => {
      const words = commandIdentifiers.map((command) => `Run ${command} with any arguments`);
      return { tool: "shell", grant: isOffered ? { words, approval: { kind, commandIdentifiers } } : undefined };
    }),
  z.object({ kind: z.literal("write"), canOfferSessionApproval }).transform(({ kind, canOfferSessionApproval }) => ({
    tool: kind,
    grant: canOfferSessionApproval
      ? { words: ["Create and change any file in its folders"], approval: { kind } }
      : undefined,
  })),
  z.object({ kind: z.literal("mcp"), serverName: z.string(), toolName }).transform((approval) => ({
    tool: approval.toolName,
    grant: { words: [`Use ${approval.toolName} of ${approval.serverName} with any input`], approval },
  })),
  z.object({ kind: z.literal("custom-tool"), toolName }).transform((approval) => ({
    tool: approval.toolName,
    grant: { words: [`Use ${approval.toolName} with any input`], approval },
  })),
  z.object({ kind: z.literal("path"), paths: z.array(z.string()) }).transform(({ paths }) => ({
    tool: "paths outside its folders",
    grant: { words: paths.map((path) => `Use ${path}`) },
  })),
  z.object({ kind: z.literal("hook"), toolName }).transform(({ toolName: tool }) => ({ tool })),
  z.object({ kind: z.enum(["read", "url", "memory"]) }).transform(({ kind }) => ({ tool: kind })),
]);

/** Copilot's bookkeeping, and copies of what `diff` shows. Any other field is shown, even one that is new. */
const UNSHOWN =
  /^(_.*|kind|toolCallId|canOffer.*|commandIdentifiers|fullCommandText|readOnlyDirectories|fileEdits|newFileContents)$/;

/** `command` is there too when Copilot asks about a path or an address that a command uses. */
const call = z.object({ request: z.record(z.string(), z.unknown()), command: z.string().optional() });

function decisionOf({ verdict }: PromptAnswer, grant: SessionGrant | undefined): object {
  if (verdict === "allow") return { kind: "approve-once", approvedInteractively: true };
  if (verdict === "allow_for_session") return { kind: "approve-for-session", approval: grant?.approval };
  return { kind: "reject", feedback: DENIED };
}

/** Undefined for what only the terminal can answer. Throws if the body is not the extension's. */
export function readPermissionHook(body: string): HookCall | undefined {
  const { request, command } = call.parse(JSON.parse(body));
  const asked = knownRequest.safeParse(request).data;
  if (!asked) return undefined;
  const isEachTime = request.managedApprovalRequired || request.requestSandboxBypass;
  const grant = isEachTime ? undefined : asked.grant;
  const shown = Object.entries(request).filter(([name]) => !UNSHOWN.test(name));
  const input = JSON.stringify({ command: request.fullCommandText ?? command, ...Object.fromEntries(shown) });
  return {
    asked: { tool: asked.tool, input, forSession: grant?.words },
    reply: (answer) => ({ decision: decisionOf(answer, grant) }),
  };
}
