/** The relay's log: a line for each event. Callers never pass it a prompt, typed text or a key. */
import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { messageOf, printableLine } from "../printable.ts";
import { PRIVATE_FILE } from "./private-files.ts";

export type Log = (message: string) => void;

/** Months of ordinary use. One older file is kept as well. */
const LOG_BYTES = 5 * 1024 * 1024;
const LINE_LENGTH = 2000;

export function openLog(path: string, echo: (line: string) => void): Log {
  return (message) => {
    const line = `${new Date().toISOString()} ${printableLine(message.slice(0, LINE_LENGTH))}\n`;
    echo(line);
    try {
      appendFileSync(path, line, { mode: PRIVATE_FILE });
      if (statSync(path).size > LOG_BYTES) renameSync(path, `${path}.1`);
    } catch (error) {
      echo(`The log could not be written: ${messageOf(error)}\n`);
    }
  };
}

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

/** Reads a log's whole lines, each once, across its rotation to `NAME.1`. */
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
