// Calls the built dashboard's server actions as its pages do, with a browser's cookies and origin secret.

import { randomUUID } from "node:crypto";
import type { Page } from "@playwright/test";
import { ORIGIN_SECRET } from "../../../apps/cloud/src/core/accounts/origin-secret.ts";
import { builtActions } from "../../support/built-actions.ts";
import { connectAgent } from "../../support/mcp-client.ts";
import { workspaceOf } from "./steps.ts";

/** `page.request` has the browser's cookies. It is signed in only with these headers too. */
export async function secretHeaders(page: Page) {
  const reading = await page.waitForFunction((name) => ({ [name]: localStorage.getItem(name) ?? "" }), ORIGIN_SECRET);
  return reading.jsonValue();
}

export async function getAs(page: Page, url: string) {
  return page.request.get(url, { headers: await secretHeaders(page) });
}

/** Returns the action's answer. */
export async function callAction(page: Page, name: string, ...args: unknown[]) {
  const { id, path } = builtActions()[name];
  const { origin } = new URL(page.url());
  const headers = { "next-action": id, origin, "content-type": "text/plain", ...(await secretHeaders(page)) };
  const text = await (await page.request.post(origin + path, { headers, data: JSON.stringify(args) })).text();
  const answer = /^\w+:(\{"ok":.*)$/m.exec(text)?.[1];
  if (!answer) throw new Error(`${name} gave no answer: ${text}`);
  return JSON.parse(answer);
}

export async function connectHostedAgent(page: Page, name = "Planner") {
  const { value } = await callAction(page, "createAgentTokenAction", workspaceOf(page), { name });
  return connectAgent(new URL("/api/mcp", page.url()).href, value.token);
}

/** An order with no browser's signature. */
export function unsignedOrder(computerId: string, action: object) {
  return { order: JSON.stringify({ id: randomUUID(), computerId, expiresAt: Date.now() + 60_000, action }) };
}

/** Collects the orders that a page sends from now on. */
export function recordOrders(page: Page) {
  const orders = [];
  page.on("request", (request) => {
    const [input] = request.headers()["next-action"] ? JSON.parse(request.postData() ?? "[]") : [];
    if (input?.order) orders.push(JSON.parse(input.order));
  });
  return orders;
}

/** Asks for a terminal over a socket of the page's own, and returns the first thing that comes of it. */
export function askForTerminal(page: Page, computerId: string, sessionId: string) {
  return page.evaluate(
    ([sent, secretName]) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}/api/live`, localStorage.getItem(secretName));
        socket.onmessage = ({ data }) => {
          const message = typeof data === "string" ? JSON.parse(data) : { type: "channel_bytes" };
          if (message.type === "beat") socket.send(JSON.stringify({ type: "open_channel", ...sent }));
          if (message.type.startsWith("channel_")) resolve(message);
        };
      }),
    [unsignedOrder(computerId, { type: "view_terminal", sessionId }), ORIGIN_SECRET] as const,
  );
}
