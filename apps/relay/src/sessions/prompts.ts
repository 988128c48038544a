/**
 * The prompts that the keeper holds, and those that a CLI tells the relay of. They reach the server by a call, so their
 * text is never in the outbox on disk.
 */
import { join } from "node:path";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { digestPrompt } from "@handback/protocol/sessions/prompt-digest";
import { fitsPrompt, type Prompt, type SessionPrompt } from "@handback/protocol/sessions/prompts";
import pLimit from "p-limit";
import type { OpenPrompt } from "../agents/adapter.ts";
import { misfitAnswer, newPrompt, PROGRAM_ADAPTERS } from "../agents/adapters.ts";
import type { KeeperPeer } from "../keeper/client.ts";
import { promptGone } from "../keeper/held-prompts.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import type { Subscriber } from "./events.ts";
import type { SessionRecord, SessionRecords } from "./records.ts";

/** The relay's watch on a CLI that has opened a dialog. */
interface Following {
  ending: AbortController;
  /** Undefined for one that cannot be shown. */
  prompts: Map<OpenPrompt, Prompt | undefined>;
}

export class Prompts implements Subscriber {
  readonly name = "prompts";
  readonly on: Subscriber["on"] = {
    activity_changed: (record) => this.follow(record),
    ended: (record) => {
      this.follow(record);
      this.update(record, []);
    },
  };
  private readonly bySession = new Map<string, Prompt[]>();
  private readonly followed = new Map<string, Following>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly parts: { records: SessionRecords; link: CloudLink; paths: Paths; log: Log }) {}

  /** Finds the prompts that were open when the last relay ended. */
  resume(): void {
    for (const record of this.parts.records.withProcess("live")) this.follow(record);
  }

  /** With those that the keeper holds. It holds none for a CLI that is followed. */
  update({ sessionId }: SessionRecord, prompts: Prompt[]): void {
    if (!this.followed.has(sessionId)) this.show(sessionId, prompts);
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
    const following = this.followed.get(record.sessionId);
    if (!following) return keeper.call("answerPrompt", { id: record.commandId, promptId, answer });
    const [open] = [...following.prompts].find(([, prompt]) => prompt === held) ?? [];
    if (!open) throw promptGone();
    if (!fitsPrompt(held, answer)) throw misfitAnswer();
    await open.answer(answer);
  }

  private show(sessionId: string, prompts: Prompt[]): void {
    if (prompts.length > 0) this.bySession.set(sessionId, prompts);
    else if (!this.bySession.delete(sessionId)) return;
    this.send();
  }

  private unfollow(sessionId: string): void {
    this.followed.get(sessionId)?.ending.abort();
    if (this.followed.delete(sessionId)) this.show(sessionId, []);
  }

  /** A watch lasts from a turn's first dialog to its end, since the screen's status can lag behind the next prompt. */
  private follow({ sessionId, commandId, agent, activity }: SessionRecord): void {
    const { followPrompts } = PROGRAM_ADAPTERS[agent];
    if (activity !== "waiting_permission" && activity !== "waiting_answer") {
      if (activity !== "working") this.unfollow(sessionId);
      return;
    }
    if (!followPrompts || this.followed.has(sessionId)) return;
    const following: Following = { ending: new AbortController(), prompts: new Map() };
    const { signal } = following.ending;
    this.followed.set(sessionId, following);
    const show = (open: OpenPrompt[]): void => {
      if (signal.aborted) return;
      following.prompts = new Map(open.map((one) => [one, following.prompts.get(one) ?? newPrompt(one)]));
      this.show(
        sessionId,
        [...following.prompts.values()].filter((prompt) => prompt !== undefined),
      );
    };
    const onFault = (error: unknown): void => {
      if (!signal.aborted) this.parts.log(`A prompt was left to its terminal: ${messageOf(error)}`);
    };
    void followPrompts({ privateFolder: join(this.parts.paths.runs, commandId), show, onFault, signal })
      .catch(onFault)
      .then(() => signal.aborted || this.unfollow(sessionId));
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
