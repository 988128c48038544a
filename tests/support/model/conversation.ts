// One conversation with a CLI, presented to a script as the agent it plays.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { ModelRequest, Reply, ToolCall, ToolResult } from "./exchange.ts";
import { commandCall, toolName } from "./tool-names.ts";

export interface Agent {
  /** The prompt that began the conversation. */
  readonly firstMessage: string;
  /** What the model was last sent: system prompt, tools and so on. */
  readonly lastRequest: ModelRequest;
  /** Has the CLI run a tool, and waits for the result. A Handback tool may be named plainly, as `start_task`. */
  callTool(name: string, input?: Record<string, unknown>): Promise<ToolResult>;
  /** Several in one reply, for any CLI but Codex. */
  callTools(calls: [name: string, input: Record<string, unknown>][]): Promise<ToolResult[]>;
  /** Has the CLI run a line of shell, with whichever tool it has for that. */
  runCommand(command: string): Promise<ToolResult>;
  /** Says this and ends the turn, so that the CLI waits for its user. */
  say(text: string): Promise<void>;
  /** From its next request on, this conversation is at a usage limit for that long, and the error says so. */
  meetLimit(seconds: number): void;
  /** Waits for the user's next message. */
  nextMessage(): Promise<string>;
}

export class Conversation implements Agent {
  readonly firstMessage: string;
  lastRequest: ModelRequest;
  private readonly events = new EventEmitter();
  private answer: ((reply: Reply) => void) | undefined;
  private messagesRead: number;
  private limit: { seconds: number; endsAt?: number } | undefined;

  constructor(request: ModelRequest) {
    this.lastRequest = request;
    this.firstMessage = request.userMessages.join("\n");
    this.messagesRead = request.userMessages.length;
  }

  /** Holds a request until the script replies. `abandoned` fires if the CLI stops waiting, as it does on Esc. */
  receive(request: ModelRequest, answer: (reply: Reply) => void, abandoned: AbortSignal): void {
    this.lastRequest = request;
    this.answer = answer;
    abandoned.addEventListener("abort", () => {
      if (this.answer === answer) this.answer = undefined;
    });
    this.events.emit("request");
  }

  async callTool(name: string, input: Record<string, unknown> = {}): Promise<ToolResult> {
    const call = this.toolCall(name, input);
    await this.reply(call);
    return this.resultOf(call);
  }

  async callTools(wanted: [name: string, input: Record<string, unknown>][]): Promise<ToolResult[]> {
    const calls = wanted.map(([name, input]) => this.toolCall(name, input));
    const [first, ...others] = calls;
    if (first) await this.reply({ ...first, others });
    return Promise.all(calls.map((call) => this.resultOf(call)));
  }

  runCommand(command: string): Promise<ToolResult> {
    return this.callTool(...commandCall(this.lastRequest, command));
  }

  say(text: string): Promise<void> {
    return this.reply({ type: "text", text });
  }

  meetLimit(seconds: number): void {
    this.limit = { seconds };
  }

  /** How many more seconds its requests are refused. The first that asks begins the limit. */
  secondsOfLimit(): number {
    if (!this.limit) return 0;
    this.limit.endsAt ??= Date.now() + this.limit.seconds * 1000;
    return Math.max(0, Math.ceil((this.limit.endsAt - Date.now()) / 1000));
  }

  async nextMessage(): Promise<string> {
    const message = await this.waitFor(() => this.lastRequest.userMessages[this.messagesRead]);
    this.messagesRead += 1;
    return message;
  }

  /** Ends this turn and every later one with the same words, so that the CLI never hangs on a script that is over. */
  async sayFromNowOn(text: string): Promise<never> {
    while (true) await this.say(text);
  }

  private toolCall(name: string, input: Record<string, unknown>): ToolCall {
    const id = `call_${randomUUID().replaceAll("-", "")}`;
    return { type: "toolCall", id, name: toolName(this.lastRequest, name), input };
  }

  private resultOf({ id }: ToolCall): Promise<ToolResult> {
    return this.waitFor(() => this.lastRequest.toolResults.get(id));
  }

  private async reply(reply: Reply): Promise<void> {
    const answer = await this.waitFor(() => this.answer);
    this.answer = undefined;
    answer(reply);
  }

  private async waitFor<Value>(read: () => Value | undefined): Promise<Value> {
    while (true) {
      const value = read();
      if (value !== undefined) return value;
      await once(this.events, "request");
    }
  }
}
