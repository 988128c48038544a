/** Adds up stretches of time by the monotonic clock, so that a computer's sleep does not count. */
export class Stopwatch {
  private since: number | undefined;

  constructor(private milliseconds: number = 0) {}

  read(): number {
    return this.milliseconds + (this.since === undefined ? 0 : Math.round(performance.now() - this.since));
  }

  /** Starts or stops it. It goes on from `milliseconds`, if they are given. */
  set(isRunning: boolean, milliseconds: number = this.read()): void {
    this.milliseconds = milliseconds;
    this.since = isRunning ? performance.now() : undefined;
  }
}
