/** Launched agents' questions. They wait here, on disk, and only a signed `answer` command answers one. */

import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { formatFiles } from "@handback/protocol/attachments/wording";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import {
  ASK_WAIT_MILLISECONDS,
  type Ask,
  chooseAsk,
  concludeAsk,
  formatAnswer,
  isLasting,
  isOpen,
  isUnread,
  isWaiting,
  questionExpiry,
} from "@handback/protocol/sessions/questions";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { type FetchParts, fetchAttachments } from "../images/fetch-attachments.ts";
import type { Clock } from "../link/cloud-clock.ts";
import type { OutboxSender } from "../link/outbox-sender.ts";
import { type DistrustParts, refusalOf } from "../policy/untrusted-server.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFolder } from "../store/stored-file.ts";
import type { SessionEvents, Subscriber } from "./events.ts";
import { callerOf, runOf, type SessionRecord, type SessionRecords } from "./records.ts";

interface Parts extends DistrustParts, FetchParts {
  paths: Paths;
  records: Pick<SessionRecords, "get">;
  events: Pick<SessionEvents, "publish">;
  clock: Clock;
  outboxSender: Pick<OutboxSender, "report" | "deliver">;
}

const storedAsk = z.object({
  id: z.uuid(),
  text: z.string(),
  expiresAt: z.int(),
  answer: z.string().nullable(),
  delivered: z.boolean(),
  /** The command that brought the answer. */
  answerId: z.uuid().optional(),
});
type StoredAsk = z.output<typeof storedAsk>;

export class Questions implements Subscriber {
  readonly name = "questions";
  readonly followUp: Subscriber["followUp"] = {
    handed_back: (record) => this.change(record, (ask) => isOpen(ask, this.parts.clock.now()), { expiresAt: 0 }),
    ended: ({ commandId }) => {
      this.folder.file(commandId).remove();
      this.changes.emit(commandId);
    },
  };
  /** A file for each run. */
  private readonly folder: StoredFolder<StoredAsk[]>;
  private readonly handOvers = new WeakMap<SessionRecord, LimitFunction>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly parts: Parts,
    private readonly waitMilliseconds: number = ASK_WAIT_MILLISECONDS,
  ) {
    this.folder = new StoredFolder(parts.paths.questions, { version: 1, schema: z.array(storedAsk) });
  }

  /** `gone` says that the caller has stopped waiting. Returns what the agent is told. */
  async ask(record: SessionRecord, input: ToolInput<"ask_user">, gone: AbortSignal): Promise<string> {
    const { clock } = this.parts;
    if (record.state !== "running") {
      throw new Refusal("conflict", `Your session is ${record.state}, not running.`, {
        hint: "Call start_task first.",
      });
    }
    const over = new AbortController();
    const stop = (): void => over.abort();
    const deadline = setTimeout(stop, this.waitMilliseconds);
    gone.addEventListener("abort", stop);
    try {
      const id = await this.pose(record, input);
      while (!over.signal.aborted && !gone.aborted && isWaiting(this.read(record), id, clock.now())) {
        await once(this.changes, record.commandId, { signal: over.signal }).catch(() => undefined);
      }
      return await this.inTurn(record, () => {
        const { text, delivered } = concludeAsk(this.read(record), id, clock.now());
        if (!gone.aborted) this.change(record, (ask) => delivered.includes(ask.id), { delivered: true });
        return text;
      });
    } finally {
      clearTimeout(deadline);
      gone.removeEventListener("abort", stop);
    }
  }

  /** Opens a question from a progress update, which the agent does not wait for. */
  post(record: SessionRecord, text: string): void {
    const { clock, outboxSender } = this.parts;
    const same = this.read(record).find((ask) => ask.text === text && isOpen(ask, clock.now()));
    const { id } = same ?? this.add(record, text, true);
    outboxSender.report({ type: "question", caller: callerOf(record), id, text, lasts: true });
  }

  hasOpen(record: SessionRecord): boolean {
    return this.read(record).some((ask) => isOpen(ask, this.parts.clock.now()));
  }

  /** Whether its agent waits for an answer. One that asked in a progress update works on meanwhile. */
  isAwaited(record: SessionRecord): boolean {
    const isHeldUp = (ask: Ask): boolean => !isLasting(ask) || record.activity === "idle";
    return this.read(record).some((ask) => isOpen(ask, this.parts.clock.now()) && isHeldUp(ask));
  }

  hasUnread(record: SessionRecord): boolean {
    return this.read(record).some(isUnread);
  }

  /** Offers each answer that the agent has not had, oldest first, until `deliver` says that one did not arrive. */
  handOver(record: SessionRecord, deliver: (ask: Ask) => boolean | Promise<boolean>): Promise<void> {
    return this.inTurn(record, async () => {
      for (const ask of this.read(record).filter(isUnread)) {
        if (!(await deliver(ask))) return;
        this.change(record, ({ id }) => id === ask.id, { delivered: true });
      }
    });
  }

  /** The answers that the agent has not had, for the result of its call. */
  async takeAnswers(record: SessionRecord): Promise<string[]> {
    const answers: string[] = [];
    await this.handOver(record, (ask) => {
      answers.push(formatAnswer(ask));
      return true;
    });
    return answers;
  }

  async answer(answerId: string, action: ActionOf<"answer">, by: string): Promise<void> {
    const { events, outboxSender } = this.parts;
    const { questionId, text, attachments } = action;
    const files = await fetchAttachments(this.parts, this.findAsker(answerId, action), attachments);
    // The question may have been closed while the files were fetched.
    const record = this.findAsker(answerId, action);
    this.change(record, ({ id }) => id === questionId, { answer: paragraphs(text, formatFiles(files)), answerId });
    outboxSender.report({ type: "answered", ...runOf(record), questionId, text, attachments, by });
    events.publish(record, {}, { type: "answered" });
  }

  /** The session whose question this answers. It refuses unless that question is open, and is the one that was shown. */
  private findAsker(answerId: string, { sessionId, questionId, question }: ActionOf<"answer">): SessionRecord {
    const { records, clock } = this.parts;
    const record = records.get(sessionId);
    const ask = record && this.read(record).find(({ id }) => id === questionId);
    if (!ask || (ask.answerId !== answerId && !isOpen(ask, clock.now()))) {
      throw new Refusal("conflict", "That question has been answered or closed.");
    }
    if (ask.text !== question) {
      throw new Refusal(
        "refused",
        "The question that you were shown is not what the agent asked, so it got no answer.",
      );
    }
    return record;
  }

  private async pose(record: SessionRecord, input: ToolInput<"ask_user">): Promise<string> {
    const now = this.parts.clock.now();
    const chosen = chooseAsk(this.read(record), input, now);
    const ask = typeof chosen === "string" ? this.add(record, chosen, false) : chosen;
    const { id, text } = ask;
    // An agent that asks again may have been cut off before the server was told. It takes a repeat as the same.
    if (input.ask || !isOpen(ask, now)) return id;
    const answer = await this.parts.outboxSender.deliver({ type: "question", caller: callerOf(record), id, text });
    if (answer?.ok !== false) {
      this.parts.events.publish(record, {}, { type: "asked" });
      return id;
    }
    this.change(record, (refused) => refused.id === id, { expiresAt: 0 });
    throw refusalOf(this.parts, answer);
  }

  private add(record: SessionRecord, text: string, lasts: boolean): Ask {
    const expiresAt = questionExpiry(this.parts.clock.now(), lasts);
    const ask = { id: randomUUID(), text, expiresAt, answer: null, delivered: false };
    this.folder.file(record.commandId).write([...this.read(record), ask]);
    return ask;
  }

  /** An answer that is being posted must not also go out in a call's result. */
  private inTurn<Result>(record: SessionRecord, work: () => Result | Promise<Result>): Promise<Result> {
    const limit = this.handOvers.get(record) ?? pLimit(1);
    this.handOvers.set(record, limit);
    return limit(work);
  }

  private read({ commandId }: SessionRecord): StoredAsk[] {
    return this.folder.file(commandId).read() ?? [];
  }

  private change(record: SessionRecord, applies: (ask: StoredAsk) => boolean, changes: Partial<StoredAsk>): void {
    const asks = this.read(record);
    if (!asks.some(applies)) return;
    this.folder.file(record.commandId).write(asks.map((ask) => (applies(ask) ? { ...ask, ...changes } : ask)));
    this.changes.emit(record.commandId);
  }
}
