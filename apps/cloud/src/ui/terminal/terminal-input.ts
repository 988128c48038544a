/** Typing on one channel. Nothing leaves before the computer has opened input, and nothing is typed late. */
import { encodeTerminal, INPUT_CHUNK_BYTES } from "@handback/protocol/link/terminal";
import { latestTouch } from "../browser/fresh-code.ts";
import { createStore } from "../browser/store.ts";
import { askForProof, explain, needsCode } from "../browser/use-attempt.ts";
import type { Channel } from "../live/connection.ts";
import type { Keyboard, Screen } from "./screen.ts";

/** Keys pressed while input opens still count if it opens this soon. Later, the screen may ask something else. */
const HELD_MILLISECONDS = 3000;
/** These could end a paste early, and make keys of the rest. */
const CONTROLS = /(?![\n\t])\p{Control}/gu;

const CLOSED = "Typing has closed, as it does after 15 idle minutes. Keys pressed since then were not sent.";
const TOO_LONG = `The message was not sent. It may be ${INPUT_CHUNK_BYTES / 1024} KB at most.`;
const TOO_LATE = "Typing took a while to open, so the keys pressed meanwhile were not sent.";
const MESSAGE_TOO_LATE = "Typing took a while to open, so the message was not sent. Press Send again.";

export interface TypingStatus {
  state: "off" | "opening" | "on";
  problem?: string | undefined;
}

export interface Opener {
  /** Whether input would open with no question. */
  isSilent(): boolean;
  /** Sends the order, and throws its refusal. */
  open(channel: Channel): Promise<void>;
}

export class TerminalInput implements Keyboard {
  readonly status = createStore<TypingStatus>({ state: "off" });
  private held = "";
  private isOver = false;
  private settleMessage: ((isSent: boolean) => void) | undefined;
  private opening = Promise.resolve(false);

  constructor(
    private readonly channel: Channel,
    readonly screen: Screen,
    private readonly opener: Opener,
  ) {}

  isTaking(): boolean {
    return this.status.get().state !== "off";
  }

  /** A click may be meant only to scroll or to select, so it never asks for a code or a touch. */
  onTypingIntent(by: "click" | "key"): void {
    if (this.isTaking()) this.onRoomChanged();
    else if (by === "key" || this.opener.isSilent()) void this.open();
  }

  onText(text: string): void {
    const { state } = this.status.get();
    if (state === "opening") this.held += text;
    if (state !== "on") return;
    const all = new TextEncoder().encode(text);
    for (let start = 0; start < all.length; start += INPUT_CHUNK_BYTES) {
      this.channel.send(encodeTerminal({ type: "input", bytes: all.subarray(start, start + INPUT_CHUNK_BYTES) }));
    }
  }

  /** Asks even for the size that is drawn, since a request for another may still be on its way. */
  onRoomChanged(): void {
    const size = this.status.get().state === "on" && this.screen.wantedSize();
    if (size) this.channel.send(encodeTerminal({ type: "resize", ...size }));
  }

  /** The computer takes no more. The focus leaves, so that the rest of a line does not open input again and go alone. */
  onClosed(): void {
    this.settleMessage?.(false);
    if (this.status.get().state !== "on") return;
    this.status.set({ state: "off", problem: CLOSED });
    this.screen.blur();
  }

  press(key: string): void {
    this.onTypingIntent("key");
    this.onText(key);
  }

  /** Has the computer submit several lines as one message, if the program would take one. False if it did not. */
  async submit(message: string): Promise<boolean> {
    if (this.status.get().state !== "on" && !(await this.open())) {
      if (this.status.get().state === "on") this.status.set({ state: "on", problem: MESSAGE_TOO_LATE });
      return false;
    }
    this.onRoomChanged();
    const payload = encodeTerminal({ type: "message", text: message.replace(CONTROLS, "") });
    const isTooLong = payload.length > INPUT_CHUNK_BYTES;
    this.status.set({ state: "on", problem: isTooLong ? TOO_LONG : undefined });
    if (isTooLong) return false;
    return new Promise((resolve) => {
      this.settleMessage = resolve;
      this.channel.send(payload);
    });
  }

  /** `reason` is empty if the message was submitted. */
  onAnswer(reason: string): void {
    if (reason) this.status.set({ ...this.status.get(), problem: reason });
    this.settleMessage?.(!reason);
  }

  /** Its channel has ended. */
  end(): void {
    this.isOver = true;
    this.settleMessage?.(false);
    this.status.set({ state: "off" });
  }

  /** True if input opened at once, so that what the user was doing can go ahead. */
  private open(): Promise<boolean> {
    if (!this.isTaking()) this.opening = this.order();
    return this.opening;
  }

  private async order(): Promise<boolean> {
    if (this.isOver) return false;
    const askedAt = performance.now();
    this.held = "";
    this.status.set({ state: "opening" });
    try {
      await this.opener.open(this.channel);
    } catch (problem) {
      this.status.set({ state: "off", problem: needsCode(problem) ? undefined : explain(problem) });
      if (needsCode(problem)) askForProof(problem, () => void this.open());
      else this.screen.blur();
      return false;
    }
    if (this.isOver) return false;
    this.channel.send(encodeTerminal({ type: "begin_input" }));
    const isPrompt = performance.now() - askedAt <= HELD_MILLISECONDS;
    const hasDropped = !isPrompt && this.held !== "";
    this.status.set({ state: "on", problem: hasDropped ? TOO_LATE : undefined });
    this.onRoomChanged();
    if (hasDropped) this.screen.blur();
    else this.onText(this.held);
    // A message may follow a touch that took its time, since the computer looks at the screen before it types one.
    return isPrompt || latestTouch.get() > askedAt;
  }
}
