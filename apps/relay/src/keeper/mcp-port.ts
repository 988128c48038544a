/** The loopback port at which launched agents call Handback. It checks who calls and leaves the rest to the relay. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { LIMITS } from "@handback/protocol/limits";
import { type McpRequest, type McpResponse, PROMPT_PATH } from "./contract.ts";

const HOST = "127.0.0.1";
const PATH = "/mcp";
const PASSED_HEADERS = /^(accept|content-type|user-agent|mcp-.*)$/;

export interface PortHost {
  /** The process that holds this key. */
  ownerOf(key: string): string | undefined;
  forward(request: McpRequest, signal: AbortSignal): Promise<McpResponse>;
  /** Gives the reply to a permission hook's call, once there is one. */
  hold(id: string, body: string, signal: AbortSignal): Promise<object>;
}

function refusal(status: number, message: string, headers: Record<string, string> = {}): McpResponse {
  return {
    status,
    headers: { "content-type": "application/json", connection: "close", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }),
  };
}

/** Null as soon as it is known to be too large. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  if (Number(request.headers["content-length"]) > LIMITS.messageBytes) return null;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LIMITS.messageBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function answer(host: PortHost, request: IncomingMessage, signal: AbortSignal): Promise<McpResponse> {
  const ownHosts = [HOST, "localhost"].map((name) => `${name}:${request.socket.localPort}`);
  const { origin, authorization = "" } = request.headers;
  const isOwnOrigin = origin === undefined || ownHosts.some((own) => origin === `http://${own}`);
  if (!ownHosts.includes(request.headers.host ?? "") || !isOwnOrigin) {
    return refusal(403, "This server answers only programs on this computer.");
  }
  const id = host.ownerOf(authorization.replace(/^Bearer +/i, ""));
  if (!id) return refusal(401, "This needs the key of a running session.", { "www-authenticate": "Bearer" });
  if (request.url !== PATH && request.url !== PROMPT_PATH) return refusal(404, `The server is at ${PATH}.`);
  if (request.method !== "POST") return refusal(405, "Use POST.", { allow: "POST" });
  const body = await readBody(request);
  if (body === null) return refusal(413, `A request may have ${LIMITS.messageBytes} bytes at most.`);
  if (request.url === PROMPT_PATH) {
    const reply = await host.hold(id, body, signal);
    return { status: 200, headers: { "content-type": "application/json" }, body: JSON.stringify(reply) };
  }
  const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.test(name));
  const headers = Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
  return host.forward({ id, headers, body }, signal);
}

async function serve(host: PortHost, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const abandoned = new AbortController();
  response.once("close", () => abandoned.abort());
  const { status, headers, body } = await answer(host, request, abandoned.signal);
  response.writeHead(status, headers).end(body);
}

/** Returns the address for agents. */
export async function openMcpPort(host: PortHost): Promise<string> {
  // Agents close their idle connections themselves. One that the keeper closed could be carrying a call just then.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    serve(host, request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, HOST), "listening");
  return `http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`;
}
