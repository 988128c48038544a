/** The prompts that the keeper holds. They reach the server by a call, so their text is never in the outbox on disk. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { digestPrompt } from "@handback/protocol/sessions/prompt-digest";
import type { Prompt, SessionPrompt } from "@handback/protocol/sessions/prompts";
import pLimit from "p-limit";
import type { KeeperPeer } from "../keeper/client.ts";
import { promptGone } from "../keeper/held-prompts.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Subscriber } from "./events.ts";
import type { SessionRecord, SessionRecords } from "./records.ts";

export class Prompts implements Subscriber {
  readonly name = "prompts";
  readonly on: Subscriber["on"] = { ended: (record) => this.update(record, []) };
  private readonly bySession = new Map<string, Prompt[]>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly parts: { records: SessionRecords; link: CloudLink; log: Log }) {}

  update({ sessionId }: SessionRecord, prompts: Prompt[]): void {
    if (prompts.length > 0) this.bySession.set(sessionId, prompts);
    else if (!this.bySession.delete(sessionId)) return;
    this.send();
  }

  /** The server forgets them whenever the link drops. */
  resend(): void {
    if (this.bySession.size > 0) this.send();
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

  /** One call at a time, so that an older list cannot overtake a newer. A call that waits will send the latest. */
  private send(): void {
    const { link, log } = this.parts;
    if (this.inTurn.pendingCount > 0) return;
    this.inTurn(() => link.connection && link.call("show_prompts", { prompts: this.list() })).catch((error: unknown) =>
      log(`The server was not told which prompts wait: ${messageOf(error)}`),
    );
  }
}
