/** Gives an agent a long result in parts, since its CLI would cut the middle out of the whole. */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFolder } from "../store/stored-file.ts";

/** Room for the lines around a part. */
const FRAME_BYTES = 500;
const ID_BYTES = 4;

const longResult = z.object({ tool: z.string(), parts: z.array(z.string()) });
type LongResult = z.output<typeof longResult>;

/** Some CLIs measure a result as JSON. */
function sizeOf(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}

/** A part ends with a line where it can, and never inside a character. */
export function splitText(text: string, bytes: number): string[] {
  const parts: string[] = [];
  for (let rest = text; rest !== ""; ) {
    let part = rest.slice(0, bytes);
    while (sizeOf(part) > bytes) part = part.slice(0, Math.floor((part.length * bytes) / sizeOf(part)));
    if (part !== rest) {
      const lineEnd = part.lastIndexOf("\n") + 1;
      part = lineEnd > part.length / 2 ? part.slice(0, lineEnd) : part.replace(/[\ud800-\udbff]$/, "");
    }
    parts.push(part);
    rest = rest.slice(part.length);
  }
  return parts;
}

function formatPart(id: string, { tool, parts }: LongResult, part: number): string {
  const name = `Part ${part} of ${parts.length} of what ${tool} returned`;
  const heading =
    part === 1
      ? `[${name}. Read all the parts before you act on any.]`
      : `[${name}. What earlier parts say of whose text this is still holds.]`;
  const next = `[It goes on. Call read_more now, with result "${id}" and part ${part + 1}.]`;
  return paragraphs(`${heading}\n${parts[part - 1]}`, part < parts.length ? next : "[That was the last part.]");
}

/** One process's long results. They lie among its private files, so they outlast the relay and end with the process. */
export class LongResults {
  private readonly folder: StoredFolder<LongResult>;

  constructor(
    paths: Paths,
    processId: string,
    private readonly resultBytes: number,
  ) {
    this.folder = new StoredFolder(join(paths.runs, processId, "results"), { version: 1, schema: longResult });
  }

  /** The text itself if it is short enough, and otherwise its first part. */
  fit(tool: ToolName, text: string): string {
    if (sizeOf(text) <= this.resultBytes) return text;
    const id = `r${randomBytes(ID_BYTES).toString("hex")}`;
    const result = { tool, parts: splitText(text, this.resultBytes - FRAME_BYTES) };
    this.folder.file(id).write(result);
    return formatPart(id, result, 1);
  }

  readMore(given: Record<string, unknown>): string {
    const { result: id, part } = parseArguments("read_more", given);
    const result = this.folder.names().includes(id) ? this.folder.file(id).read() : undefined;
    if (!result) throw new Refusal("not_found", "There is no such result. Call the tool that gave it again.");
    if (part > result.parts.length) throw new Refusal("invalid_input", `That result has ${result.parts.length} parts.`);
    return formatPart(id, result, part);
  }
}
