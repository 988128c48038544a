/** Plain HTTP requests to the server. Node's `fetch` would ignore the user's proxy. */
import { type ClientRequest, request as httpRequest, type IncomingMessage, type RequestOptions } from "node:http";
import { request as httpsRequest } from "node:https";
import { json } from "node:stream/consumers";
import { agentFor } from "./proxy.ts";

export function openRequest(url: URL, options: RequestOptions): ClientRequest {
  return (url.protocol === "https:" ? httpsRequest : httpRequest)(url, { ...options, agent: agentFor(url) });
}

export interface Reply {
  status: number;
  headers: IncomingMessage["headers"];
  /** Undefined unless the body is JSON. */
  json: unknown;
}

/** Posts the JSON, or without any gets the address. It follows no redirect. */
export async function requestWithin(milliseconds: number, url: URL, posted?: unknown): Promise<Reply> {
  const post = posted === undefined ? {} : { method: "POST", headers: { "content-type": "application/json" } };
  const request = openRequest(url, post);
  const deadline = setTimeout(() => request.destroy(new Error("It did not answer in time")), milliseconds);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject).end(JSON.stringify(posted));
    });
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      json: await json(response).catch(() => undefined),
    };
  } finally {
    clearTimeout(deadline);
  }
}
