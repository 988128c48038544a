/** Types keys and messages into one terminal. No key gets between the check before a message, its paste and its Enter. */
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Obstacle, TerminalRules } from "./contract.ts";
import { asMessage, asPastes, lettersOf, showsMessage } from "./message.ts";
import type { ProgramState } from "./program-state.ts";
import type { Screen } from "./screen.ts";

const READY_MILLISECONDS = 60_000;
/** For a program on a busy computer to show a paste, and then to take it. */
const ECHO_MILLISECONDS = 15_000;
/** A key that is this new may not be on the screen yet. */
const KEY_MILLISECONDS = 500;
/** A CLI may open a dialog of its own just after it has started, or has said that its turn is over. */
const SETTLE_MILLISECONDS = 500;
/** A screen that is being redrawn looks for a moment as if its input box were gone. */
const REDRAW_MILLISECONDS = 1000;
/** For a program that has taken a message to say that it works. */
const STATUS_MILLISECONDS = 3000;
const POLL_MILLISECONDS = 25;
/** The last letters of a command, by which its echo is recognised. */
const ECHO_LETTERS = 40;

const ENTER = "\r";
const CLEAR_LINE = "\x15";
const ESCAPE = "\x1b";
const CONTROL_C = "\x03";
/** Enter, Ctrl-C and Ctrl-U leave a shell's line empty. */
const LINE_ENDS = ["\r", "\n", "\x03", "\x15"];

export interface InputTarget {
  write(text: string): void;
  /** Resolves once all that the program has written so far has been read. */
  flushOutput(): Promise<unknown>;
}

interface SendOptions {
  messageId?: string;
  isMidTurn?: boolean;
}

export class TerminalInput {
  private readonly queue = pLimit(1);
  /** A person's keys, while a message is being typed. */
  private heldKeys: string[] | undefined;
  private lastKeyAt = Number.NEGATIVE_INFINITY;
  private isLineBegun = false;
  /** A relay that died before it heard what became of a message sends it again, under the same id. */
  private readonly outcomes = new Map<string, "unconfirmed" | null>();
  /** The message whose paste a dialog has hidden. */
  private pastedId: string | undefined;
  /** The message that began the latest turn, unless a person has pressed a key since. */
  private turnOpener: string | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly state: ProgramState,
    private readonly rules: TerminalRules,
    private readonly target: InputTarget,
  ) {}

  /** A person's keys, which nothing checks. */
  press(keys: string): void {
    this.turnOpener = undefined;
    this.type(keys);
  }

  interrupt(): void {
    this.type(this.rules.isInterruptedByEscape && this.state.statusObstacle() === "working" ? ESCAPE : CONTROL_C);
  }

  private type(keys: string): void {
    if (this.heldKeys) {
      this.heldKeys.push(keys);
      return;
    }
    this.lastKeyAt = performance.now();
    this.isLineBegun = !LINE_ENDS.includes(keys.slice(-1));
    this.state.onKeys();
    this.target.write(keys);
  }

  async awaitReady(signal: AbortSignal, timeout: number = READY_MILLISECONDS): Promise<Obstacle | null> {
    const isDecided = (): boolean => [null, "trust", "ended"].includes(this.obstacle());
    await this.until(isDecided, timeout, signal);
    return this.obstacle();
  }

  /** Messages are sent one at a time, in order. */
  send(text: string, timeout: number, signal: AbortSignal, options: SendOptions = {}): Promise<Obstacle | null> {
    const { messageId, isMidTurn = false } = options;
    const message = asMessage(text, this.rules);
    const deadline = performance.now() + timeout;
    return this.queue(async () => {
      const earlier = messageId ? this.outcomes.get(messageId) : undefined;
      if (earlier !== undefined) return earlier;
      await this.target.flushOutput();
      const isLeftInBox = messageId !== undefined && messageId === this.pastedId && this.isShown(message);
      const outcome = isLeftInBox
        ? await this.finishPasted(message)
        : await this.sendNow(message, deadline, signal, isMidTurn && this.keepsFocus);
      if (outcome === "pasted") this.pastedId = messageId;
      if (messageId && (outcome === null || outcome === "unconfirmed")) this.outcomes.set(messageId, outcome);
      return outcome;
    });
  }

  endTurn(): Promise<Obstacle | null> {
    const { state } = this;
    return this.queue(async () => {
      await this.until(() => state.isInputEmpty, REDRAW_MILLISECONDS);
      const obstacle = state.statusObstacle();
      if (obstacle !== "working") return obstacle;
      const onScreen = state.screenObstacle();
      if (onScreen) return onScreen;
      this.type(ESCAPE);
      const { secondEscapeWords: words } = this.rules;
      const asksAgain = (): boolean => this.screen.inputBox(this.rules)?.footer.includes(words ?? "") === true;
      if (words && (await this.until(asksAgain, STATUS_MILLISECONDS))) this.type(ESCAPE);
      await this.until(() => state.statusObstacle() !== "working", REDRAW_MILLISECONDS);
      return null;
    });
  }

  /** From a message's paste until its Enter has had its effect. */
  get isSubmitting(): boolean {
    return this.heldKeys !== undefined;
  }

  private get isShell(): boolean {
    return this.rules.inputMark === undefined;
  }

  private get keepsFocus(): boolean {
    return this.rules.takesMessagesMidTurn === true;
  }

  private get isTyping(): boolean {
    return performance.now() - this.lastKeyAt < KEY_MILLISECONDS || (this.isShell && this.isLineBegun);
  }

  private obstacle(mayWork = false): Obstacle | null {
    const isSettled = performance.now() - this.state.statusSince >= SETTLE_MILLISECONDS;
    return this.state.obstacle(mayWork) ?? (this.isTyping ? "half_typed" : isSettled ? null : "not_ready");
  }

  /** False in a field of a dialog, whose own words are between the borders too. */
  private isShown(message: string): boolean {
    const rows = this.screen.inputBox(this.rules)?.rows;
    return rows !== undefined && !this.state.isInputEmpty && showsMessage(rows.join("\n"), message, this.rules);
  }

  private async sendNow(
    message: string,
    deadline: number,
    signal: AbortSignal,
    mayWork: boolean,
  ): Promise<Obstacle | null> {
    const present = (): Obstacle | null => this.obstacle(mayWork);
    await this.until(() => present() !== "working" && present() !== "not_ready", deadline - performance.now(), signal);
    await this.clearReturnedMessage();
    await this.until(
      () => present() === null || present() === this.state.statusObstacle(),
      REDRAW_MILLISECONDS,
      signal,
    );
    const obstacle = present();
    if (obstacle) return obstacle;
    // Unless pastes are marked, each line would be submitted alone, and a tab would be a key.
    if (!this.screen.takesPastes && /[\n\t]/.test(message)) return "not_ready";
    return this.holdingKeys(() => (this.isShell ? this.typeCommand(message) : this.typeMessage(message)));
  }

  /**
   * A CLI that is interrupted before its model has answered puts the turn's message back in its input box. Nobody is
   * typing that text, and every later message would wait behind it.
   */
  private async clearReturnedMessage(): Promise<void> {
    const { state, turnOpener } = this;
    if (turnOpener === undefined || this.isTyping || state.obstacle() !== "half_typed") return;
    if (this.isShown(turnOpener))
      await this.holdingKeys(() => this.eraseWhile(() => state.obstacle() === "half_typed"));
  }

  private async finishPasted(message: string): Promise<Obstacle | null> {
    return this.isTyping ? "half_typed" : this.holdingKeys(() => this.submit(message));
  }

  private async holdingKeys<Result>(type: () => Promise<Result>): Promise<Result> {
    const heldKeys: string[] = [];
    this.heldKeys = heldKeys;
    try {
      return await type();
    } finally {
      this.heldKeys = undefined;
      if (heldKeys.length > 0) this.press(heldKeys.join(""));
    }
  }

  private async typeMessage(message: string): Promise<Obstacle | null> {
    const { state, keepsFocus } = this;
    const isShown = (): boolean => this.isShown(message);
    const isBlocked = (): boolean => ![null, keepsFocus ? "working" : null].includes(state.statusObstacle());
    this.target.write(asPastes(message, this.rules));
    await this.until(() => isBlocked() || isShown(), ECHO_MILLISECONDS);
    if (!isBlocked()) return isShown() ? this.submit(message) : "unconfirmed";
    if (!keepsFocus) return "unconfirmed";
    // The paste went to the input box, which then has the focus, or to a field of the dialog, which gets no Enter.
    if (await this.until(isShown, REDRAW_MILLISECONDS)) return this.submit(message);
    await this.clearField(message);
    return "pasted";
  }

  /** Takes a paste out of a question's field again, so that the person does not give it as their answer. */
  private async clearField(message: string): Promise<void> {
    const isInField = lettersOf(this.field).includes(lettersOf(message).slice(-ECHO_LETTERS));
    if (isInField) await this.eraseWhile(() => this.state.statusObstacle() === "dialog");
  }

  private get field(): string {
    return this.screen.inputBox(this.rules)?.rows.join("\n") ?? this.screen.visibleText();
  }

  /** Erases a line at a time, and gives up when that changes nothing. */
  private async eraseWhile(condition: () => boolean): Promise<void> {
    const deadline = performance.now() + ECHO_MILLISECONDS;
    while (condition() && performance.now() < deadline) {
      const before = this.field;
      for (const key of [CLEAR_LINE, CLEAR_LINE]) {
        this.target.write(key);
        await sleep(POLL_MILLISECONDS);
      }
      if (!(await this.until(() => this.field !== before, REDRAW_MILLISECONDS))) return;
    }
  }

  private async submit(message: string): Promise<Obstacle | null> {
    const { state } = this;
    const before = state.status;
    const isBetweenTurns = state.statusObstacle() === null;
    const hasBegunTurn = (): boolean => isBetweenTurns && state.status !== before;
    this.target.write(ENTER);
    if (!(await this.until(() => hasBegunTurn() || !this.isShown(message), ECHO_MILLISECONDS))) return "unconfirmed";
    if (isBetweenTurns) this.turnOpener = message;
    // Otherwise the next message would find it idle.
    if (isBetweenTurns) await this.until(hasBegunTurn, STATUS_MILLISECONDS);
    return null;
  }

  /** Enter is pressed only if the command is echoed, so it never answers a password prompt. */
  private async typeCommand(command: string): Promise<Obstacle | null> {
    const { screen } = this;
    const before = screen.text();
    const end = lettersOf(command).slice(-ECHO_LETTERS);
    const isShown = (): boolean => screen.text() !== before && lettersOf(screen.visibleText()).includes(end);
    this.target.write(screen.takesPastes ? asPastes(command, this.rules) : command);
    this.isLineBegun = true;
    if (!(await this.until(isShown, ECHO_MILLISECONDS)) || this.state.statusObstacle()) return "unconfirmed";
    const pasted = screen.snapshot();
    this.target.write(ENTER);
    this.isLineBegun = false;
    await this.until(() => screen.snapshot() !== pasted, STATUS_MILLISECONDS);
    return null;
  }

  /** Whether the condition came true in time. */
  private async until(condition: () => boolean, milliseconds: number, signal?: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + milliseconds;
    while (this.state.statusObstacle() !== "ended") {
      await this.target.flushOutput();
      signal?.throwIfAborted();
      if (condition()) return true;
      if (performance.now() >= deadline) break;
      await sleep(POLL_MILLISECONDS);
    }
    return false;
  }
}
