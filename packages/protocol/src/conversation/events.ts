/** What each CLI's record of a conversation is turned into. Pages load this file, so it imports no zod. */

/** What a tool does, whichever name its CLI has for it. */
export type ToolKind = "command" | "read" | "edit" | "search" | "web" | "agent" | "plan" | "question" | "mcp" | "other";

export interface Edit {
  /** Relative to the session's folder, if the file is in it. */
  path: string;
  /** The hunks of a unified diff, from the first `@@` on. */
  patch: string;
}

export type EventContent =
  /** `user` is whoever typed or sent it, and `agent` and `thinking` are Markdown. */
  | { type: "user" | "agent" | "thinking"; text: string }
  /** Neither the user's words nor the agent's: Handback's first message, or a slash command. */
  | { type: "notice"; text: string }
  /** `summary` is one line, such as the command or the file's path. `text` is the whole input. */
  | { type: "tool_call"; callId: string; kind: ToolKind; name: string; summary: string; text: string }
  /** One that `isFallback` counts only while its call has no other result. */
  | { type: "tool_result"; callId: string; isError: boolean; text: string; edits: Edit[]; isFallback?: boolean }
  /** From the model's service or the CLI. A tool that fails has a result instead. */
  | { type: "error"; text: string }
  /** After `cleared` the agent remembers nothing that came before, and after `compacted` only a summary. */
  | { type: "interrupted" | "compacted" | "cleared" };

export type ConversationEvent = EventContent & {
  /** The same at every reading, and unique in the session. */
  id: string;
  /** Milliseconds since 1970 by the computer's clock, if the CLI wrote that down. */
  at?: number;
  /** Its text or its edits were too long to send unasked. */
  isCut?: boolean;
};

export type EventOf<Type extends ConversationEvent["type"]> = ConversationEvent & { type: Type };

/** A call has no result while it runs, or if its process ended first. */
export type ToolStep = EventOf<"tool_call"> & { result?: EventOf<"tool_result"> };
export type Step = Exclude<ConversationEvent, { type: "tool_call" | "tool_result" }> | ToolStep;

/** Codex records many calls and results twice, and the relay passes on both, since it reads each row by itself. */
export class Repeats {
  private readonly seen = new Set<string>();

  /** Takes events oldest first. A result that is new replaces any earlier result of its call. */
  isNew(event: ConversationEvent): boolean {
    if (!("callId" in event)) return true;
    const key = `${event.type} ${event.callId}`;
    const isRepeat = this.seen.has(key) && (event.type === "tool_call" || event.isFallback === true);
    this.seen.add(key);
    return !isRepeat;
  }
}

/** Joins each result to its call. A result whose call is on an earlier page is left out until that page is given too. */
export function joinResults(events: readonly ConversationEvent[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string, ToolStep>();
  const repeats = new Repeats();
  for (const event of events.filter((each) => repeats.isNew(each))) {
    if (event.type === "tool_result") {
      const call = calls.get(event.callId);
      if (call) call.result = event;
    } else if (event.type === "tool_call") {
      const call = { ...event };
      calls.set(event.callId, call);
      steps.push(call);
    } else steps.push(event);
  }
  return steps;
}
