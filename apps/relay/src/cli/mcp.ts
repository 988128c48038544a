/** `handback mcp`: the stdio MCP server for the user's own agents. Each call finds the relay afresh. */
import { realpathSync } from "node:fs";
import { Refusal } from "@handback/protocol/refusal";
import { createToolServer, type ToolRequest } from "@handback/protocol/tools/server";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { SERVER_NAME } from "../agents/adapter.ts";
import { SESSION_VARIABLE } from "../keeper/contract.ts";
import { messageOf } from "../printable.ts";
import { requirePairing } from "../store/pairing.ts";
import { paths, warn } from "./context.ts";
import { withRelay } from "./relay-client.ts";

async function run(tool: string, { given, wantsData, signal }: ToolRequest): Promise<ToolAnswer> {
  // A launched agent also loads the user's own servers, and this one reaches further than its session may.
  if (process.env[SESSION_VARIABLE]) {
    throw new Refusal("refused", `Handback launched this session, so call ${tool} on the server "${SERVER_NAME}".`);
  }
  requirePairing(paths);
  const folder = realpathSync.native(process.cwd());
  return withRelay((relay) => relay.call("runTool", { tool, given, wantsData, folder }, signal));
}

export function mcp(): void {
  serveStdio(() => createToolServer({ caller: "local", run, onFault: (error) => warn(messageOf(error)) }));
}
