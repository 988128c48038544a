/** Reads the whole lines of a file in either direction from a byte offset, at a cost that does not grow with the file. */
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;
/** Room for a row with a few images in it. A longer line is passed over without being held in memory. */
export const LINE_BYTES = 16 * 1024 * 1024;

export interface Line {
  /** Undefined if it is longer than `LINE_BYTES`. */
  text: string | undefined;
  start: number;
  /** Where the next line starts. */
  end: number;
}

function joinLine(parts: Buffer[], start: number, end: number): Line {
  return { text: end - start > LINE_BYTES ? undefined : Buffer.concat(parts).toString(), start, end };
}

/** A last line that is still being written is left out. */
export async function* linesFrom(path: string, offset: number): AsyncGenerator<Line> {
  let [start, position] = [offset, offset];
  let parts: Buffer[] = [];
  for await (const chunk of createReadStream(path, { start })) {
    let rest: Buffer = chunk;
    position += rest.length;
    for (let at = rest.indexOf(NEWLINE); at >= 0; at = rest.indexOf(NEWLINE)) {
      const end = position - rest.length + at + 1;
      yield joinLine([...parts, rest.subarray(0, at)], start, end);
      [start, parts, rest] = [end, [], rest.subarray(at + 1)];
    }
    parts = position - start > LINE_BYTES ? [] : [...parts, rest];
  }
}

/** The lines that end at or before the offset, last first. */
export async function* linesBefore(path: string, offset: number): AsyncGenerator<Line> {
  if (offset === 0) return;
  const file = await open(path);
  try {
    let end: number | undefined;
    let parts: Buffer[] = [];
    for (let position = offset; position > 0; ) {
      let rest: Buffer = Buffer.alloc(Math.min(CHUNK_BYTES, position));
      position -= rest.length;
      await file.read(rest, 0, rest.length, position);
      for (let at = rest.lastIndexOf(NEWLINE); at >= 0; at = rest.lastIndexOf(NEWLINE)) {
        const start = position + at + 1;
        if (end !== undefined) yield joinLine([rest.subarray(at + 1), ...parts], start, end);
        [end, parts, rest] = [start, [], rest.subarray(0, at)];
      }
      parts = end === undefined || end - position > LINE_BYTES ? [] : [rest, ...parts];
    }
    if (end !== undefined) yield joinLine(parts, 0, end);
  } finally {
    await file.close();
  }
}
