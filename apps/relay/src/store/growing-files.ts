/** Follows files that a CLI appends lines to. */
import { createReadStream } from "node:fs";

const NEWLINE = 0x0a;

export class GrowingFiles {
  private readonly offsets = new Map<string, number>();

  /** The whole lines that the file has gained. One that is still being written is left for next time. */
  async *newLines(path: string): AsyncGenerator<string> {
    let offset = this.offsets.get(path) ?? 0;
    let parts: Buffer[] = [];
    for await (const chunk of createReadStream(path, { start: offset })) {
      let rest: Buffer = chunk;
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const line = Buffer.concat([...parts, rest.subarray(0, end)]);
        parts = [];
        rest = rest.subarray(end + 1);
        offset += line.length + 1;
        this.offsets.set(path, offset);
        yield line.toString();
      }
      parts.push(rest);
    }
  }
}
