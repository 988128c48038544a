/** Reads one run's conversation in pages: backwards from where it ended when it was opened, and forwards from there. */
import type { ConversationEvent } from "@handback/protocol/conversation/events";
import type { ConversationFile } from "./conversation-file.ts";
import { cutRow } from "./cut-event.ts";

/** A page ends with the row that brings it to either. It fills a few screens, and crosses a slow network at once. */
const PAGE_EVENTS = 100;
const PAGE_CHARACTERS = 100_000;

class Page {
  readonly rows: ConversationEvent[][] = [];
  private events = 0;
  private characters = 0;

  get isFull(): boolean {
    return this.events >= PAGE_EVENTS || this.characters >= PAGE_CHARACTERS;
  }

  add(events: ConversationEvent[]): void {
    if (events.length === 0) return;
    const row = cutRow(events);
    this.rows.push(row);
    this.events += row.length;
    this.characters += JSON.stringify(row).length;
  }
}

export class RunReader {
  /** Where the earliest page begins: in which of the files, and at which byte. */
  private index: number;
  private start: number;
  /** The last file's size when it was last read to its end. */
  private readSize: number | undefined;

  private constructor(
    private readonly files: ConversationFile[],
    /** Where the latest page ends, in the last file. */
    private end: number,
  ) {
    this.index = files.length - 1;
    this.start = end;
  }

  static async atEnd(files: ConversationFile[] = []): Promise<RunReader> {
    return new RunReader(files, (await files.at(-1)?.end()) ?? 0);
  }

  /** One call at a time. A call that fails moves nothing, so it can be repeated. */
  async earlier(): Promise<{ events: ConversationEvent[]; hasEarlier: boolean }> {
    const page = new Page();
    let { index, start } = this;
    const finish = (hasEarlier: boolean): { events: ConversationEvent[]; hasEarlier: boolean } => {
      [this.index, this.start] = [index, start];
      return { events: page.rows.reverse().flat(), hasEarlier };
    };
    for (let file = this.files[index]; file; file = this.files[--index]) {
      for await (const row of file.rowsBefore(start)) {
        if (page.isFull && row.events.length > 0) return finish(true);
        page.add(row.events);
        start = row.start;
      }
      if (index > 0) page.add([file.cleared()]);
      start = (await this.files[index - 1]?.size()) ?? 0;
    }
    return finish(false);
  }

  /** Undefined if the CLI has taken rows back, so that what was read no longer holds. */
  async newer(): Promise<ConversationEvent[] | undefined> {
    const file = this.files.at(-1);
    const size = (await file?.size()) ?? 0;
    if (size < this.end) return undefined;
    if (!file || size === this.readSize) return [];
    const page = new Page();
    let { end } = this;
    for await (const row of file.rowsFrom(end)) {
      page.add(row.events);
      end = row.end;
      if (page.isFull) break;
    }
    this.end = end;
    this.readSize = page.isFull ? undefined : size;
    return page.rows.flat();
  }
}
