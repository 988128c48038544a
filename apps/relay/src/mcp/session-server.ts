/** The MCP server of launched sessions. The keeper has checked each request's key and says whose it is. */
import { Refusal } from "@handback/protocol/refusal";
import { type ToolName, toolsFor } from "@handback/protocol/tools/catalogue";
import { isManagingTool } from "@handback/protocol/tools/managing-tools";
import { createToolServer, type ToolRequest } from "@handback/protocol/tools/server";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { z } from "zod";
import { PROGRAM_ADAPTERS } from "../agents/adapters.ts";
import type { McpRequest, McpResponse } from "../keeper/contract.ts";
import { messageOf } from "../printable.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { LongResults } from "./long-results.ts";

interface Parts {
  paths: Paths;
  program: string;
  records: Pick<SessionRecords, "launchedBy">;
  log: Log;
  runTool(caller: SessionRecord, tool: ToolName, request: ToolRequest): Promise<ToolAnswer>;
}

const TASK_TOOLS = toolsFor("launched").filter((name) => !isManagingTool(name));

export function createSessionServer(parts: Parts): (request: McpRequest, signal: AbortSignal) => Promise<McpResponse> {
  const cancellations = new Cancellations();
  const handler = createMcpHandler(
    ({ authInfo }) => {
      const record = parts.records.launchedBy(authInfo?.clientId ?? "");
      return createToolServer({
        caller: record?.review ? "reviewer" : "launched",
        offered: record?.hasAgentTools || record?.review ? undefined : TASK_TOOLS,
        // A keeper that has outlived an upgrade does not say which client calls.
        isTextOnly: !authInfo?.extra?.client,
        run: async (name, request) => {
          if (!record) {
            const mend = `Tell the user, who can find out why with: ${parts.program} doctor`;
            throw new Refusal("not_found", `This computer has lost the record of your session. ${mend}`);
          }
          const results = new LongResults(parts.paths, record.commandId, PROGRAM_ADAPTERS[record.agent].resultBytes);
          if (name === "read_more") return { text: results.readMore(request.given) };
          const signal = authInfo?.extra?.gone as AbortSignal;
          const { text, data } = await parts.runTool(record, name, { ...request, signal });
          return { text: results.fit(name, text), data };
        },
        onFault: (error) => parts.log(`A tool call failed: ${messageOf(error)}`),
      });
    },
    // Answers pass through the keeper whole, so none may be a stream without end.
    { maxSubscriptions: 0 },
  );
  return ({ id, headers, body }, dropped) =>
    cancellations.around(id, body, async (cancelled) => {
      const request = new Request("http://127.0.0.1/mcp", { method: "POST", headers, body });
      const extra = { gone: AbortSignal.any([dropped, cancelled]), client: headers["user-agent"] };
      const response = await handler.fetch(request, { authInfo: { clientId: id, token: "", scopes: [], extra } });
      return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
    });
}

const requestId = z.union([z.string(), z.number()]);
const message = z.object({
  id: requestId.optional(),
  method: z.string(),
  params: z.object({ requestId: requestId.optional() }).optional(),
});

function readMessage(body: string): z.output<typeof message> | undefined {
  try {
    return message.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** Joins a client's notice of cancellation, which comes as a request of its own, to the call that it means. */
class Cancellations {
  private readonly calls = new Map<string, AbortController>();

  /** Serves one message of one client, with a signal that fires if the client cancels it. */
  async around<Value>(client: string, body: string, serve: (cancelled: AbortSignal) => Promise<Value>): Promise<Value> {
    const { id, method, params } = readMessage(body) ?? {};
    if (method === "notifications/cancelled") this.calls.get(`${client} ${params?.requestId}`)?.abort();
    const call = new AbortController();
    if (id !== undefined) this.calls.set(`${client} ${id}`, call);
    return serve(call.signal).finally(() => this.calls.delete(`${client} ${id}`));
  }
}
