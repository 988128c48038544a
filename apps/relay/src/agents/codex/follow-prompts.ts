/** Hears Codex's prompts as a second client of its app server, which repeats the open ones to a client that joins late. */
import { once } from "node:events";
import { z } from "zod";
import type { OpenPrompt, PromptWatch } from "../adapter.ts";
import { AppServer, CallRefused, type RequestId, requestId, threadStatus } from "./app-server.ts";
import { FILE_CHANGE, readApproval } from "./approvals.ts";

const statusChange = z.object({ threadId: z.string(), status: threadStatus });
const resolution = z.object({ requestId });
const aboutItem = z.looseObject({ threadId: z.string(), itemId: z.string() });
const item = z.object({ id: z.string(), changes: z.unknown().optional() });
const lastTurn = z.object({ initialTurnsPage: z.object({ data: z.array(z.object({ items: z.array(item) })) }) });

/** Only resuming gives an item that is still in progress. For a thread that is running, it changes nothing. */
async function withChanges(server: AppServer, params: unknown): Promise<object> {
  const request = aboutItem.parse(params);
  const wanted = { threadId: request.threadId, excludeTurns: true, initialTurnsPage: { limit: 1, itemsView: "full" } };
  const { initialTurnsPage } = await server.call("thread/resume", wanted, lastTurn);
  const items = initialTurnsPage.data.flatMap((turn) => turn.items);
  return { ...request, changes: items.findLast(({ id }) => id === request.itemId)?.changes };
}

export async function followPrompts({ privateFolder, show, onFault, signal }: PromptWatch): Promise<void> {
  const connected = await AppServer.connect(privateFolder, signal);
  if (!connected) return;
  const server = connected;
  const joined = new Set<string>();
  /** Joining repeats a request, perhaps after it was answered from here. */
  const heard = new Set<RequestId>();
  /** A request has no prompt while it is being read, or if only the terminal can answer it. */
  const open = new Map<RequestId, OpenPrompt | undefined>();
  const showAll = (): void => show([...open.values()].filter((prompt) => prompt !== undefined));

  function settle(id: RequestId): void {
    if (open.delete(id)) showAll();
  }

  async function take(id: RequestId, method: string, params: unknown): Promise<void> {
    if (heard.has(id)) return;
    heard.add(id);
    open.set(id, undefined);
    const call = readApproval(method, method === FILE_CHANGE ? await withChanges(server, params) : params);
    if (!call || !open.has(id)) return;
    open.set(id, {
      asked: call.asked,
      answer(answer) {
        settle(id);
        return server.answer(id, call.reply(answer));
      },
    });
    showAll();
  }

  /** Resuming an idle thread could set it to work on its goal, so only those that wait for a person are joined. */
  async function joinIfWaiting({ threadId, status }: z.output<typeof statusChange>): Promise<void> {
    if (status.activeFlags.length === 0 || joined.has(threadId)) return;
    joined.add(threadId);
    await server.call("thread/resume", { threadId, excludeTurns: true }, z.unknown());
  }

  async function hear(method: string, params: unknown): Promise<void> {
    if (method === "serverRequest/resolved") settle(resolution.parse(params).requestId);
    if (method === "thread/status/changed") await joinIfWaiting(statusChange.parse(params));
  }

  /** A thread that has just closed, or that has no record, refuses to be joined. Its prompts stay in the terminal. */
  function report(error: unknown): void {
    if (!(error instanceof CallRefused)) onFault(error);
  }

  server.on("request", (...request) => void take(...request).catch(report));
  server.on("notification", (...notification) => void hear(...notification).catch(report));
  for (const threadId of await server.loadedThreadIds()) {
    await server
      .readThread(threadId)
      .then(({ status }) => joinIfWaiting({ threadId, status }))
      .catch(report);
  }
  if (!server.closed.aborted) await once(server.closed, "abort");
}
