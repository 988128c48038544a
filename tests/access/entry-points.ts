// The doors of the server: what is behind each, as the product's own lists say, and how someone knocks.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { opensChannel } from "@handback/protocol/commands/actions";
import { action } from "@handback/protocol/commands/order";
import { CALLS } from "@handback/protocol/link/calls";
import { fact } from "@handback/protocol/link/facts";
import { CLOSE, relayMessage } from "@handback/protocol/link/messages";
import { TOOL_NAMES, TOOLS, toolsFor } from "@handback/protocol/tools/catalogue";
import { fromBrowser } from "../../apps/cloud/src/gateway/browser-socket.ts";
import { createRoutes } from "../../apps/cloud/src/server/routes.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { builtActions } from "../support/built-actions.ts";
import { type Entries, own, type Rule, type Who } from "./rules.ts";
import type { Scene } from "./scene.ts";
import { type Answer, overLink, overPage } from "./sockets.ts";

interface EntryPoint {
  entries: keyof Entries;
  list(scene: Scene): string[];
  /** False for an entry that this one of several doors does not serve. */
  serves?(name: string): boolean;
  /** For a entryPoint that keeps more people out than its entries say. */
  tighten?(rule: Rule): Rule;
  call(scene: Scene, who: Who, name: string, input): Promise<Answer>;
  /** The input with a request id. The calls of an entry point that has this are also repeated. */
  withRequestId?(name: string, input, id: string): unknown;
}

const typesOf = (union) => union.options.map((option) => option.shape.type.value);
const answered = (answer): Answer => ({ ok: answer.ok, text: JSON.stringify(answer), verdict: answer });

function request(scene: Scene, who: Who, path: string, { headers, ...rest }: RequestInit = {}) {
  const cookie = who === "visitor" ? {} : { cookie: scene.cookieOf(scene.people[who]) };
  return fetch(scene.url + path, { ...rest, headers: { ...cookie, ...headers }, redirect: "manual" });
}

/** Input: a path, or `{ path, ...}` with what `fetch` takes. A `form` or `json` becomes the body. */
async function visit(scene: Scene, who: Who, _name: string, input): Promise<Answer> {
  const { path, form, json, ...rest } = typeof input === "string" ? { path: input } : input;
  const sent = json && { body: JSON.stringify(json), headers: { "content-type": "application/json" } };
  const response = await request(scene, who, path, {
    ...rest,
    ...(form && { body: new URLSearchParams(form) }),
    ...sent,
  });
  const text = await response.text();
  const isSentToSignIn = response.headers.get("location")?.startsWith("/signin");
  const ok = response.status < 400 && !isSentToSignIn && !text.startsWith('{"ok":false');
  return { ok, text, verdict: [response.status, text.startsWith("{") && text] };
}

/** Input: its one argument, or a list of them. */
async function act(scene: Scene, who: Who, name: string, input): Promise<Answer> {
  const { id, path } = builtActions()[name];
  const headers = { "next-action": id, origin: scene.url, "content-type": "text/plain" };
  const body = JSON.stringify(Array.isArray(input) ? input : [input]);
  const text = await (await request(scene, who, path, { method: "POST", headers, body })).text();
  const answer = /^\w+:(\{"ok":.*)$/m.exec(text)?.[1];
  if (!answer) throw new Error(`${name} gave no answer: ${text.slice(0, 500)}`);
  return { ...answered(JSON.parse(answer)), text };
}

/** Input: the action, which is addressed to the member's computer. */
function order(scene: Scene, who: Who, type: string, input): Promise<Answer> {
  const sent = scene.member.computer.order({ type, ...input });
  if (!opensChannel({ type })) return act(scene, who, "sendOrderAction", sent);
  return overPage(scene, who, async (page) => {
    page.send({ type: "open_channel", ...sent });
    const refusal = await Promise.any([page.next("channel_opened"), page.next("channel_closed")]).then(
      (message) => message.refusal,
      () => "The socket closed.",
    );
    return answered({ ok: !refusal, refusal });
  });
}

/** Input: the arguments. A `path` among them stands for an image that the relay has uploaded. */
async function callHosted(scene: Scene, who: Who, name: string, { path: _path, ...given }): Promise<Answer> {
  const token = who === "visitor" ? {} : { authorization: `Bearer ${scene.people[who].token}` };
  const headers = { ...token, "content-type": "application/json", accept: "application/json, text/event-stream" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: given } });
  const response = await request(scene, who, "/api/mcp", { method: "POST", headers, body });
  const text = await response.text();
  return { ok: response.ok && text.includes('"result"') && !text.includes('"isError":true'), text };
}

/** Input: the call's. */
function call(scene: Scene, who: Who, name: string, input): Promise<Answer> {
  return overLink(scene, who, { type: "call", id: 1, name, input }, (link) =>
    // A computer that unpairs may be cut off before its answer.
    link.call(name, input).catch(async () => ({ ok: (await link.closed).code === CLOSE.unknownComputer })),
  );
}

/** Input: the fact, without its type. */
function tell(scene: Scene, who: Who, type: string, input): Promise<Answer> {
  const told = { type, ...input };
  return overLink(scene, who, { type: "entry", sequence: 1, at: 0, fact: told }, (link) => link.tell(told));
}

function toolCall(scene: Scene, caller: object, tool: string, given) {
  return { caller, tool, arguments: given, images: given.path && [scene.imageId] };
}

/** Input: `{ act }`, which is given who acts. */
const run = (_scene: Scene, who: Who, _name: string, { act: attempt }): Promise<Answer> => attempt(who);

function routesOf(router): string[] {
  return router.stack.flatMap(({ route, rawPath, handle }) => {
    if (route) return Object.keys(route.methods).map((method) => `${method.toUpperCase()} ${route.path}`);
    return rawPath === "/" && handle.stack ? routesOf(handle) : rawPath;
  });
}

const PAGES_MANIFEST = join(REPOSITORY_ROOT, "apps/cloud/.next/app-path-routes-manifest.json");

/** The cloud answers these for nobody: only a relay does, for its own sessions. */
export const RELAYS_TOOLS = TOOL_NAMES.filter((name) => !toolsFor("hosted").includes(name));

function alsoDeny(rule: Rule, ...more: Who[]): Rule {
  const harmless = rule.harmless.filter((who) => !more.includes(who));
  return { ...rule, harmless, denied: [...new Set([...rule.denied, ...more])] };
}

const tools = {
  entries: "tools",
  list: () => toolsFor("hosted"),
  withRequestId: (name, given, id) => (TOOLS[name].input.shape.request_id ? { ...given, request_id: id } : given),
} as const;

export const ENTRY_POINTS: Record<string, EntryPoint> = {
  "hosted tool": { ...tools, tighten: (rule) => alsoDeny(rule, "removed"), call: callHosted },
  "local tool": {
    ...tools,
    tighten: (rule) => (rule.isInCallersWorkspace ? alsoDeny(rule, "removed", "stranger") : rule),
    call: (scene, who, name, given) =>
      call(scene, who, "call_tool", toolCall(scene, { local: true, workspaceId: scene.workspaceId }, name, given)),
  },
  "launched tool": {
    ...tools,
    tighten: ({ input }) => own(input),
    serves: (name) => toolsFor("launched").includes(name) && !TOOLS[name].atRelay,
    call(scene, who, name, given) {
      const sent = toolCall(scene, scene.running.caller, name, given);
      return TOOLS[name]?.queued
        ? tell(scene, who, "tool", { ...sent, late: false })
        : call(scene, who, "call_tool", sent);
    },
  },
  action: {
    entries: "actions",
    list: () => Object.keys(builtActions()),
    call: act,
    withRequestId: (_name, input, id) => [input, id].flat(),
  },
  order: { entries: "orders", list: () => typesOf(action), call: order },
  page: { entries: "pages", list: () => Object.values(JSON.parse(readFileSync(PAGES_MANIFEST, "utf8"))), call: visit },
  route: {
    entries: "routes",
    list: ({ services }) => routesOf(createRoutes(services, async () => {})),
    call: visit,
    withRequestId: (name, input, id) =>
      name.startsWith("POST /api/imports") ? { ...input, path: `${input.path}?request=${id}` } : input,
  },
  "relay's call": {
    entries: "calls",
    list: () => Object.keys(CALLS),
    call: call,
    withRequestId: (_name, input) => input,
  },
  "relay's fact": { entries: "facts", list: () => typesOf(fact), call: tell },
  "relay's message": { entries: "relayMessages", list: () => [...typesOf(relayMessage), "frame"], call: run },
  "page's message": { entries: "pageMessages", list: () => [...typesOf(fromBrowser), "frame"], call: run },
};
