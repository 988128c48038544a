/** Carries channels between a page, the bus and a relay. Their bytes pass sealed, and are never stored or logged. */

import { joinFrame, splitFrame } from "@handback/protocol/link/channel";
import type { CloudMessage } from "@handback/protocol/link/messages";
import { Refusal } from "@handback/protocol/refusal";
import type { WebSocket } from "ws";
import type { Person } from "../core/actor.ts";
import { openChannel } from "../core/commands/open-channel.ts";
import { readOrder, type SentOrder } from "../core/commands/send-order.ts";
import type { AccountContext } from "../core/context.ts";
import { isId } from "../core/ids.ts";
import type { Services } from "../core/services.ts";
import { TOPICS } from "../core/topics.ts";
import type { ToBrowser } from "./browser-messages.ts";
import { explainError, sendBounded } from "./sockets.ts";

/** More terminals than fit on a screen. */
const CHANNELS_PER_PAGE = 32;

interface Channel {
  /** Set once the order is known to be the person's own. */
  computerId?: string;
  subscriptions: (() => void)[];
}

/** The channels that one page has open. */
export class ViewerChannels {
  private readonly channels = new Map<string, Channel>();
  private readonly ctx: AccountContext;
  private readonly socket: WebSocket;

  constructor(ctx: AccountContext, socket: WebSocket) {
    this.ctx = ctx;
    this.socket = socket;
    socket.once("close", () => {
      for (const id of this.channels.keys()) this.close(id);
    });
  }

  /** `sender` is the page's person with whatever factor came with this order. */
  async open(sent: SentOrder, sender: Person): Promise<void> {
    const written = readOrder(sent);
    const { id, computerId } = written.order;
    if (this.channels.has(id)) return;
    const channel: Channel = { subscriptions: [] };
    this.channels.set(id, channel);
    try {
      if (this.channels.size > CHANNELS_PER_PAGE)
        throw new Refusal("refused", "This page has too many terminals and diffs open.");
      const ctx = { ...this.ctx, actor: sender };
      const { state, reason, needs } = await openChannel(ctx, written, () => this.listen(id, channel, computerId));
      const code = state === "refused" ? "refused" : "unavailable";
      if (state !== "done")
        this.close(id, { code, message: reason ?? "The computer did not answer.", needs: needs ?? undefined });
      else if (this.channels.has(id)) this.tell({ type: "channel_opened", channel: id });
    } catch (error) {
      this.close(id, explainError(this.ctx.services, error));
    }
    // The page left while the order was on its way, so the computer may have opened it since.
    if (!this.channels.has(id)) this.release(id, channel);
  }

  forward(frame: Buffer): void {
    const computerId = this.channels.get(splitFrame(frame).channel)?.computerId;
    if (computerId) this.ctx.services.bus.send(TOPICS.toComputer(computerId), frame);
  }

  close(id: string, refusal?: Extract<ToBrowser, { type: "channel_closed" }>["refusal"]): void {
    const channel = this.channels.get(id);
    if (!channel) return;
    this.channels.delete(id);
    this.release(id, channel);
    this.tell({
      type: "channel_closed",
      channel: id,
      refusal,
    });
  }

  private async listen(id: string, channel: Channel, computerId: string): Promise<void> {
    const { bus } = this.ctx.services;
    const onLink = (): void => this.close(id, { code: "unavailable", message: "The link to the computer dropped." });
    const onFrame = (frame: Buffer): void => {
      if (splitFrame(frame).payload.length > 0) sendBounded(this.socket, frame);
      else this.close(id);
    };
    channel.computerId = computerId;
    channel.subscriptions.push(await bus.subscribe(TOPICS.toViewer(computerId, id), onFrame));
    channel.subscriptions.push(await bus.subscribe(TOPICS.link(computerId), onLink));
  }

  private release(id: string, { computerId, subscriptions }: Channel): void {
    for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
    if (computerId) this.ctx.services.bus.send(TOPICS.toComputer(computerId), closingFrame(id));
  }

  private tell(message: ToBrowser): void {
    sendBounded(this.socket, JSON.stringify(message));
  }
}

/** On the bus, a frame with no payload closes its channel. */
export function closingFrame(channel: string): Buffer {
  return Buffer.from(joinFrame(channel, new Uint8Array()));
}

export function passToViewer({ bus }: Services, computerId: string, frame: Buffer): void {
  bus.send(TOPICS.toViewer(computerId, splitFrame(frame).channel), frame);
}

export function passToRelay(socket: WebSocket, frame: Buffer): void {
  const { channel, payload } = splitFrame(frame);
  if (payload.length > 0) sendBounded(socket, frame);
  else if (isId(channel))
    sendBounded(socket, JSON.stringify({ type: "channel_closed", channel } satisfies CloudMessage));
}
