/** The browser's end of a sealed channel: the relay's greeting, then payloads, then an empty one that says it is over. */
import { orderDigest } from "../commands/signed-text.ts";
import { webCipher } from "./cipher.ts";
import { type ChannelKeys, type EphemeralKey, hearGreeting } from "./key-agreement.ts";
import { type PipeListener, SealedPipe } from "./sealed-pipe.ts";

export interface Viewing {
  /** The text of the order that opens it, which holds the public half of `key`. */
  order: string;
  key: EphemeralKey;
  /** Whether that is the identity of the computer that was asked. */
  isExpected(fingerprint: string): Promise<boolean>;
}

export class ViewerEnd {
  /** Names the channel's keys. It is set before the first payload. */
  binding = "";
  private readonly pipe: SealedPipe;
  private onGreeting: ((greeting: Uint8Array) => void) | undefined;

  /** Exactly one of `onEnd` and `onFault` is called, unless it is stopped first. */
  constructor(viewing: Viewing, listener: PipeListener & { onEnd(): void }) {
    const greeting = new Promise<Uint8Array>((resolve) => {
      this.onGreeting = resolve;
    });
    this.pipe = new SealedPipe(this.agree(viewing, greeting).then(webCipher), {
      ...listener,
      onPayload: (payload) => {
        if (payload.length > 0) return listener.onPayload(payload);
        this.stop();
        listener.onEnd();
      },
    });
  }

  send(payload: Uint8Array): void {
    this.pipe.send(payload);
  }

  receive(frame: Uint8Array): void {
    if (this.onGreeting) this.onGreeting(frame);
    else this.pipe.receive(frame);
    this.onGreeting = undefined;
  }

  /** The cloud says that no more will come. Only the relay's own word makes that a proper end. */
  async hearClosed(): Promise<void> {
    await this.pipe.allReceived();
    this.pipe.fail("it was cut before the computer had finished");
  }

  stop(): void {
    this.pipe.stop();
  }

  private async agree({ order, key, isExpected }: Viewing, greeting: Promise<Uint8Array>): Promise<ChannelKeys> {
    const { fingerprint, keys } = await hearGreeting(key, await orderDigest(order), await greeting);
    if (!(await isExpected(fingerprint))) {
      this.pipe.fail(`it was answered by the key ${fingerprint}, which this browser does not know that computer by`);
      throw new Error("Another identity answered.");
    }
    this.binding = keys.binding;
    return keys;
  }
}
