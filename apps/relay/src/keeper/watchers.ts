/** What a viewer that may not type can still do to a terminal: borrow its size, and scroll an agent's own history. */
import type { Size } from "./contract.ts";
import type { Viewer } from "./viewer.ts";

/** A terminal in which someone typed this recently keeps its size. */
const TYPIST_MILLISECONDS = 60_000;
/** More than any one swipe. */
const MOST_STEPS = 100;
/** Bounds what is written to undo a long scroll. */
const MOST_STEPS_BACK = 2000;
/** The buttons of a mouse report in SGR encoding. */
const WHEEL = { up: 64, down: 65 };

export interface WatchedTerminal {
  size(): Size;
  resize(size: Size): void;
  /** Whether a turn of the wheel can only move the program's history, and could not choose in a dialog. */
  takesWheel(): boolean;
  write(text: string): void;
}

export class Watchers {
  /** `before` is the size that the terminal gets back. */
  private loan: { viewer: Viewer; before: Size } | undefined;
  private readonly stepsUp = new Map<Viewer, number>();
  private typedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly terminal: WatchedTerminal) {}

  /** The size holds until that viewer leaves or asks for none, or until anyone types or resizes. */
  fit(viewer: Viewer, size: Size | null): void {
    if (!size) {
      if (this.loan?.viewer === viewer) this.endLoan();
    } else if (performance.now() - this.typedAt >= TYPIST_MILLISECONDS) {
      this.loan = { viewer, before: this.loan?.before ?? this.terminal.size() };
      this.terminal.resize(size);
    }
  }

  /** Negative steps go back. The viewer gives only a number, so none of its bytes reach the program. */
  scroll(viewer: Viewer, wanted: number): void {
    const steps = Math.max(-MOST_STEPS, Math.min(MOST_STEPS, Math.trunc(wanted) || 0));
    if (this.turnWheel(steps)) this.stepsUp.set(viewer, Math.max(0, (this.stepsUp.get(viewer) ?? 0) - steps));
  }

  onKeys(): void {
    this.typedAt = performance.now();
    this.endLoan();
  }

  /** A viewer that may type has chosen a size, which stays. */
  onResized(): void {
    this.loan = undefined;
  }

  /** The next person finds the terminal as it was. */
  leave(viewer: Viewer): void {
    this.turnWheel(Math.min(MOST_STEPS_BACK, this.stepsUp.get(viewer) ?? 0));
    this.stepsUp.delete(viewer);
    this.fit(viewer, null);
  }

  endLoan(): void {
    if (this.loan) this.terminal.resize(this.loan.before);
    this.loan = undefined;
  }

  /** The pointer is in the upper half, where every CLI shows its history. */
  private turnWheel(steps: number): boolean {
    if (steps === 0 || !this.terminal.takesWheel()) return false;
    const { columns, rows } = this.terminal.size();
    const report = `\x1b[<${steps < 0 ? WHEEL.up : WHEEL.down};${Math.ceil(columns / 2)};${Math.ceil(rows / 3)}M`;
    this.terminal.write(report.repeat(Math.abs(steps)));
    return true;
  }
}
