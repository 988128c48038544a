/** A connection to a session's own app server, beside that of Codex's screen. It speaks JSON-RPC over a WebSocket. */
import { EventEmitter, once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import WebSocket from "ws";
import { z } from "zod";
import { VERSION } from "../../installation.ts";
import { parseRow } from "../row-transcript.ts";
import { socketLink } from "./server-launch.ts";

/** These would bring the relay the whole conversation, word by word. */
const UNWANTED = [
  ...["item/started", "item/completed", "turn/diff/updated", "item/commandExecution/outputDelta"],
  ...["item/agentMessage/delta", "item/reasoning/summaryTextDelta", "item/reasoning/textDelta"],
];

export const requestId = z.union([z.string(), z.number()]);
export type RequestId = z.output<typeof requestId>;

const message = z.object({
  id: requestId.optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
type Message = z.output<typeof message>;

export const threadStatus = z.object({ type: z.string(), activeFlags: z.array(z.string()).default([]) });
const thread = z.object({
  id: z.string(),
  status: threadStatus,
  /** Its rollout, which is written from its first turn on. A side conversation has none. */
  path: z.string().nullish(),
  canAcceptDirectInput: z.boolean().nullish(),
});
export type Thread = z.output<typeof thread>;

/** The server has answered a call with an error, so the call had no effect. */
export class CallRefused extends Error {}

interface Events {
  /** The screen gets each request too, and the first answer counts. One that is not for the relay is left unanswered. */
  request: [id: RequestId, method: string, params: unknown];
  notification: [method: string, params: unknown];
}

export class AppServer extends EventEmitter<Events> {
  /** Fires when the connection has ended, for whatever reason. */
  readonly closed: AbortSignal;
  private readonly replies = new EventEmitter().setMaxListeners(0);
  private calls = 0;

  private constructor(private readonly socket: WebSocket) {
    super();
    const closing = new AbortController();
    this.closed = closing.signal;
    for (const event of ["error", "close"]) socket.on(event, () => closing.abort());
    socket.on("message", (data) => this.receive(parseRow(String(data), message) ?? {}));
  }

  /** Undefined if that Codex runs without a server. `signal` ends the connection. */
  static async connect(privateFolder: string, signal: AbortSignal): Promise<AppServer | undefined> {
    const link = socketLink(privateFolder);
    if (!existsSync(link)) return undefined;
    signal.throwIfAborted();
    // The link's own path may be too long for a socket.
    const path = realpathSync(link);
    const socket = new WebSocket("ws://localhost", { createConnection: () => connect(path), perMessageDeflate: false });
    const server = new AppServer(socket);
    signal.addEventListener("abort", () => server.close(), { signal: server.closed });
    try {
      await once(socket, "open");
      const clientInfo = { name: "handback", version: VERSION };
      const capabilities = { experimentalApi: true, optOutNotificationMethods: UNWANTED };
      await server.call("initialize", { clientInfo, capabilities }, z.unknown());
      await server.send({ method: "initialized" });
      return server;
    } catch (error) {
      server.close();
      throw error;
    }
  }

  async call<Result>(method: string, params: object, schema: z.ZodType<Result>): Promise<Result> {
    const id = ++this.calls;
    const replied = once(this.replies, String(id), { signal: this.closed }) as Promise<[Message]>;
    const [[{ result, error }]] = await Promise.all([replied, this.send({ id, method, params })]);
    if (error) throw new CallRefused(`Codex refused ${method}: ${JSON.stringify(error.message)}`);
    return schema.parse(result);
  }

  answer(id: RequestId, result: object): Promise<void> {
    return this.send({ id, result });
  }

  /** The conversation on the screen, its subagents, and perhaps some that the screen has left. */
  async loadedThreadIds(): Promise<string[]> {
    return (await this.call("thread/loaded/list", {}, z.object({ data: z.array(z.string()) }))).data;
  }

  async readThread(threadId: string): Promise<Thread> {
    return (await this.call("thread/read", { threadId }, z.object({ thread }))).thread;
  }

  close(): void {
    this.socket.terminate();
  }

  private send(sent: Message): Promise<void> {
    return new Promise((resolve, reject) => {
      this.socket.send(JSON.stringify(sent), (error) => (error ? reject(error) : resolve()));
    });
  }

  private receive(received: Message): void {
    const { id, method, params } = received;
    if (method === undefined) this.replies.emit(String(id), received);
    else if (id === undefined) this.emit("notification", method, params);
    else this.emit("request", id, method, params);
  }
}
