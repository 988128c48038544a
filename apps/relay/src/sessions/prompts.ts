/** The prompts that the keeper holds. They reach the server by a call, so their text is never in the outbox on disk. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { digestPrompt } from "@handback/protocol/sessions/prompt-digest";
import type { Prompt, SessionPrompt } from "@handback/protocol/sessions/prompts";
import type { KeeperPeer } from "../keeper/client.ts";
import { promptGone } from "../keeper/held-prompts.ts";
import { messageOf } from "../printable.ts";
import type { Relay } from "../relay.ts";
import type { SessionRecord } from "./records.ts";

export class Prompts {
  private readonly bySession = new Map<string, Prompt[]>();
  private isTelling = false;
  private isUntold = false;

  constructor(private readonly parts: Pick<Relay, "records" | "link" | "log">) {}

  hear({ sessionId }: SessionRecord, prompts: Prompt[]): void {
    if (prompts.length > 0) this.bySession.set(sessionId, prompts);
    else if (!this.bySession.delete(sessionId)) return;
    void this.tell();
  }

  /** The server forgets them whenever the link drops. */
  tellAgain(): void {
    if (this.bySession.size > 0) void this.tell();
  }

  async answer(keeper: KeeperPeer, record: SessionRecord, action: ActionOf<"answer_prompt">): Promise<void> {
    const { promptId, shown, answer } = action;
    const held = this.bySession.get(record.sessionId)?.find(({ id }) => id === promptId);
    if (!held) throw promptGone();
    if ((await digestPrompt(held)) !== shown) {
      throw new Refusal("refused", "What was shown is not what the agent asks. Answer it in the terminal.");
    }
    await keeper.call("answerPrompt", { id: record.commandId, promptId, answer });
  }

  /** Each session's first before any session's second, so that one agent cannot crowd out the others. */
  private list(): SessionPrompt[] {
    return [...this.bySession]
      .filter(([sessionId]) => !this.parts.records.isOfEndedPairing(sessionId))
      .flatMap(([sessionId, prompts]) => prompts.map((prompt, turn) => ({ turn, prompt: { ...prompt, sessionId } })))
      .sort((one, other) => one.turn - other.turn)
      .slice(0, LIMITS.prompts)
      .map(({ prompt }) => prompt);
  }

  /** One call at a time, so that an older list cannot overtake a newer. */
  private async tell(): Promise<void> {
    const { link, log } = this.parts;
    this.isUntold = true;
    if (this.isTelling) return;
    this.isTelling = true;
    while (this.isUntold && link.connection) {
      this.isUntold = false;
      try {
        await link.call("show_prompts", { prompts: this.list() });
      } catch (error) {
        log(`The server was not told which prompts wait: ${messageOf(error)}`);
      }
    }
    this.isTelling = false;
  }
}
