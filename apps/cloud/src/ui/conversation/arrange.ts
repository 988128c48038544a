/** Turns a conversation's events into what the page lists: prose by itself, and the work between it in groups. */
import type { ConversationEvent, Edit, Step, ToolKind, ToolStep } from "@handback/protocol/conversation/events";
import type { WaitingMessage } from "@handback/protocol/link/message";

/** A tool call, or thinking. */
export type Work = ToolStep | (Step & { type: "thinking"; text: string });
export type Block = Exclude<Step, ToolStep> | { type: "work"; id: string; steps: Work[] };

function isWork(step: Step): step is Work {
  return step.type === "tool_call" || step.type === "thinking";
}

export function groupWork(steps: readonly Step[]): Block[] {
  const blocks: Block[] = [];
  for (const step of steps) {
    const last = blocks.at(-1);
    if (!isWork(step)) blocks.push(step);
    else if (last?.type === "work") last.steps.push(step);
    else blocks.push({ type: "work", id: step.id, steps: [step] });
  }
  return blocks;
}

const DEEDS: Partial<Record<ToolKind, [verb: string, noun: string]>> = {
  edit: ["edited", "file"],
  command: ["ran", "command"],
  read: ["read", "file"],
  search: ["searched", "time"],
};

/** Such as "Edited 2 files, ran 5 commands". A file counts once, however often it was read or edited. */
export function describeWork(steps: readonly Work[]): string {
  const calls = steps.filter((step) => step.type === "tool_call");
  const phrase = (verb: string, count: number, noun: string): string[] =>
    count > 0 ? [`${verb} ${count} ${noun}${count === 1 ? "" : "s"}`] : [];
  const known = Object.entries(DEEDS).flatMap(([kind, [verb, noun]]) => {
    const own = calls.filter((call) => call.kind === kind && !(noun === "file" && call.result?.isError));
    const paths = own.flatMap(({ summary, result }) =>
      result?.edits.length ? result.edits.map(({ path }) => path) : summary,
    );
    return phrase(verb, noun === "file" ? new Set(paths).size : own.length, noun);
  });
  const others = calls.filter(({ kind }) => !DEEDS[kind]).length;
  const words = [...known, ...phrase("used", others, known.length > 0 ? "other tool" : "tool")].join(", ");
  return words ? words.charAt(0).toUpperCase() + words.slice(1) : `${steps.length} steps`;
}

export function countLines(edits: readonly Edit[]): { added: number; removed: number } {
  const count = (mark: RegExp): number => edits.reduce((sum, { patch }) => sum + (patch.match(mark)?.length ?? 0), 0);
  return { added: count(/^\+/gm), removed: count(/^-/gm) };
}

/** A CLI may round the time of a row down, and may cut or wrap a long text. */
const CLOCK_SLACK_MILLISECONDS = 1000;
const COMPARED_CHARACTERS = 200;

function lettersOf(text: string): string {
  return text.replace(/\s/g, "");
}

/**
 * The message that each of the user's events came from, by the event's id. The record shows that a message was read in the
 * middle of a turn before the mailbox knows it.
 */
export function matchMessages(
  events: readonly ConversationEvent[],
  messages: readonly WaitingMessage[],
): Map<string, WaitingMessage> {
  const matched = new Map<string, WaitingMessage>();
  for (const message of messages) {
    if (message.state !== "read" && message.waitsFor !== "step") continue;
    const start = lettersOf(message.text).slice(0, COMPARED_CHARACTERS);
    const event = events.find(
      (event) =>
        (event.type === "user" || event.type === "notice") &&
        !matched.has(event.id) &&
        (event.at ?? 0) >= message.sentAt - CLOCK_SLACK_MILLISECONDS &&
        lettersOf(event.text).includes(start),
    );
    if (event) matched.set(event.id, message);
  }
  return matched;
}

/** The messages that the agent has not read. */
export function unreadMessages(
  messages: readonly WaitingMessage[],
  matched: Map<string, WaitingMessage>,
): WaitingMessage[] {
  const shown = new Set(matched.values());
  return messages.filter((message) => message.state !== "read" && !shown.has(message));
}
