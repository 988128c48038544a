/** One conversation, read from its CLI's own file. Each row is read by itself, so reading can begin at any of them. */
import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { sep } from "node:path";
import type { ConversationEvent, EventContent } from "@handback/protocol/conversation/events";
import { describeOwnMessage } from "@handback/protocol/sessions/guidance";
import { z } from "zod";
import type { ConversationFormat } from "../agents/adapter.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { type Line, linesBefore, linesFrom } from "../store/file-lines.ts";

/** Far more than a model calls tools in one reply. */
const ROW_EVENTS = 200;
const TOO_LARGE: EventContent = { type: "notice", text: "A part of the conversation is too large to show." };

const dated = z.object({ timestamp: z.coerce.date() });

export interface Row extends Omit<Line, "text"> {
  events: ConversationEvent[];
}

export class ConversationFile {
  /** Begins the ids of its events. */
  readonly key: string;

  constructor(
    private readonly path: string,
    private readonly format: ConversationFormat,
    private readonly session: Pick<SessionRecord, "sessionId" | "folder">,
  ) {
    this.key = createHash("sha256").update(path).digest("hex").slice(0, 12);
  }

  /** A CLI may delete an old conversation, which then counts as empty. */
  async size(): Promise<number> {
    try {
      return (await stat(this.path)).size;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return 0;
      throw error;
    }
  }

  /** Where its last whole row ends. */
  async end(): Promise<number> {
    for await (const { end } of linesBefore(this.path, await this.size())) return end;
    return 0;
  }

  async *rowsFrom(offset: number): AsyncGenerator<Row> {
    if (offset >= (await this.size())) return;
    for await (const line of linesFrom(this.path, offset)) yield this.read(line);
  }

  /** Last first. */
  async *rowsBefore(offset: number): AsyncGenerator<Row> {
    for await (const line of linesBefore(this.path, offset)) yield this.read(line);
  }

  async find(id: string): Promise<ConversationEvent | undefined> {
    const [, key, offset] = /^(\w+)-(\d{1,15})-\d+$/.exec(id) ?? [];
    if (key !== this.key) return undefined;
    for await (const { events } of this.rowsFrom(Number(offset))) return events.find((event) => event.id === id);
    return undefined;
  }

  /** Stands before the first row of a conversation that follows another in the same run. */
  cleared(): ConversationEvent {
    return { type: "cleared", id: `${this.key}-cleared` };
  }

  private read({ text, start, end }: Line): Row {
    const { contents, at } = text === undefined ? { contents: [TOO_LARGE] } : this.parse(text);
    const events = contents
      .slice(0, ROW_EVENTS)
      .map((content, index) => ({ ...this.inSession(content), id: `${this.key}-${start}-${index}`, at }));
    return { start, end, events };
  }

  /** A row that is not JSON, or is nested too deeply to read, has no events. */
  private parse(text: string): { contents: EventContent[]; at?: number } {
    try {
      const row: unknown = JSON.parse(text);
      const contents = this.format.readRow(row);
      return { contents, at: contents[0] && dated.safeParse(row).data?.timestamp.getTime() };
    } catch {
      return { contents: [] };
    }
  }

  /** Tells Handback's own words from the user's, and shortens paths in the session's folder. */
  private inSession(content: EventContent): EventContent {
    const prefix = this.session.folder + sep;
    const shorten = (path: string): string => (path.startsWith(prefix) ? path.slice(prefix.length) : path);
    switch (content.type) {
      case "user": {
        const text = describeOwnMessage(content.text, this.session.sessionId);
        return text ? { type: "notice", text } : content;
      }
      case "tool_call":
        if (content.kind === "command") return content;
        return { ...content, summary: content.summary.split(", ").map(shorten).join(", ") };
      case "tool_result":
        return { ...content, edits: content.edits.map(({ path, patch }) => ({ path: shorten(path), patch })) };
      default:
        return content;
    }
  }
}
