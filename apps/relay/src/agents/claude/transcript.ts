/** Reads a conversation's tokens, model and MCP servers from Claude Code's transcript, and its subagents' tokens. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import type { ServerState } from "@handback/protocol/sessions/environment";
import type { ModelFault } from "@handback/protocol/sessions/vocabulary";
import { z } from "zod";
import { GrowingFiles } from "../../store/growing-files.ts";
import type { Reading, Tokens, Transcript } from "../adapter.ts";
import { faultOf, MODEL_NAME, namesIn, parseRow, tokenCount } from "../row-transcript.ts";

const reply = z.object({
  type: z.literal("assistant"),
  isApiErrorMessage: z.boolean().optional(),
  error: z.unknown().optional(),
  apiErrorStatus: z.unknown().optional(),
  quotaLimits: z.unknown().optional(),
  message: z.object({
    content: z.unknown().optional(),
    id: z.string(),
    model: z.string(),
    usage: z.object({
      input_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount,
      cache_read_input_tokens: tokenCount,
      output_tokens: tokenCount,
    }),
  }),
});

const names = z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).optional();
/** Tools come as changes. Each list of servers, where it is given, is whole. */
const toolChanges = z.object({
  type: z.literal("deferred_tools_delta"),
  addedNames: names,
  removedNames: names,
  pendingMcpServers: names,
  needsAuthMcpServers: names,
  failedMcpServers: names,
});
const row = z.union([reply, z.object({ type: z.literal("attachment"), attachment: toolChanges })]);

const STATE_LISTS = [
  ["pendingMcpServers", "connecting"],
  ["failedMcpServers", "failed"],
  ["needsAuthMcpServers", "needs_sign_in"],
] as const;

/** As a server's name is written within its tools' names. */
function asInTools(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

/** The transcript's path without its extension. Every project's folder is searched, since Claude Code names them. */
export function findTranscript(folder: string, conversationId: string): string | undefined {
  return namesIn(folder)
    .map((project) => join(folder, project, conversationId))
    .find((base) => existsSync(`${base}.jsonl`));
}

export class ClaudeTranscript implements Transcript {
  private readonly files = new GrowingFiles();
  /** By message id: a message has a row for each of its parts, and the last has the full count. */
  private readonly tokens = new Map<string, Tokens>();
  private readonly tools = new Set<string>();
  private readonly unconnected = new Map<ServerState, string[]>();
  private model: string | undefined;
  private fault: ModelFault | undefined;
  private faultText: string | undefined;
  /** The transcript's path without its extension. */
  private base: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly conversationId: string,
  ) {}

  async read(): Promise<Reading | undefined> {
    this.base ??= findTranscript(this.folder, this.conversationId);
    if (!this.base) return undefined;
    for await (const line of this.files.newLines(`${this.base}.jsonl`)) this.take(line, true);
    const subagents = join(this.base, "subagents");
    for (const name of namesIn(subagents).filter((file) => file.endsWith(".jsonl"))) {
      for await (const line of this.files.newLines(join(subagents, name))) this.take(line, false);
    }
    const sum = (kind: keyof Tokens): number => [...this.tokens.values()].reduce((total, one) => total + one[kind], 0);
    const tokens = {
      inputTokens: sum("inputTokens"),
      cachedTokens: sum("cachedTokens"),
      outputTokens: sum("outputTokens"),
    };
    const { model, fault, faultText } = this;
    return { tokens, model, servers: this.servers(), fault, faultText: fault && faultText };
  }

  private take(line: string, isMain: boolean): void {
    if (isMain && this.fault && line.includes('"type":"user"')) this.fault = undefined;
    if (!line.includes('"usage"') && !line.includes('"deferred_tools_delta"')) return;
    const found = parseRow(line, row);
    if (found?.type === "assistant") {
      const { id, model, usage } = found.message;
      if (isMain && MODEL_NAME.test(model)) this.model = model;
      if (isMain) this.fault = found.isApiErrorMessage ? faultOf(found.error, found.apiErrorStatus) : undefined;
      if (isMain && this.fault) this.faultText = JSON.stringify([found.quotaLimits, found.message.content]);
      this.tokens.set(id, {
        inputTokens: usage.input_tokens + usage.cache_creation_input_tokens,
        cachedTokens: usage.cache_read_input_tokens,
        outputTokens: usage.output_tokens,
      });
    } else if (found && isMain) {
      const { attachment } = found;
      for (const tool of attachment.addedNames ?? []) this.tools.add(tool);
      for (const tool of attachment.removedNames ?? []) this.tools.delete(tool);
      for (const [list, state] of STATE_LISTS) {
        const listed = attachment[list];
        if (listed) this.unconnected.set(state, listed.map(asInTools));
      }
    }
  }

  private servers(): Reading["servers"] {
    const states = new Map<string, ServerState>();
    for (const tool of this.tools) {
      const [, server] = /^mcp__(.+?)__/.exec(tool) ?? [];
      if (server) states.set(server, "connected");
    }
    for (const [state, servers] of this.unconnected) for (const server of servers) states.set(server, state);
    return [...states].slice(0, LIMITS.page).map(([name, state]) => ({ name, state }));
  }
}
