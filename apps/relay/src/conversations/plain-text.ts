/** Writes a conversation as lines of plain text, for a terminal or for another agent. */
import { type ConversationEvent, type EventOf, Repeats } from "@handback/protocol/conversation/events";
import { LIMITS } from "@handback/protocol/limits";
import type { SessionRecord } from "../sessions/records.ts";
import { RunFinder } from "./find-runs.ts";
import { RunReader } from "./run-reader.ts";

const MARKS = { interrupted: "[Interrupted]", compacted: "[Compacted]", cleared: "[Cleared]" };

function linesOf(text: string, prefix: string = ""): string[] {
  return text
    ? text
        .trimEnd()
        .split(/\r?\n/)
        .map((line) => prefix + line)
    : [];
}

export class TextWriter {
  private readonly repeats = new Repeats();
  private readonly headings = new Map<string, string>();
  /** The call whose heading the last lines stand under. */
  private openCall: string | undefined;

  /** Takes events oldest first. Each step begins with an empty line. */
  write(event: ConversationEvent): string[] {
    if (!this.repeats.isNew(event)) return [];
    const lines = this.stepLines(event);
    this.openCall = "callId" in event ? event.callId : undefined;
    return event.isCut && event.type !== "tool_call" ? [...lines, "  [The rest is left out]"] : lines;
  }

  private stepLines(event: ConversationEvent): string[] {
    switch (event.type) {
      case "user":
        return ["", ...linesOf(event.text, "> ")];
      case "agent":
        return ["", ...linesOf(event.text)];
      case "thinking":
        return ["", ...linesOf(`[Thinking] ${event.text}`)];
      case "notice":
        return ["", ...linesOf(`[${event.text}]`)];
      case "error":
        return ["", ...linesOf(`[Error] ${event.text}`)];
      case "tool_call": {
        const heading = `* ${event.name} ${event.summary}`.trimEnd();
        this.headings.set(event.callId, heading);
        return ["", heading];
      }
      case "tool_result":
        return this.resultLines(event);
      default:
        return ["", MARKS[event.type]];
    }
  }

  /** The results of calls that ran side by side come after all those calls, so each gets its heading again. */
  private resultLines({ callId, text, edits, isError }: EventOf<"tool_result">): string[] {
    const heading = this.openCall === callId ? [] : ["", this.headings.get(callId) ?? "* An earlier call"];
    const shown = edits.length > 0 ? edits.map(({ path, patch }) => `${path}\n${patch}`) : [text];
    return [...heading, ...shown.flatMap((part) => linesOf(part, "  | ")), ...(isError ? ["  [Failed]"] : [])];
  }
}

/** The end of the latest run's conversation: that many lines at most, and fewer if they are very long. */
export async function lastLines(record: SessionRecord, count: number): Promise<{ lines: string[]; hasOlder: boolean }> {
  const reader = await RunReader.atEnd(new RunFinder().find(record).at(-1)?.files);
  let events: ConversationEvent[] = [];
  while (true) {
    const page = await reader.earlier();
    events = [...page.events, ...events];
    const writer = new TextWriter();
    const all = events.flatMap((event) => writer.write(event)).slice(1);
    let room: number = LIMITS.document;
    const tooOld = all.findLastIndex((line, index) => {
      room -= line.length;
      return room < 0 || all.length - index > count;
    });
    if (tooOld >= 0 || !page.hasEarlier) return { lines: all.slice(tooOld + 1), hasOlder: tooOld >= 0 };
  }
}
