/** One session's messages, oldest first, in memory and in one file. */
import { LIMITS } from "@handback/protocol/limits";
import { SENDER_KINDS } from "@handback/protocol/link/message";
import { z } from "zod";
import { identity } from "../policy/ledger.ts";
import type { Paths } from "../store/paths.ts";
import { type StoredFile, StoredFolder } from "../store/stored-file.ts";

/** Enough to know a repeat by its id, and to show what became of recent messages. */
const SETTLED_KEPT = 30;

const storedMessage = z.object({
  id: z.uuid(),
  /** The keeper and the CLIs' routes take each once. A message that a person sends again gets a new one. */
  deliveryId: z.uuid(),
  /** The run that it is for. */
  commandId: z.uuid(),
  text: z.string(),
  files: z.array(z.object({ name: z.string(), path: z.string(), size: z.int() })),
  from: z.object({ kind: z.enum(SENDER_KINDS), name: z.string().optional() }),
  /** Whoever sent it from a browser. It is delivered only while they may still steer. */
  provedBy: identity.optional(),
  sentAt: z.int(),
  /**
   * `pasted`: a dialog came between its paste and its Enter. `taken`: the CLI has it, and gives it to the model after the
   * present step. `held`: the same, but the CLI may still drop it, so its route is asked until it is read.
   * `lapsed`: its sender stopped waiting for it.
   */
  state: z.enum(["queued", "pasted", "held", "taken", "read", "undelivered", "withdrawn", "lapsed"]),
  problem: z.string().optional(),
  /** It is not for the middle of a turn. */
  isAfterTurn: z.boolean().optional(),
  /** It lasts only for as long as its sender waits. */
  isAwaited: z.boolean().optional(),
  /** The keeper may have typed it, so it must not go by the CLI's route too. */
  isForKeys: z.boolean().optional(),
});
export type StoredMessage = z.output<typeof storedMessage>;

export function messageFolder(paths: Paths): StoredFolder<StoredMessage[]> {
  return new StoredFolder(paths.messages, { version: 1, schema: z.array(storedMessage) });
}

/** The CLI has yet to take it for good. */
export function isDue({ state }: StoredMessage): boolean {
  return state === "queued" || state === "pasted" || state === "held";
}

export function isUnsettled(message: StoredMessage): boolean {
  return isDue(message) || message.state === "taken";
}

/** Only a message that may still be delivered keeps its whole text. */
function shortened(message: StoredMessage): StoredMessage {
  if (message.state === "read") return { ...message, text: message.text.slice(0, LIMITS.summary) };
  return message.state === "withdrawn" || message.state === "lapsed" ? { ...message, text: "" } : message;
}

export class MessageList {
  all: StoredMessage[];

  /** Whoever waited for a stored message has gone with the earlier relay. */
  constructor(private readonly file: StoredFile<StoredMessage[]>) {
    this.all = (file.read() ?? []).map((message) =>
      message.isAwaited && message.state === "queued" ? { ...message, state: "lapsed" } : message,
    );
  }

  find(id: string): StoredMessage | undefined {
    return this.all.find((message) => message.id === id);
  }

  /** Puts it last. If it cannot be stored, nothing changes. */
  add(message: StoredMessage): void {
    const others = this.all.filter(({ id }) => id !== message.id);
    const old = others.filter((other) => !isUnsettled(other)).slice(0, -SETTLED_KEPT);
    const all = [...others.filter((other) => !old.includes(other)), message];
    this.file.write(all.map(shortened));
    this.all = all;
  }

  /** It changes in memory even if the file cannot be written. */
  change(message: StoredMessage, changes: Partial<StoredMessage>): void {
    Object.assign(message, shortened({ ...message, ...changes }));
    if (this.all.includes(message)) this.file.write(this.all);
  }

  remove(): void {
    this.all = [];
    this.file.remove();
  }
}
