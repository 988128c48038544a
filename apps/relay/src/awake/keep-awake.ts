/** Keeps the computer awake for as long as any reason applies, unless the setting `keep-awake` is off. */
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Settings } from "../store/settings.ts";
import { type Hold, holdAwake } from "./inhibitors.ts";

/** Whether the computer is needed now. Whoever adds a reason calls `review` when its answer may have changed. */
export type AwakeReason = () => boolean;

const WAITS = {
  /** A computer may sleep the moment it is let go, so the last report gets time to leave and the next turn to begin. */
  linger: 5000,
  /** Notices a reason that has lapsed by itself, and tries a failed inhibitor again. */
  review: 60_000,
};

export class KeepAwake {
  private readonly reasons: AwakeReason[] = [];
  private hold: Hold | undefined;
  private hasEnded = false;
  private lingering: NodeJS.Timeout | undefined;
  private reviewing: NodeJS.Timeout | undefined;
  private lastProblem = "";

  constructor(
    private readonly parts: { settings: Pick<Settings, "keepsAwake">; log: Log },
    private readonly waits: typeof WAITS = WAITS,
  ) {}

  addReason(reason: AwakeReason): void {
    this.reasons.push(reason);
  }

  review(): void {
    try {
      if (!this.parts.settings.keepsAwake()) this.release();
      else if (this.reasons.some((applies) => applies())) this.take();
      else if (this.hold) this.lingering ??= setTimeout(() => this.release(), this.waits.linger).unref();
    } catch (error) {
      this.report(messageOf(error));
    }
  }

  private take(): void {
    this.stopLingering();
    if (this.hold) return;
    const hold = holdAwake();
    this.hold = hold;
    this.hasEnded = false;
    void hold.ended.then((problem) => {
      if (this.hold !== hold) return;
      this.hasEnded = true;
      this.report(problem);
    });
    this.reviewing = setInterval(() => {
      if (this.hasEnded) this.release();
      this.review();
    }, this.waits.review).unref();
  }

  private release(): void {
    this.stopLingering();
    clearInterval(this.reviewing);
    this.hold?.release();
    this.hold = undefined;
  }

  private stopLingering(): void {
    clearTimeout(this.lingering);
    this.lingering = undefined;
  }

  private report(problem: string): void {
    if (problem !== this.lastProblem) this.parts.log(`This computer cannot be kept awake. ${problem}`);
    this.lastProblem = problem;
  }
}
