// The wire format that Copilot and Pi speak: /v1/chat/completions, streamed.
import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { type ModelRequest, type Reply, TOKENS_PER_REPLY, type WireFormat } from "./exchange.ts";
import { type Content, openEventStream, textOf, toolResultOf } from "./openai-content.ts";

interface Body {
  model: string;
  tools?: { function: { name: string; description?: string; parameters?: unknown } }[];
  messages: { role: string; content: Content; tool_call_id?: string }[];
}

/** Context that Copilot adds to the user's turn. */
const ADDITION = /\n*<(current_datetime|system_reminder|system_notification|reminder|tagged_files)>[\s\S]*?<\/\1>\n*/g;

export const openaiChat: WireFormat = { path: "/v1/chat/completions", readRequest, openResponse };

function readRequest(body: unknown, headers: IncomingHttpHeaders): ModelRequest {
  const { tools = [], messages } = body as Body;
  const from = (...roles: string[]) => messages.filter(({ role }) => roles.includes(role));
  const systemPrompt = from("system", "developer")
    .map(({ content }) => textOf(content))
    .join("\n");
  // Pi names its conversation in a header, and Copilot only in the path of a folder.
  const conversation = headers["x-session-affinity"] ?? /session-state\/([0-9a-f-]{36})/.exec(systemPrompt)?.[1];
  if (tools.length > 0 && !conversation) throw new Error("A request does not say which conversation it is of.");
  return {
    conversationId: tools.length === 0 ? undefined : String(conversation),
    systemPrompt,
    tools: tools.map(({ function: { name, description = "", parameters } }) => ({
      name,
      description,
      inputSchema: parameters,
    })),
    userMessages: from("user")
      .map(({ content }) => textOf(content).replace(ADDITION, ""))
      .filter(Boolean),
    toolResults: new Map(from("tool").map(({ tool_call_id = "", content }) => [tool_call_id, toolResultOf(content)])),
    body,
  };
}

function openResponse(request: ModelRequest, response: ServerResponse): (reply: Reply) => void {
  const { input, output } = TOKENS_PER_REPLY;
  const chunk = {
    id: `chat_${randomUUID()}`,
    object: "chat.completion.chunk",
    created: 0,
    model: (request.body as Body).model,
  };
  const send = openEventStream(response);
  return (reply) => {
    const delta =
      reply.type === "text"
        ? { content: reply.text }
        : {
            tool_calls: [reply, ...(reply.others ?? [])].map(({ id, name, input: given }, index) => ({
              index,
              id,
              type: "function",
              function: { name, arguments: JSON.stringify(given) },
            })),
          };
    send({ ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] });
    send({
      ...chunk,
      choices: [{ index: 0, delta: {}, finish_reason: reply.type === "text" ? "stop" : "tool_calls" }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    });
    response.end("data: [DONE]\n\n");
  };
}
