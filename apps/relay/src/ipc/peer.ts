/** Calls in both directions between two of the user's own processes, as one line of JSON each. Bytes can go between them. */
import type { Socket } from "node:net";
import { isRefusal, Refusal, type RefusalCode } from "@handback/protocol/refusal";
import { messageOf } from "../printable.ts";

type Input<Method> = Method extends (input: infer Given) => unknown ? Given : never;
type Output<Method> = Method extends (input: never) => infer Result ? Result : never;

/** The signal fires when the caller cancels or goes away. */
export type Handlers<Methods> = {
  [Name in keyof Methods]: (
    input: Input<Methods[Name]>,
    signal: AbortSignal,
  ) => Output<Methods[Name]> | Promise<Output<Methods[Name]>>;
};

type Handler = (input: unknown, signal: AbortSignal) => unknown;

type Message =
  | { type: "call"; id?: number; name: string; input: unknown }
  /** That many bytes follow the line. */
  | { type: "bytes"; length: number }
  | { type: "cancel"; id: number }
  | { type: "result"; id: number; value: unknown }
  | { type: "error"; id: number; code: RefusalCode; message: string };

/** For calls made with `tell`, which cannot be cancelled. A new signal for each keystroke would cost more than its message. */
const NEVER_CANCELLED = new AbortController();

const LINE_FEED = 10;

export class Peer<Remote> {
  /** Gets what the other process gives to one `sendBytes`, in order with its calls, and in pieces of any size. */
  onBytes?: (bytes: Buffer, isLast: boolean) => void;
  readonly closed: Promise<void>;
  private handlers = new Map<string, Handler>();
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private readonly running = new Map<number, AbortController>();
  private lastId = 0;
  private readonly unfinishedLine: Buffer[] = [];
  private bytesToCome = 0;

  /** `name` is what messages call the other process. */
  constructor(
    private readonly socket: Socket,
    private readonly name: string,
  ) {
    socket.on("data", (data: Buffer) => this.read(data));
    socket.on("error", () => socket.destroy());
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        for (const call of this.waiting.values()) call.reject(this.gone());
        for (const call of this.running.values()) call.abort();
        resolve();
      });
    });
  }

  serve<Local>(handlers: Handlers<Local>): void {
    this.handlers = new Map(Object.entries(handlers as Record<string, Handler>));
  }

  async call<Name extends keyof Remote & string>(
    name: Name,
    input: Input<Remote[Name]>,
    signal?: AbortSignal,
  ): Promise<Output<Remote[Name]>> {
    if (!this.socket.writable) throw this.gone();
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const cancel = (): void => this.send({ type: "cancel", id });
    signal?.addEventListener("abort", cancel);
    try {
      const answer = new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
      this.send({ type: "call", id, name, input });
      return (await answer) as Output<Remote[Name]>;
    } finally {
      this.waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** A call whose result, or failure, nobody needs. */
  tell<Name extends keyof Remote & string>(name: Name, input: Input<Remote[Name]>): void {
    this.send({ type: "call", name, input });
  }

  /** Far cheaper than much text in JSON. The other process gets them in `onBytes`. */
  sendBytes(bytes: Buffer): void {
    if (!this.socket.writable) return;
    this.socket.cork();
    this.send({ type: "bytes", length: bytes.length });
    this.socket.write(bytes);
    this.socket.uncork();
  }

  /** What was sent before still arrives. */
  close(): void {
    this.socket.destroySoon();
  }

  private gone(): Refusal {
    return new Refusal("unavailable", `The ${this.name} went away before it answered.`);
  }

  private send(message: Message): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }

  private read(data: Buffer): void {
    try {
      let rest = data;
      while (rest.length > 0) rest = rest.subarray(this.bytesToCome > 0 ? this.readBytes(rest) : this.readLine(rest));
    } catch {
      this.socket.destroy();
    }
  }

  /** Returns how much it has used, as does `readLine`. */
  private readBytes(data: Buffer): number {
    const bytes = data.subarray(0, this.bytesToCome);
    this.bytesToCome -= bytes.length;
    this.onBytes?.(bytes, this.bytesToCome === 0);
    return bytes.length;
  }

  private readLine(data: Buffer): number {
    const end = data.indexOf(LINE_FEED);
    if (end < 0) {
      this.unfinishedLine.push(data);
      return data.length;
    }
    const line = Buffer.concat([...this.unfinishedLine.splice(0), data.subarray(0, end)]);
    this.receive(JSON.parse(line.toString()));
    return end + 1;
  }

  private receive(message: Message): void {
    if (message.type === "call") void this.answer(message);
    else if (message.type === "bytes") this.bytesToCome = message.length;
    else if (message.type === "cancel") this.running.get(message.id)?.abort();
    else if (message.type === "result") this.waiting.get(message.id)?.resolve(message.value);
    else this.waiting.get(message.id)?.reject(new Refusal(message.code, message.message));
  }

  private async answer({ id, name, input }: Extract<Message, { type: "call" }>): Promise<void> {
    const cancellation = id === undefined ? NEVER_CANCELLED : new AbortController();
    if (id !== undefined) this.running.set(id, cancellation);
    try {
      const handler = this.handlers.get(name);
      if (!handler) throw new Refusal("refused", `Another version of Handback is running, without "${name}".`);
      const value = await handler(input, cancellation.signal);
      if (id !== undefined) this.send({ type: "result", id, value });
    } catch (error) {
      const code = isRefusal(error) ? error.code : "unavailable";
      if (id !== undefined) this.send({ type: "error", id, code, message: messageOf(error) });
    } finally {
      if (id !== undefined) this.running.delete(id);
    }
  }
}
