/** The channels that browsers have open on this computer, whatever they carry. A View order opens each, and all are sealed. */
import { exportPublicKey } from "@handback/protocol/commands/signatures";
import { greet } from "@handback/protocol/link/key-agreement";
import { nodeCipher } from "@handback/protocol/link/node-cipher";
import { SealedPipe } from "@handback/protocol/link/sealed-pipe";
import { UNDRAWN_BYTES } from "@handback/protocol/link/terminal";
import { Refusal } from "@handback/protocol/refusal";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Identity, Job } from "../policy/ledger.ts";
import type { Log } from "../store/log.ts";
import { identityKey } from "../store/pairing.ts";

/** More terminals and diffs than a person has open in all their browsers. */
const MOST_CHANNELS = 100;
/** Bounds memory on a slow network with many viewers, or one that claims to have drawn what it never got. */
const LINK_BACKLOG_BYTES = 8 * UNDRAWN_BYTES;

export interface Channel {
  /** Set it to hear what the browser sends. */
  onPayload?: (payload: Uint8Array) => void;
  /** Names its keys. */
  readonly binding: string;
  /** Fires when it has closed, at either end or with the link. */
  readonly closed: AbortSignal;
  /** Payloads are never empty, and arrive whole and in order. One that the link is too far behind for closes it. */
  send(payload: Uint8Array): void;
  /** What was sent before still arrives. */
  close(): void;
}

interface Open {
  pipe: SealedPipe;
  viewer: Identity;
  closing: AbortController;
}

export class Channels {
  private readonly all = new Map<string, Open>();

  constructor(
    private readonly link: CloudLink,
    private readonly log: Log,
  ) {
    link.on("frame", (id, frame) => this.all.get(id)?.pipe.receive(frame));
    link.on("channelClosed", (id) => this.drop(id));
    link.on("down", () => {
      for (const id of this.all.keys()) this.drop(id);
    });
  }

  /** The channel stays open after `serve` has returned. If that throws, the browser gets the reason as a refusal. */
  async open({ id, askedBy, opening }: Job, serve: (channel: Channel) => Promise<void> | void): Promise<void> {
    const { connection } = this.link;
    if (!connection) throw new Refusal("unavailable", "The link dropped. Open it again.");
    if (!opening) throw new Refusal("refused", "That order has no key to seal a channel with. Reload the page.");
    if (this.all.size >= MOST_CHANNELS) {
      throw new Refusal(
        "throttled",
        `This computer shows ${MOST_CHANNELS} terminals, conversations and diffs at most. Close some.`,
      );
    }
    const { pairing } = connection;
    const identity = { privateKey: pairing.privateKey, publicKey: exportPublicKey(identityKey(pairing)) };
    const agreed = greet(opening, identity).then(({ greeting, keys }) => {
      connection.sendFrame(id, greeting);
      return keys;
    });
    let channel: Channel | undefined;
    const pipe = new SealedPipe(agreed.then(nodeCipher), {
      onFrame: (frame) => {
        if (connection.backlog > LINK_BACKLOG_BYTES) pipe.fail("the link was too far behind");
        else connection.sendFrame(id, frame);
      },
      onPayload: (payload) => {
        if (!closing.signal.aborted) channel?.onPayload?.(payload);
      },
      onFault: (fault) => {
        this.log(`Channel ${id} was closed because ${fault}.`);
        this.cut(id);
      },
    });
    const closing = new AbortController();
    const open = { pipe, viewer: askedBy, closing };
    this.all.set(id, open);
    try {
      channel = {
        binding: (await agreed).binding,
        closed: closing.signal,
        send: (payload) => {
          if (payload.length > 0 && !closing.signal.aborted) pipe.send(payload);
        },
        close: () => void this.finish(id, open),
      };
      if (!closing.signal.aborted) await serve(channel);
    } catch (error) {
      this.drop(id);
      throw error;
    }
  }

  closeUnless(mayView: (viewer: Identity) => boolean): void {
    for (const [id, { viewer }] of this.all) if (!mayView(viewer)) this.cut(id);
  }

  /** The empty payload tells the browser that it has had everything. */
  private async finish(id: string, { pipe, closing }: Open): Promise<void> {
    if (closing.signal.aborted) return;
    closing.abort();
    pipe.send(new Uint8Array());
    await pipe.allSent();
    this.cut(id);
  }

  private cut(id: string): void {
    if (this.all.has(id)) this.link.connection?.send({ type: "channel_closed", channel: id });
    this.drop(id);
  }

  private drop(id: string): void {
    const open = this.all.get(id);
    this.all.delete(id);
    open?.pipe.stop();
    open?.closing.abort();
  }
}
