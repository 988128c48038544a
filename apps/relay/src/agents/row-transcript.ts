/** Reads a conversation's tokens, model and latest fault from a file of JSON rows that a CLI appends to. */
import { readdirSync } from "node:fs";
import type { ModelFault } from "@handback/protocol/sessions/vocabulary";
import { z } from "zod";
import { GrowingFiles } from "../store/growing-files.ts";
import type { Reading, Tokens, Transcript } from "./adapter.ts";

export const tokenCount = z.int().min(0).catch(0);
/** Leaves out such names as `<synthetic>`, which is on messages that Claude Code writes itself. */
export const MODEL_NAME = /^\w[ -~]{0,99}$/;

export interface Row {
  model?: string;
  /** Of one reply. */
  added?: Tokens | undefined;
  /** Of all the replies so far. */
  total?: Tokens;
  /** Null for a row that shows that the conversation has gone on. */
  fault?: ModelFault | null;
  /** What the row says of its fault. */
  error?: unknown;
}

/** Sorts an error by whatever a CLI has recorded of it: its HTTP status, its code or its message. */
export function faultOf(...recorded: unknown[]): ModelFault {
  const words = JSON.stringify(recorded);
  if (/\b(402|429)\b|(rate|usage).?limit|quota|billing/i.test(words)) return "waiting_limit";
  return /\b401\b|authenticat|unauthori[sz]ed/i.test(words) ? "waiting_sign_in" : "waiting_error";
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
  private fault: ModelFault | undefined;
  private faultText: string | undefined;
  private file: string | undefined;

  constructor(
    private readonly find: () => string | undefined,
    private readonly schema: z.ZodType<Row>,
  ) {}

  async read(): Promise<Reading | undefined> {
    this.file ??= this.find();
    if (!this.file) return undefined;
    for await (const line of this.files.newLines(this.file)) {
      const { model, added, total, fault, error } = parseRow(line, this.schema) ?? {};
      if (model && MODEL_NAME.test(model)) this.model = model;
      if (fault !== undefined) this.fault = fault ?? undefined;
      if (fault) this.faultText = JSON.stringify(error);
      Object.assign(this.tokens, total);
      this.tokens.inputTokens += added?.inputTokens ?? 0;
      this.tokens.cachedTokens += added?.cachedTokens ?? 0;
      this.tokens.outputTokens += added?.outputTokens ?? 0;
    }
    const { model, fault, faultText } = this;
    return { tokens: { ...this.tokens }, model, servers: [], fault, faultText: fault && faultText };
  }
}
