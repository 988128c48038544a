/** Sends a terminal's output to one viewer. A viewer that falls behind skips output, and then gets the whole screen. */
import { OUTPUT_CHUNK_BYTES, UNDRAWN_BYTES } from "@handback/protocol/link/terminal";
import type { Peer } from "../ipc/peer.ts";
import type { ViewerMethods } from "./contract.ts";
import type { Screen } from "./screen.ts";

/**
 * The keeper reads faster than any link, so a flood would leave even the best viewer behind. The program waits while a
 * viewer draws from the first amount down to the second, if it does so at 10 MB a second.
 */
const PAUSE = { fromBytes: (3 * UNDRAWN_BYTES) / 4, untilBytes: UNDRAWN_BYTES / 4, milliseconds: 200 };
/** A slow viewer pauses the program for at most 200 ms in every 5 s. */
const TOO_SLOW_MILLISECONDS = 5000;

export class Viewer {
  private undrawnBytes = 0;
  private hasMissedOutput = false;
  private pause: NodeJS.Timeout | undefined;
  private tooSlowUntil = 0;

  constructor(
    private readonly peer: Pick<Peer<ViewerMethods>, "tell" | "sendBytes">,
    private readonly screen: Screen,
    private readonly onReleased: () => void,
  ) {}

  /** Whether the program should wait for it. */
  get isPausing(): boolean {
    return this.pause !== undefined;
  }

  redraw(): void {
    this.hasMissedOutput = this.undrawnBytes >= UNDRAWN_BYTES;
    if (!this.hasMissedOutput) this.sendScreen();
  }

  output(text: string): void {
    this.hasMissedOutput ||= this.undrawnBytes >= UNDRAWN_BYTES;
    if (text && !this.hasMissedOutput) this.send(text);
    if (this.undrawnBytes < PAUSE.fromBytes || this.hasMissedOutput || performance.now() < this.tooSlowUntil) return;
    this.pause ??= setTimeout(() => {
      this.tooSlowUntil = performance.now() + TOO_SLOW_MILLISECONDS;
      this.release();
    }, PAUSE.milliseconds);
  }

  drawn(amount: number): void {
    this.undrawnBytes = Math.max(0, this.undrawnBytes - amount);
    if (this.isPausing && this.undrawnBytes <= PAUSE.untilBytes) this.release();
    if (this.hasMissedOutput && this.undrawnBytes <= OUTPUT_CHUNK_BYTES) this.redraw();
  }

  /** However far behind, a viewer gets the last screen. */
  end(): void {
    if (this.hasMissedOutput) this.sendScreen();
    this.hasMissedOutput = false;
    this.peer.tell("ended", null);
  }

  private release(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.onReleased();
  }

  private sendScreen(): void {
    this.peer.tell("reset", this.screen.size);
    this.send(this.screen.snapshot());
  }

  private send(text: string): void {
    const bytes = Buffer.from(text);
    this.undrawnBytes += bytes.length;
    this.peer.sendBytes(bytes);
  }
}
