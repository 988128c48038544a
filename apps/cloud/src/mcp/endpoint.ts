/** The hosted MCP server. It takes a bearer token, never a cookie, and keeps nothing between requests. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal } from "@handback/protocol/refusal";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { createToolServer, type ToolRequest } from "@handback/protocol/tools/server";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { count } from "@handback/protocol/wording";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { findAgentToken, type HostedContext, untilRevoked } from "../core/accounts/agent-tokens.ts";
import { spendRate } from "../core/rate-limits.ts";
import type { Services } from "../core/services.ts";
import { RESOURCE_METADATA_PATH } from "../oauth/routes.ts";
import { addressGroup, clientAddress } from "../platform/network/client-address.ts";
import { runTool } from "./run-tool.ts";

export interface McpEndpoint {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

interface Exchange {
  ctx: HostedContext;
  /** Aborted when the connection closes or the token is revoked. */
  gone: AbortController;
}

function refuse(response: ServerResponse, status: number, error: string, description: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ error, error_description: description }));
}

function refuseStranger({ config }: Services, response: ServerResponse, sentToken: boolean): void {
  const pointer = `resource_metadata="${config.url}${RESOURCE_METADATA_PATH}"`;
  response.setHeader("www-authenticate", `Bearer ${sentToken ? 'error="invalid_token", ' : ""}${pointer}`);
  const description = "Sign in with OAuth, or send a token from Handback's Settings as Authorization: Bearer TOKEN.";
  refuse(response, 401, "invalid_token", description);
}

function refuseFlood(response: ServerResponse, seconds: number): void {
  response.setHeader("retry-after", seconds);
  refuse(
    response,
    429,
    "too_many_requests",
    `Too many requests from this agent, account or workspace. Wait ${count(seconds, "second")}.`,
  );
}

/**
 * The SDK would copy the body through web streams, at more than the cost of a call. One of unknown or too great a length
 * is left for it to read and refuse, and so is the nothing that remains of one that is not JSON.
 */
async function readMessage(request: IncomingMessage): Promise<unknown> {
  const isBounded = Number(request.headers["content-length"]) <= LIMITS.messageBytes;
  return isBounded ? json(request).catch(() => undefined) : undefined;
}

function callTool({ ctx, gone }: Exchange, name: ToolName, { given, wantsData }: ToolRequest): Promise<ToolAnswer> {
  const call = (): Promise<ToolAnswer> => runTool(ctx, name, { arguments: given, wantsData, signal: gone.signal });
  // The other tools are over too soon to be worth a subscription.
  return name === "ask_user" ? untilRevoked(ctx, () => gone.abort(), call) : call();
}

async function counted({ metrics }: Services, tool: ToolName, call: Promise<ToolAnswer>): Promise<ToolAnswer> {
  try {
    const answer = await call;
    metrics.tools.inc({ tool, outcome: "done" });
    return answer;
  } catch (error) {
    metrics.tools.inc({ tool, outcome: isRefusal(error) ? "refused" : "failed" });
    throw error;
  }
}

export function createMcpEndpoint(services: Services): McpEndpoint {
  const { log, config } = services;
  const { hostname } = new URL(config.url);
  const isKnownHost = hostHeaderValidation([hostname, ...localhostAllowedHostnames()]);
  const isKnownOrigin = originValidation([hostname]);
  const limits = { maxRequestBodySize: LIMITS.messageBytes };

  const handler = createMcpHandler(({ authInfo }) => {
    const exchange = authInfo?.extra?.exchange as Exchange;
    return createToolServer({
      caller: "hosted",
      run: (name, request) => counted(services, name, callTool(exchange, name, request)),
      onFault: (error) => log.error({ err: error }, "a tool failed"),
    });
  }, limits);
  const serve = toNodeHandler(handler, limits);

  return {
    async handle(request, response) {
      if (!isKnownHost(request, response) || !isKnownOrigin(request, response)) return;
      const gone = new AbortController();
      response.once("close", () => response.writableFinished || gone.abort());
      const token = /^bearer\s+(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
      // Nobody is known yet, so a flood is held to its share of the database by where it comes from.
      const sender = addressGroup(clientAddress(request));
      const ctx = token && (await services.poolShares.run(sender, () => findAgentToken(services, token)));
      if (!ctx) return refuseStranger(services, response, token !== undefined);
      const payers = { token: ctx.actor.tokenId, agents: ctx.actor.userId, workspace: ctx.workspaceId };
      const seconds = spendRate(services, "token", payers);
      if (seconds > 0) return refuseFlood(response, seconds);
      const auth = { token, clientId: ctx.actor.name, scopes: [], extra: { exchange: { ctx, gone } } };
      await serve(Object.assign(request, { auth }), response, await readMessage(request));
    },
    close: () => handler.close(),
  };
}
