/** Joins browsers' channels to the keeper's terminals. A browser only watches, until its input is opened. */

import { StringDecoder } from "node:string_decoder";
import type { ActionOf } from "@handback/protocol/commands/actions";
import {
  decodeTerminal,
  encodeTerminal,
  INPUT_CHUNK_BYTES,
  INPUT_IDLE_MILLISECONDS,
  OUTPUT_CHUNK_BYTES,
  type TerminalMessage,
} from "@handback/protocol/link/terminal";
import { Refusal } from "@handback/protocol/refusal";
import { type KeeperPeer, requireKeeper } from "../keeper/client.ts";
import type { Size, ViewerMethods } from "../keeper/contract.ts";
import { notSent, TURN_MILLISECONDS } from "../keeper/message.ts";
import type { Identity, Job } from "../policy/ledger.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import type { Channel, Channels } from "./channels.ts";

/** From a phone held upright to a wall of monitors. The keeper's memory grows with the size. */
const SIZES = { columns: { least: 20, most: 500 }, rows: { least: 5, most: 200 } };
/** A viewer that may not type gets no size in which a CLI would hide its input box or its status. */
const WATCHER_SIZES = { columns: { least: 48, most: 120 }, rows: { least: 20, most: 60 } };

interface Input {
  sender: Identity;
  /** The browser has said where its typing begins. */
  hasBegun: boolean;
  idle: NodeJS.Timeout;
  /** A frame may end inside a character. */
  decoder: StringDecoder;
  /** Withdraws a message that still waits when the input closes. */
  closing: AbortController;
}

interface Watch {
  channel: Channel;
  keeper: KeeperPeer;
  processId: string;
  input?: Input | undefined;
  /** Logs the first keys that are dropped, and not each that follows. */
  noteDropped?: (() => void) | undefined;
}

function bounded(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(most, Math.max(least, value));
}

function boundedSize({ columns, rows }: Size, sizes: typeof SIZES): Size {
  return { columns: bounded(columns, sizes.columns), rows: bounded(rows, sizes.rows) };
}

function forgetInput(watch: Watch): void {
  clearTimeout(watch.input?.idle);
  watch.input?.closing.abort();
  watch.input = undefined;
}

function closeInput(watch: Watch): void {
  forgetInput(watch);
  watch.channel.send(encodeTerminal({ type: "input_closed" }));
}

/** The keeper checks the screen before the paste and before the Enter, which a browser is too far away to do. */
async function submit({ channel, keeper, processId }: Watch, text: string, signal: AbortSignal): Promise<void> {
  const reason = await keeper
    .call("send", { id: processId, text, patienceMilliseconds: TURN_MILLISECONDS }, signal)
    .then((obstacle) => (obstacle ? notSent(obstacle).message : ""), messageOf);
  if (!signal.aborted) channel.send(encodeTerminal({ type: "answer", text: reason }));
}

function steer(watch: Watch, message: Extract<TerminalMessage, { type: "input" | "resize" | "message" }>): void {
  const { input, keeper } = watch;
  if (!input?.hasBegun || (message.type === "input" && message.bytes.length > INPUT_CHUNK_BYTES)) {
    watch.noteDropped?.();
    watch.noteDropped = undefined;
    closeInput(watch);
  } else if (message.type === "resize") {
    keeper.tell("resize", boundedSize(message, SIZES));
  } else {
    input.idle.refresh();
    if (message.type === "input") keeper.tell("type", { text: input.decoder.write(message.bytes) });
    else void submit(watch, message.text, input.closing.signal);
  }
}

function receive(watch: Watch, message: TerminalMessage | null): void {
  if (message?.type === "begin_input" && watch.input) watch.input.hasBegun = true;
  if (message?.type === "drawn") watch.keeper.tell("drawn", message);
  if (message?.type === "scroll") watch.keeper.tell("scroll", { steps: message.steps });
  if (message?.type === "fit") watch.keeper.tell("fit", message.columns ? boundedSize(message, WATCHER_SIZES) : null);
  if (message?.type === "input" || message?.type === "resize" || message?.type === "message") steer(watch, message);
}

function sendOutput(channel: Channel, all: Buffer): void {
  for (let start = 0; start < all.length; start += OUTPUT_CHUNK_BYTES) {
    channel.send(encodeTerminal({ type: "output", bytes: all.subarray(start, start + OUTPUT_CHUNK_BYTES) }));
  }
}

export class TerminalChannels {
  private readonly watches = new Map<string, Watch>();

  constructor(
    private readonly paths: Paths,
    private readonly channels: Pick<Channels, "open">,
    private readonly log: Log,
  ) {}

  open(job: Job, processId: string): Promise<void> {
    return this.channels.open(job, async (channel) => {
      const keeper = await requireKeeper(this.paths);
      if (channel.closed.aborted) return keeper.close();
      const noteDropped = (): void => this.log(`Channel ${job.id}: keys were refused, since its input was not open.`);
      const watch: Watch = { channel, keeper, processId, noteDropped };
      this.watches.set(job.id, watch);
      channel.closed.addEventListener("abort", () => {
        this.watches.delete(job.id);
        forgetInput(watch);
        keeper.close();
      });
      channel.onPayload = (payload): void => receive(watch, decodeTerminal(payload));
      keeper.serve<ViewerMethods>({
        reset: (size) => channel.send(encodeTerminal({ type: "reset", ...size })),
        ended: () => channel.close(),
      });
      keeper.onBytes = (bytes): void => sendOutput(channel, bytes);
      await keeper.call("watch", { id: processId, takesBytes: true });
      void keeper.closed.then(() => channel.close());
    });
  }

  /** For a terminal of which only its last text is left. */
  openEnded(job: Job, text: string): Promise<void> {
    return this.channels.open(job, async (channel) => sendOutput(channel, Buffer.from(text || "It printed nothing.")));
  }

  /** Only for the channel with those very keys, and the process that it shows. */
  openInput({ channel, binding }: ActionOf<"open_input">, processId: string, sender: Identity): void {
    const watch = this.watches.get(channel);
    if (watch?.processId !== processId || watch.channel.binding !== binding) {
      throw new Refusal("not_found", "This browser is not showing that session's terminal. Open it again.");
    }
    forgetInput(watch);
    const idle = setTimeout(() => closeInput(watch), INPUT_IDLE_MILLISECONDS).unref();
    watch.input = { sender, hasBegun: false, idle, decoder: new StringDecoder(), closing: new AbortController() };
  }

  closeInputUnless(mayType: (sender: Identity) => boolean): void {
    for (const watch of this.watches.values()) if (watch.input && !mayType(watch.input.sender)) closeInput(watch);
  }
}
