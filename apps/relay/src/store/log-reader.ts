/** Reads a log's whole lines, each once, across its rotation to `NAME.1`. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

interface Position {
  inode: number;
  offset: number;
}

const NEWLINE = 0x0a;

/** From where this file was left under any name, else from its start. */
function readLines(path: string, known: Position[]): { lines: string[]; end: Position } | undefined {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
  try {
    const { ino: inode, size } = fstatSync(file);
    const start = known.find((position) => position.inode === inode && position.offset <= size)?.offset ?? 0;
    const bytes = Buffer.alloc(size - start);
    readSync(file, bytes, { position: start });
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    return { lines: whole.toString().split("\n").slice(0, -1), end: { inode, offset: start + whole.length } };
  } finally {
    closeSync(file);
  }
}

export class LogReader {
  private positions: Position[] = [];

  constructor(private readonly path: string) {}

  /** The lines that no earlier call has given. */
  read(): string[] {
    const parts = [`${this.path}.1`, this.path].flatMap((path) => readLines(path, this.positions) ?? []);
    this.positions = parts.map(({ end }) => end);
    return parts.flatMap(({ lines }) => lines);
  }
}
