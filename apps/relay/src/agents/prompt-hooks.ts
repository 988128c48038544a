/** Reads the calls of permission hooks that the keeper holds, and writes their replies, with each program's adapter. */
import { randomUUID } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import { fitsPrompt, type Prompt, prompt } from "@handback/protocol/sessions/prompts";
import type { Program } from "@handback/protocol/tasks/vocabulary";
import type { RelayMethods } from "../keeper/contract.ts";
import type { HookCall } from "./adapter.ts";
import { PROGRAM_ADAPTERS } from "./adapters.ts";

/** Undefined if the prompt is left to the terminal, as it is when it is malformed or too long to show whole. */
function readCall(program: Program | undefined, body: string): (HookCall & { prompt: Prompt }) | undefined {
  try {
    const call = program && PROGRAM_ADAPTERS[program].readPermissionHook?.(body);
    return call && { ...call, prompt: prompt.parse({ ...call.asked, id: randomUUID() }) };
  } catch {
    return undefined;
  }
}

export function promptHookHandlers(
  programOf: (processId: string) => Program | undefined,
): Pick<RelayMethods, "readPrompt" | "encodeAnswer"> {
  return {
    readPrompt: ({ id, body }) => readCall(programOf(id), body)?.prompt ?? null,
    encodeAnswer: ({ id, body, answer }) => {
      const call = readCall(programOf(id), body);
      if (call && fitsPrompt(call.prompt, answer)) return call.reply(answer);
      throw new Refusal("invalid_input", "That answer does not fit the prompt.");
    },
  };
}
