/** Emits output at once, except in a flood. A flood is emitted in large batches, which cost far less for each byte. */

/** More than a program prints to redraw its screen. */
const FLOOD_CHARACTERS = 16 * 1024;

export interface BatchLimits {
  characters: number;
  /** Nothing is held for longer, and a pause this long ends a flood. */
  milliseconds: number;
}

export class OutputBatcher {
  private held = "";
  private timer: NodeJS.Timeout | undefined;
  private charactersSincePause = 0;
  private lastAt = 0;

  /** `shorten` makes room once the limit is reached. If it frees half, the batch goes on growing. */
  constructor(
    private readonly limits: BatchLimits,
    private readonly emit: (text: string) => void,
    private readonly shorten: (text: string) => string = (text) => text,
  ) {}

  add(text: string): void {
    const now = performance.now();
    if (now - this.lastAt > this.limits.milliseconds) this.charactersSincePause = 0;
    this.charactersSincePause += text.length;
    this.held += text;
    if (this.charactersSincePause <= FLOOD_CHARACTERS || !this.makeRoom()) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), this.limits.milliseconds);
    this.lastAt = performance.now();
  }

  flush(): void {
    const { held } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.held = "";
    if (held) this.emit(this.shorten(held));
  }

  private makeRoom(): boolean {
    if (this.held.length < this.limits.characters) return true;
    this.held = this.shorten(this.held);
    return this.held.length <= this.limits.characters / 2;
  }
}
