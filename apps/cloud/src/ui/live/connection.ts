/** The tab's one WebSocket: it says when something changed, carries channels, and comes back after a drop. */

import { joinFrame, splitFrame } from "@handback/protocol/link/channel";
import { ViewerEnd } from "@handback/protocol/link/viewer-end";
import {
  BEAT_MILLISECONDS,
  type FromBrowser,
  LIVE_PATH,
  NO_MEMBER,
  SHOWN_WORKSPACE,
  SIGNED_OUT,
  type ToBrowser,
} from "../../gateway/browser-messages.ts";
import { setCloudTime } from "../browser/cloud-clock.ts";
import { freshCode } from "../browser/fresh-code.ts";
import { originSecret } from "../browser/origin-secret.ts";
import { pinIdentity } from "../browser/pinned-identities.ts";
import type { WrittenOrder } from "../browser/write-order.ts";

const RETRY_MILLISECONDS = { first: 500, longest: 10_000 };
/** Two missed beats, and a moment for a slow one. */
const SILENCE_MILLISECONDS = 2 * BEAT_MILLISECONDS + 2000;

export type LiveState = "connecting" | "connected" | "disconnected" | "signed_out" | "no_member";
/** The close codes after which connecting again is useless. */
const ENDINGS: Record<number, LiveState> = { [SIGNED_OUT]: "signed_out", [NO_MEMBER]: "no_member" };

export type ChannelRefusal = Extract<ToBrowser, { type: "channel_closed" }>["refusal"];

export interface ChannelListener {
  onPayload(payload: Uint8Array): void;
  /** With no refusal, the computer itself has said that it sent everything. */
  onClose(refusal: ChannelRefusal): void;
}

export interface Channel {
  id: string;
  /** Names its keys, once a payload has come. */
  binding(): string;
  send(payload: Uint8Array): void;
  close(): void;
}

interface Listener {
  onState(state: LiveState): void;
  /** Whether the server hears of changes only now and then. */
  onDelay(isDelayed: boolean): void;
  onChange(): void;
  onInboxSize(size: number): void;
}

export class LiveConnection {
  private readonly workspaceId: string;
  private readonly listener: Listener;
  private readonly channels = new Map<string, { end: ViewerEnd; listener: ChannelListener }>();
  private socket: WebSocket | undefined;
  private isConnected = false;
  private failures = 0;
  /** Waits for the next beat while there is a socket, and for the next try while there is none. */
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workspaceId: string, listener: Listener) {
    this.workspaceId = workspaceId;
    this.listener = listener;
  }

  /** Does nothing if there is a socket already. */
  connect(): void {
    if (this.socket) return;
    const query = new URLSearchParams({ [SHOWN_WORKSPACE]: this.workspaceId });
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${LIVE_PATH}?${query}`, originSecret());
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }): void => this.receive(data);
    socket.onclose = ({ code }): void => (ENDINGS[code] ? this.end(ENDINGS[code]) : this.retry());
    this.socket = socket;
    this.expectBeat();
  }

  disconnect(): void {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onmessage = null;
      this.socket.onclose = null;
      this.socket.close();
    }
    this.socket = undefined;
    this.isConnected = false;
    for (const { end } of this.channels.values()) end.stop();
    this.channels.clear();
  }

  /** It is sealed end to end. It does not outlive its socket: open another once the state is `connected` again. */
  openChannel({ id, computerId, channelKey, signed }: WrittenOrder, listener: ChannelListener): Channel {
    if (!channelKey) throw new Error("That order opens no channel.");
    const isExpected = async (seen: string): Promise<boolean> => (await pinIdentity(computerId, seen)) === seen;
    const end = new ViewerEnd(
      { order: signed.order, key: channelKey, isExpected },
      {
        onFrame: (frame) => this.socket?.send(joinFrame(id, frame)),
        onPayload: (payload) => listener.onPayload(payload),
        onEnd: () => this.closeChannel(id)?.onClose(undefined),
        onFault: (fault) =>
          this.closeChannel(id)?.onClose({ code: "unavailable", message: `The channel was closed because ${fault}.` }),
      },
    );
    this.channels.set(id, { end, listener });
    this.tell({ type: "open_channel", ...signed, freshCode: freshCode()?.token });
    return {
      id,
      binding: () => end.binding,
      send: (payload) => end.send(payload),
      close: () => void this.closeChannel(id),
    };
  }

  tell(message: FromBrowser): void {
    if (this.isConnected) this.socket?.send(JSON.stringify(message));
  }

  private receive(data: string | ArrayBuffer): void {
    this.expectBeat();
    if (typeof data !== "string") {
      const { channel, payload } = splitFrame(new Uint8Array(data));
      this.channels.get(channel)?.end.receive(payload);
      return;
    }
    const message: ToBrowser = JSON.parse(data);
    if (message.type === "beat") this.hearBeat(message);
    if (message.type === "changed") this.listener.onChange();
    if (message.type === "inbox") this.listener.onInboxSize(message.size);
    if (message.type === "channel_closed") void this.hearClosed(message.channel, message.refusal);
  }

  private async hearClosed(id: string, refusal: ChannelRefusal): Promise<void> {
    if (refusal) this.closeChannel(id)?.onClose(refusal);
    else await this.channels.get(id)?.end.hearClosed();
  }

  /** Returns its listener, if it was open. */
  private closeChannel(id: string): ChannelListener | undefined {
    const open = this.channels.get(id);
    open?.end.stop();
    if (this.channels.delete(id)) this.tell({ type: "close_channel", channel: id });
    return open?.listener;
  }

  private hearBeat({ time, isDelayed }: Extract<ToBrowser, { type: "beat" }>): void {
    setCloudTime(time);
    this.listener.onDelay(isDelayed);
    if (this.isConnected) return;
    this.isConnected = true;
    this.failures = 0;
    this.listener.onState("connected");
  }

  private expectBeat(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), SILENCE_MILLISECONDS);
  }

  private retry(): void {
    this.disconnect();
    this.listener.onState("disconnected");
    const delay = Math.min(RETRY_MILLISECONDS.longest, RETRY_MILLISECONDS.first * 2 ** this.failures);
    this.failures += 1;
    this.timer = setTimeout(() => this.connect(), delay * (0.5 + Math.random() / 2));
  }

  private end(state: LiveState): void {
    this.disconnect();
    this.listener.onState(state);
  }
}
