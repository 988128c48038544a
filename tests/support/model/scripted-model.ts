// A model server on loopback whose replies come from a test's script.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { anthropicMessages } from "./anthropic-messages.ts";
import { type Agent, Conversation } from "./conversation.ts";
import type { ModelRequest, WireFormat } from "./exchange.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";

const WIRE_FORMATS: WireFormat[] = [anthropicMessages, openaiResponses, openaiChat];

/** Errors as the vendors send them. The headers and the wording tell each CLI that trying again is of no use. */
const API_ERRORS = {
  429: { type: "usage_limit_reached", code: "insufficient_quota", message: "Usage limit reached: quota exceeded." },
  401: { type: "authentication_error", code: "invalid_api_key", message: "The key has expired." },
  400: { type: "invalid_request_error", code: "invalid_request", message: "The request is malformed." },
};

function refuse(response: ServerResponse, status: keyof typeof API_ERRORS, advice = ""): void {
  const error = API_ERRORS[status];
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false" });
  response.end(JSON.stringify({ type: "error", error: { ...error, message: error.message + advice } }));
}

export type Script = (agent: Agent) => Promise<void>;

export interface ScriptRuns {
  /** Waits until this many conversations have run the script to its end. Rejects as soon as any script throws. */
  finished(count?: number): Promise<void>;
}

export class ScriptedModel {
  /** Every request of every conversation, oldest first. Side requests are left out. */
  readonly requests: ModelRequest[] = [];
  /** While this is set, every request gets that HTTP error, and no script hears of it. */
  failsWith: keyof typeof API_ERRORS | undefined;
  private readonly conversations = new Map<string, Conversation>();
  private readonly events = new EventEmitter();
  private readonly unreportedErrors: unknown[] = [];
  private readonly server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    this.serve(incoming, response).catch((error: unknown) => {
      this.fail(error);
      response.destroy();
    });
  });

  private currentScript: Script = async ({ firstMessage }) => {
    throw new Error(`A conversation began before the test gave the model a script: ${firstMessage}`);
  };

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async listen(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  /** Each conversation that begins from now on gets its own run of this script. A resumed one goes on with its run. */
  script(script: Script): ScriptRuns {
    let finishedRuns = 0;
    this.currentScript = async (agent) => {
      await script(agent);
      finishedRuns += 1;
      this.events.emit("change");
    };
    return {
      finished: async (count = 1) => {
        while (finishedRuns < count && this.unreportedErrors.length === 0) await once(this.events, "change");
        this.reportErrors();
      },
    };
  }

  /** Stops the server, then throws any script's error that `finished` has not thrown. */
  async close(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
    this.reportErrors();
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(incoming.url ?? "/", "http://127.0.0.1");
    const format = WIRE_FORMATS.find(({ path }) => path === pathname);
    if (!format) {
      response.writeHead(404).end();
      return;
    }
    const body = await json(incoming).catch((error: unknown) => {
      // A CLI that is stopped in the middle of a request is no fault of the script.
      if (incoming.complete) throw error;
    });
    if (body === undefined) return;
    if (this.failsWith) return refuse(response, this.failsWith);

    const request = format.readRequest(body, incoming.headers);
    const seconds = this.conversations.get(request.conversationId)?.secondsOfLimit();
    if (seconds) return refuse(response, 429, ` Try again in ${seconds} seconds.`);
    const answer = format.openResponse(request, response);
    if (request.conversationId === undefined) {
      answer({ type: "text", text: JSON.stringify({ title: "Scripted conversation" }) });
      return;
    }
    const abandoned = new AbortController();
    response.once("close", () => abandoned.abort());
    this.requests.push(request);
    const conversation = this.conversations.get(request.conversationId) ?? this.begin(request.conversationId, request);
    conversation.receive(request, answer, abandoned.signal);
  }

  private begin(id: string, request: ModelRequest): Conversation {
    const conversation = new Conversation(request);
    this.conversations.set(id, conversation);
    this.currentScript(conversation).then(
      () => conversation.sayFromNowOn("The script has ended."),
      (error: unknown) => {
        this.fail(error);
        return conversation.sayFromNowOn(`The script failed: ${String(error)}`);
      },
    );
    return conversation;
  }

  private fail(error: unknown): void {
    this.unreportedErrors.push(error);
    this.events.emit("change");
  }

  private reportErrors(): void {
    const errors = this.unreportedErrors.splice(0);
    if (errors.length === 1) throw errors[0];
    if (errors.length > 1) throw new AggregateError(errors, `Several scripts failed: ${errors.join("; ")}`);
  }
}

export async function startScriptedModel(): Promise<ScriptedModel> {
  const model = new ScriptedModel();
  await model.listen();
  return model;
}
