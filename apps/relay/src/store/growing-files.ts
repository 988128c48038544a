/** Follows files that a CLI appends lines to. */
import { linesFrom } from "./file-lines.ts";

export class GrowingFiles {
  private readonly offsets = new Map<string, number>();

  /** The whole lines that the file has gained. One that is still being written is left for next time. */
  async *newLines(path: string): AsyncGenerator<string> {
    for await (const { text, end } of linesFrom(path, this.offsets.get(path) ?? 0)) {
      this.offsets.set(path, end);
      if (text !== undefined) yield text;
    }
  }
}
