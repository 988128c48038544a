/**
 * The permission prompts of one program, each held as an open call of its hook. A call ends with the owner's answer, or
 * with no decision, which leaves the dialog in the terminal as it is. When in doubt, the keeper gives no decision.
 */
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";
import type { ProgramStatus } from "./contract.ts";

/** A hook is called a moment before or after its dialog shows. If no dialog shows in this time, none will. */
const DIALOG_MILLISECONDS = 5000;

export const NO_DECISION = {};

/** The keeper knows no hook's format, so the relay reads each call and writes each reply. */
export interface PromptListener {
  prompts(prompts: Prompt[]): void;
  readPrompt(body: string): Promise<Prompt | null>;
  encodeAnswer(body: string, answer: PromptAnswer): Promise<object>;
}

interface Held {
  body: string;
  /** Undefined until a relay has read the body. */
  prompt?: Prompt;
  isNew: boolean;
  /** Someone has typed in the terminal since it came. */
  maybeAnswered: boolean;
  end(reply: object): void;
}

export class HeldPrompts {
  private readonly held = new Set<Held>();
  /** What the program said of the dialog that it shows now, if any. */
  private dialog: string | undefined;

  /** For a program that ends its own calls, an open call is all the sign of a dialog that is needed. */
  constructor(
    private readonly listener: PromptListener,
    private readonly endsOwnCalls: boolean = false,
  ) {
    if (endsOwnCalls) this.dialog = "";
  }

  /** Oldest first. None while the program shows no dialog. */
  list(): Prompt[] {
    return this.dialog === undefined ? [] : [...this.held].flatMap((one) => one.prompt ?? []);
  }

  /** Resolves with the hook's reply. */
  async hold(body: string, abandoned: AbortSignal): Promise<object> {
    if (abandoned.aborted || this.held.size >= LIMITS.prompts) return NO_DECISION;
    return new Promise((end) => {
      const held: Held = { body, isNew: true, maybeAnswered: false, end };
      this.held.add(held);
      abandoned.addEventListener("abort", () => this.release((one) => one === held));
      setTimeout(() => {
        held.isNew = false;
        if (this.dialog === undefined) this.release((one) => one === held);
      }, DIALOG_MILLISECONDS).unref();
      void this.read(held);
    });
  }

  async answer(promptId: string, answer: PromptAnswer): Promise<void> {
    const reply = await this.listener.encodeAnswer(this.find(promptId).body, answer);
    // The prompt may have been answered while the relay wrote the reply.
    const held = this.find(promptId);
    this.release((one) => one === held, reply);
  }

  /** Tells a new relay the prompts, and has it read the calls that came while no relay ran. */
  resend(): void {
    this.listener.prompts(this.list());
    for (const held of this.held) if (!held.prompt) void this.read(held);
  }

  onKeys(): void {
    for (const held of this.held) held.maybeAnswered = true;
  }

  /** An answer in the terminal does not end the hook's call, and nothing tells which prompt it was for. */
  onStatus({ state }: ProgramStatus, wholeStatus: string): void {
    if (this.endsOwnCalls) return;
    const before = this.dialog;
    this.dialog = state === "blocked" ? wholeStatus : undefined;
    if (this.dialog === before) return;
    if (before !== undefined) this.release((one) => one.maybeAnswered || (this.dialog === undefined && !one.isNew));
    else if (this.held.size > 0) {
      for (const held of this.held) held.maybeAnswered = false;
      this.listener.prompts(this.list());
    }
  }

  releaseAll(): void {
    this.release(() => true);
  }

  private find(promptId: string): Held {
    const held = [...this.held].find((one) => one.prompt?.id === promptId);
    if (!held || this.dialog === undefined) throw promptGone();
    return held;
  }

  /** If no relay answers, the call stays unread until `resend`. */
  private async read(held: Held): Promise<void> {
    try {
      const prompt = await this.listener.readPrompt(held.body);
      if (!prompt) return this.release((one) => one === held);
      held.prompt ??= prompt;
      this.listener.prompts(this.list());
    } catch {}
  }

  private release(isOver: (held: Held) => boolean, reply: object = NO_DECISION): void {
    if (this.held.size === 0) return;
    for (const held of [...this.held].filter(isOver)) {
      this.held.delete(held);
      held.end(reply);
    }
    this.listener.prompts(this.list());
  }
}

export function promptGone(): Refusal {
  return new Refusal("conflict", "That prompt no longer waits here: it was answered or withdrawn first.");
}
