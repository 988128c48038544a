/** The programs that this relay can launch. */

import { randomUUID } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import { fitsPrompt, type Prompt, prompt } from "@handback/protocol/sessions/prompts";
import type { Agent, Program } from "@handback/protocol/tasks/vocabulary";
import type { RelayMethods } from "../keeper/contract.ts";
import type { Adapter, HookCall, ProgramAdapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { shell } from "./shell.ts";

export const AGENT_ADAPTERS: Record<Agent, Adapter> = { claude, codex, copilot, pi };
export const PROGRAM_ADAPTERS: Record<Program, ProgramAdapter> = { ...AGENT_ADAPTERS, shell };
export const ADAPTERS: readonly Adapter[] = Object.values(AGENT_ADAPTERS);

/** Undefined if the prompt is left to the terminal, as it is when it is malformed or too long to show whole. */
export function newPrompt({ asked }: Pick<HookCall, "asked">): Prompt | undefined {
  return prompt.safeParse({ ...asked, id: randomUUID() }).data;
}

export function misfitAnswer(): Refusal {
  return new Refusal("invalid_input", "That answer does not fit the prompt.");
}

function readCall(program: Program | undefined, body: string): (HookCall & { prompt: Prompt }) | undefined {
  try {
    const call = program && PROGRAM_ADAPTERS[program].readPermissionHook?.(body);
    const read = call && newPrompt(call);
    return read && { ...call, prompt: read };
  } catch {
    return undefined;
  }
}

/** Reads the hook calls that the keeper holds, and writes their replies, with the adapter of each process. */
export function promptHookHandlers(
  programOf: (processId: string) => Program | undefined,
): Pick<RelayMethods, "readPrompt" | "encodeAnswer"> {
  return {
    readPrompt: ({ id, body }) => readCall(programOf(id), body)?.prompt ?? null,
    encodeAnswer: ({ id, body, answer }) => {
      const call = readCall(programOf(id), body);
      if (call && fitsPrompt(call.prompt, answer)) return call.reply(answer);
      throw misfitAnswer();
    },
  };
}
