/** Reads a conversation's tokens and model from a file of JSON rows that a CLI appends to. */
import { readdirSync } from "node:fs";
import { z } from "zod";
import { GrowingFiles } from "../store/growing-files.ts";
import type { Reading, Tokens, Transcript } from "./adapter.ts";

export const tokenCount = z.int().min(0).catch(0);
/** Leaves out such names as `<synthetic>`, which is on messages that Claude Code writes itself. */
export const MODEL_NAME = /^\w[ -~]{0,99}$/;

export interface Row {
  model?: string;
  /** Of one reply. */
  added?: Tokens;
  /** Of all the replies so far. */
  total?: Tokens;
}

/** None for a folder that is not there. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Undefined for a line that is not JSON, or does not fit the schema. */
export function parseRow<Value>(line: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

export class RowTranscript implements Transcript {
  private readonly files = new GrowingFiles();
  private readonly tokens: Tokens = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  private model: string | undefined;
  private file: string | undefined;

  constructor(
    private readonly find: () => string | undefined,
    private readonly schema: z.ZodType<Row>,
  ) {}

  async read(): Promise<Reading | undefined> {
    this.file ??= this.find();
    if (!this.file) return undefined;
    for await (const line of this.files.newLines(this.file)) {
      const { model, added, total } = parseRow(line, this.schema) ?? {};
      if (model && MODEL_NAME.test(model)) this.model = model;
      Object.assign(this.tokens, total);
      this.tokens.inputTokens += added?.inputTokens ?? 0;
      this.tokens.cachedTokens += added?.cachedTokens ?? 0;
      this.tokens.outputTokens += added?.outputTokens ?? 0;
    }
    return { tokens: { ...this.tokens }, model: this.model, servers: [] };
  }
}
