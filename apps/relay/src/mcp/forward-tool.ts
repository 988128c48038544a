/** Runs a tool on the server for an agent on this computer, and puts to the owner whatever comes back as a request. */
import type { RequestedAction } from "@handback/protocol/commands/order";
import type { CallInput } from "@handback/protocol/link/calls";
import { Refusal } from "@handback/protocol/refusal";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { type AskParts, askOwner } from "../policy/agent-requests.ts";

/** Covers a relay or a server that has just restarted. */
export const RECONNECT_MILLISECONDS = 2000;

/** The server may not turn just any call into a request in an agent's name. */
export const REQUEST_TYPES: Partial<Record<ToolName, RequestedAction["type"]>> = {
  start_session: "start",
  request_changes: "send_back",
  close_session: "close",
};

export async function forwardTool(
  parts: AskParts,
  call: CallInput<"call_tool"> & { tool: ToolName },
  agentName: string,
  signal: AbortSignal,
): Promise<string> {
  const { text, request } = await parts.link.call("call_tool", call, signal);
  if (!request) return text;
  if (request.type !== REQUEST_TYPES[call.tool]) {
    throw new Refusal(
      "refused",
      `The server answered ${call.tool} with a request that does not fit it. Tell the user.`,
    );
  }
  await askOwner(parts, request, agentName, signal);
  return text;
}
