/**
 * One end of a sealed channel. Each direction has its own AES-GCM key, and counts its frames for the nonce. The count
 * is not sent, so a frame that is missing, repeated, moved or altered fails its tag, and nothing passes after that.
 */
import pLimit, { type LimitFunction } from "p-limit";
import type { Bytes } from "../bytes.ts";
import type { Cipher } from "./cipher.ts";

/** What may wait for the cipher, in both directions together. */
export const QUEUED_BYTES = 32 * 1024 * 1024;
/** Roughly what a waiting frame costs beyond its bytes, so that tiny ones are bounded too. */
const FRAME_COST_BYTES = 512;
const NONCE_BYTES = 12;

export interface PipeListener {
  /** A sealed frame is ready for the other end. */
  onFrame(frame: Uint8Array): void;
  onPayload(payload: Uint8Array): void;
  /** Called at most once, and last. `fault` completes "The channel was closed because". */
  onFault(fault: string): void;
}

interface Direction {
  count: number;
  queue: LimitFunction;
}

function nextNonce(direction: Direction): Bytes {
  const nonce = new Uint8Array(NONCE_BYTES);
  new DataView(nonce.buffer).setBigUint64(NONCE_BYTES - 8, BigInt(direction.count++));
  return nonce;
}

export class SealedPipe {
  private readonly outward: Direction = { count: 0, queue: pLimit(1) };
  private readonly inward: Direction = { count: 0, queue: pLimit(1) };
  private queued = 0;
  private isStopped = false;

  /** Frames wait for the keys. */
  constructor(
    private readonly cipher: Promise<Cipher>,
    private readonly listener: PipeListener,
  ) {
    cipher.catch(() => this.fail("its keys could not be agreed"));
  }

  /** The payload must not be changed afterwards. */
  send(payload: Uint8Array): void {
    if (!this.hasRoomFor(payload)) return;
    const nonce = nextNonce(this.outward);
    const sealed = this.cipher.then((cipher) => cipher.seal(nonce, payload));
    this.passOn(this.outward, payload.length, sealed, (frame) => this.listener.onFrame(frame));
  }

  receive(frame: Uint8Array): void {
    if (!this.hasRoomFor(frame)) return;
    const nonce = nextNonce(this.inward);
    const opened = this.cipher.then((cipher) => cipher.open(nonce, frame));
    this.passOn(this.inward, frame.length, opened, (payload) => this.listener.onPayload(payload));
  }

  /** Settles when all that was sent so far has been passed on. */
  allSent(): Promise<void> {
    return this.outward.queue(() => undefined);
  }

  /** The same for all that was received. */
  allReceived(): Promise<void> {
    return this.inward.queue(() => undefined);
  }

  /** Nothing more is passed on, not even what waits. */
  stop(): void {
    this.isStopped = true;
  }

  fail(fault: string): void {
    if (this.isStopped) return;
    this.stop();
    this.listener.onFault(fault);
  }

  private hasRoomFor({ length }: Uint8Array): boolean {
    this.queued += length + FRAME_COST_BYTES;
    if (this.queued > QUEUED_BYTES) this.fail("too much was waiting in it");
    return !this.isStopped;
  }

  /** The cipher may work on many frames at once. They leave in the order in which they came. */
  private passOn(
    direction: Direction,
    length: number,
    work: Promise<Uint8Array>,
    use: (bytes: Uint8Array) => void,
  ): void {
    const result = work.catch(() => null);
    void direction.queue(async () => {
      const bytes = await result;
      this.queued -= length + FRAME_COST_BYTES;
      try {
        if (!bytes) this.fail("a frame was forged, repeated, missing or out of order");
        else if (!this.isStopped) use(bytes);
      } catch {
        this.fail("what it carried could not be used");
      }
    });
  }
}
