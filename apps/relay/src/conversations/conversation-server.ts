/** Answers one viewer's requests about one session's conversation: payloads in, payloads out. */
import type { ConversationPayload, ConversationRequest } from "@handback/protocol/conversation/channel";
import { parseJsonInput } from "@handback/protocol/input";
import type { WaitingMessage } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { cutEvent, WHOLE_CHARACTERS } from "./cut-event.ts";
import { type RunFiles, RunFinder } from "./find-runs.ts";
import { RunReader } from "./run-reader.ts";

/** The CLIs' rows trail their screens by about as much. A look at a file that has not grown is one `stat`. */
export const FOLLOW_MILLISECONDS = 250;
/** More than a page asks for at once. */
const WAITING_REQUESTS = 500;
/** A few lines of a phone's screen. */
const LAST_WORDS_CHARACTERS = 600;

const request: z.ZodType<ConversationRequest> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("open"), run: z.int().optional() }),
  z.object({ type: z.literal("earlier") }),
  z.object({ type: z.literal("follow") }),
  z.object({ type: z.literal("whole"), id: z.string() }),
  z.object({ type: z.literal("last_words") }),
]);

interface Session {
  /** Each run has a record of its own. */
  record(): SessionRecord | undefined;
  messages(): WaitingMessage[];
}

interface View {
  /** Undefined for whichever is the latest. */
  run: number | undefined;
  outline: string;
  reader: RunReader;
}

/** Changes when a run begins, or gains a file. */
function outlineOf(runs: RunFiles[]): string {
  return JSON.stringify(runs.map(({ run, files }) => [run, files.map(({ key }) => key)]));
}

export class ConversationServer {
  private readonly finder = new RunFinder();
  private readonly inTurn = pLimit(1);
  private view: View | undefined;
  private isFollowing = false;
  private nextLook: NodeJS.Timeout | undefined;
  private lastProblem: string | undefined;
  private sentMessages: string | undefined;

  constructor(
    private readonly session: Session,
    private readonly send: (payload: ConversationPayload) => void,
    private readonly closed: AbortSignal,
  ) {}

  receive(payload: Uint8Array): void {
    if (this.inTurn.pendingCount >= WAITING_REQUESTS) return;
    void this.run(() => {
      this.lastProblem = undefined;
      return this.answer(parseJsonInput(request, new TextDecoder().decode(payload)));
    });
  }

  /** For when the mailbox has changed. */
  showMessages(): void {
    void this.run(() => this.sendMessages());
  }

  private run(work: () => Promise<void> | void): Promise<void> {
    return this.inTurn(async () => {
      try {
        if (!this.closed.aborted) await work();
      } catch (error) {
        const text = messageOf(error);
        if (text !== this.lastProblem) this.send({ type: "problem", text });
        this.lastProblem = text;
      }
    });
  }

  private async answer(asked: ConversationRequest): Promise<void> {
    switch (asked.type) {
      case "open":
        await this.open(asked.run);
        this.sentMessages = undefined;
        return this.sendMessages();
      case "earlier":
        return this.send({ type: "earlier", ...(await this.requireView().reader.earlier()) });
      case "follow":
        this.isFollowing = true;
        return this.follow();
      case "whole":
        return this.sendWhole(asked.id);
      case "last_words":
        return this.send({ type: "last_words", text: await this.lastWords() });
    }
  }

  private requireRecord(): SessionRecord {
    const record = this.session.record();
    if (!record) throw new Refusal("not_found", "This computer no longer has that session.");
    return record;
  }

  private requireView(): View {
    if (!this.view) throw new Refusal("conflict", "The conversation has not been opened.");
    return this.view;
  }

  private findRuns(): RunFiles[] {
    return this.finder.find(this.requireRecord());
  }

  private async open(run: number | undefined): Promise<void> {
    const found = this.findRuns();
    const shown = found.findLast((each) => run === undefined || each.run === run);
    if (!shown && run !== undefined) throw new Refusal("not_found", "This computer has no conversation of that run.");
    const reader = await RunReader.atEnd(shown?.files);
    const page = await reader.earlier();
    this.view = { run, outline: outlineOf(found), reader };
    this.isFollowing = false;
    const runs = found.map(({ files, ...about }) => about);
    this.send({ type: "opened", runs, run: shown?.run ?? this.requireRecord().run, ...page });
  }

  /** Looks until there is something to send. The viewer then asks again. */
  private async follow(): Promise<void> {
    clearTimeout(this.nextLook);
    if (!this.isFollowing) return;
    const { run, outline, reader } = this.requireView();
    this.nextLook = setTimeout(() => void this.run(() => this.follow()), FOLLOW_MILLISECONDS).unref();
    const events = outline === outlineOf(this.findRuns()) ? await reader.newer() : undefined;
    if (!events) return this.open(run);
    if (events.length === 0) return;
    this.isFollowing = false;
    this.send({ type: "newer", events });
  }

  private async sendWhole(id: string): Promise<void> {
    for (const file of this.findRuns().flatMap(({ files }) => files)) {
      const event = await file.find(id);
      if (event) return this.send({ type: "whole", event: cutEvent(event, WHOLE_CHARACTERS) });
    }
    throw new Refusal("not_found", "That step is no longer in the conversation.");
  }

  /** Words from before the last page, or from before the user last spoke, are not why the agent has stopped. */
  private async lastWords(): Promise<string | null> {
    const { events } = await (await RunReader.atEnd(this.findRuns().at(-1)?.files)).earlier();
    const last = events.findLast(({ type }) => ["agent", "error", "user", "notice", "cleared"].includes(type));
    if (last?.type !== "agent" && last?.type !== "error") return null;
    const isLong = last.text.length > LAST_WORDS_CHARACTERS;
    return isLong
      ? `…${last.text.slice(-LAST_WORDS_CHARACTERS).replace(/^(\S{0,30}\s+|\p{Surrogate})/u, "")}`
      : last.text;
  }

  private sendMessages(): void {
    if (!this.view) return;
    const messages = this.session.messages();
    const json = JSON.stringify(messages);
    if (json !== this.sentMessages) this.send({ type: "messages", messages });
    this.sentMessages = json;
  }
}
