/** Keeps every message for a session on disk, and delivers each once, in order, at the first safe moment. */
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import type { MessageFile, MessageSender, MessageWait, WaitingMessage } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import pLimit, { type LimitFunction } from "p-limit";
import type { Obstacle } from "../keeper/contract.ts";
import { checkMessage, notSent, OBSTACLE_WORDS } from "../keeper/message.ts";
import type { Identity } from "../policy/ledger.ts";
import type { Proofs } from "../policy/proofs.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { saveFile } from "../store/session-files.ts";
import { isDue, isUnsettled, MessageList, messageFolder, type StoredMessage } from "./message-list.ts";
import { type OfferParts, offer, turnObstacle, wordsOf } from "./offer.ts";

interface Parts extends OfferParts {
  records: Pick<SessionRecords, "get" | "removalOf">;
  proofs: Pick<Proofs, "decideAgain">;
  /** Gives a function that says whether the CLI's record has those words from its user since that time. */
  watchForMessage(record: SessionRecord, words: string, since: number): () => Promise<boolean>;
  log: Log;
}

export interface NewMessage extends Pick<StoredMessage, "id" | "text" | "provedBy" | "isAfterTurn" | "isAwaited"> {
  from: MessageSender;
  files?: MessageFile[];
}

/** A change of status wakes the mailbox, but nothing tells when a dialog closes or an input box is cleared. */
const PAUSE_MILLISECONDS = 1000;

const ENDED = "The session ended before the agent was seen to read it.";
const DISTRUSTED = "The computer's settings or keys changed while it waited.";

interface Box {
  sessionId: string;
  messages: MessageList;
  /** A message cannot be withdrawn in the middle of a try at delivering it. */
  inTurn: LimitFunction;
  /** What the first message that is due met at its last try. */
  obstacle?: { id: string; kind: Extract<Obstacle, MessageWait> };
  isRunning?: boolean;
  waking?: AbortController;
  lastFault?: string;
}

function noSuchMessage(): Refusal {
  return new Refusal("not_found", "This computer has no such message.");
}

export class Mailbox extends EventEmitter<{ changed: [sessionId: string] }> {
  private readonly boxes = new Map<string, Box>();
  private readonly watches = new WeakMap<StoredMessage, () => Promise<boolean>>();

  constructor(private readonly parts: Parts) {
    super();
    this.setMaxListeners(0);
  }

  /** Takes up what an earlier relay left waiting. */
  resume(): void {
    const { paths, records, log } = this.parts;
    const folder = messageFolder(paths);
    for (const sessionId of folder.names()) {
      try {
        if (records.get(sessionId)) this.wake(this.boxOf(sessionId));
        else folder.file(sessionId).remove();
      } catch (error) {
        log(messageOf(error));
      }
    }
  }

  /** For when the session's process or activity has changed. */
  review({ sessionId }: SessionRecord): void {
    const box = this.boxes.get(sessionId);
    if (!box) return;
    this.wake(box);
    if (box.messages.all.some((message) => isUnsettled(message) || message.state === "undelivered")) {
      this.emit("changed", sessionId);
    }
  }

  /** When this returns, the message is on disk. Posting the same id again does nothing. */
  post(record: SessionRecord, { files = [], ...given }: NewMessage): void {
    const { sessionId, commandId } = record;
    const box = this.boxOf(sessionId);
    const earlier = box.messages.find(given.id);
    if (earlier && earlier.state !== "lapsed") return;
    this.checkRoom(box, record);
    if (record.agent === "shell" && files.length > 0) throw new Refusal("refused", "A shell takes no files.");
    if (given.text.trim() || files.length === 0) checkMessage(given.text);
    const saved = files.map(({ name, bytes }) => ({
      name,
      ...saveFile(this.parts.paths, sessionId, name, bytes, given.id),
    }));
    const content = { ...given, files: saved };
    wordsOf(content);
    const delivery = { deliveryId: given.id, isForKeys: earlier?.isForKeys, commandId };
    this.add(box, { ...content, ...delivery, sentAt: Date.now(), state: "queued" });
  }

  /**
   * Posts a message for a sender who must know what became of it. Null once the CLI has it. Otherwise it has been taken
   * back, because the time was up or the CLI asks about trust, and this says why. `signal` takes it back too, and throws.
   */
  async deliver(
    record: SessionRecord,
    given: NewMessage,
    patienceMilliseconds: number,
    signal?: AbortSignal,
  ): Promise<string | null> {
    signal?.throwIfAborted();
    if (record.process === "ended") return OBSTACLE_WORDS.ended;
    this.post(record, { ...given, isAwaited: true });
    const box = this.boxOf(record.sessionId);
    const message = box.messages.find(given.id);
    await this.awaitDelivery(record, given.id, patienceMilliseconds, (waitsFor) => waitsFor === "trust", signal);
    return box.inTurn(() => {
      if (!message || message.state === "withdrawn") return "The user withdrew it.";
      if (message.state === "lapsed") return OBSTACLE_WORDS.not_ready;
      if (message.state !== "queued") return message.state === "undelivered" ? (message.problem ?? ENDED) : null;
      const obstacle = record.process === "ended" ? "ended" : (box.obstacle?.kind ?? "not_ready");
      this.change(box, message, { state: "lapsed" });
      signal?.throwIfAborted();
      return OBSTACLE_WORDS[obstacle];
    });
  }

  /** Gives the message once it has left the queue, or the time is up, or it waits for something that `isLasting`. */
  async awaitDelivery(
    record: SessionRecord,
    id: string,
    milliseconds: number,
    isLasting: (waitsFor: MessageWait | undefined) => boolean,
    given?: AbortSignal,
  ): Promise<WaitingMessage | undefined> {
    const find = (): WaitingMessage | undefined => this.list(record.sessionId).find((message) => message.id === id);
    const over = new AbortController();
    const deadline = setTimeout(() => over.abort(), milliseconds).unref();
    const signal = given ? AbortSignal.any([over.signal, given]) : over.signal;
    const isQueued = (message?: WaitingMessage): boolean =>
      message?.state === "waiting" && message.canWithdraw && !isLasting(message.waitsFor);
    while (!signal.aborted && isQueued(find())) await once(this, "changed", { signal }).catch(() => undefined);
    clearTimeout(deadline);
    return find();
  }

  /** Oldest first, with the latest of those that were read. */
  list(sessionId: string): WaitingMessage[] {
    const record = this.parts.records.get(sessionId);
    if (!record) return [];
    const box = this.boxOf(sessionId);
    return box.messages.all
      .filter(({ state }) => state !== "withdrawn" && state !== "lapsed")
      .map((message) => this.show(box, record, message));
  }

  async withdraw(sessionId: string, id: string): Promise<void> {
    if (!this.parts.records.get(sessionId)) throw noSuchMessage();
    const box = this.boxOf(sessionId);
    await box.inTurn(() => {
      const message = box.messages.find(id);
      if (!message) throw noSuchMessage();
      if (isUnsettled(message) ? message.state !== "queued" : message.state === "read") {
        throw new Refusal("conflict", "The agent already has that message.");
      }
      // A withdrawal that is not on disk would be undone by a restart, so a failed write is the caller's to hear.
      try {
        box.messages.change(message, { state: "withdrawn" });
        for (const { path } of message.files) rmSync(path, { force: true });
      } finally {
        this.emit("changed", sessionId);
        this.wake(box);
      }
    });
  }

  /** Interrupts the turn that a message waits for, or sends an undelivered message again. */
  async sendNow(record: SessionRecord, id: string, provedBy: Identity): Promise<void> {
    const box = this.boxOf(record.sessionId);
    await box.inTurn(async () => {
      // The agent may have read it since the last look, and the turn that answers it must not be interrupted.
      await this.step(box);
      const message = box.messages.find(id);
      if (!message || message.state === "withdrawn" || message.state === "lapsed") throw noSuchMessage();
      if (message.state === "undelivered") {
        this.checkRoom(box, record);
        const anew = { deliveryId: randomUUID(), isForKeys: undefined, isAwaited: undefined, problem: undefined };
        this.add(box, {
          ...message,
          ...anew,
          commandId: record.commandId,
          provedBy,
          sentAt: Date.now(),
          state: "queued",
        });
      } else if (isUnsettled(message)) {
        const { keeper } = await this.parts.processes.reachKeeper();
        const obstacle = await keeper.call("endTurn", { id: record.commandId });
        if (obstacle) throw notSent(obstacle);
      }
    });
  }

  private boxOf(sessionId: string): Box {
    const known = this.boxes.get(sessionId);
    if (known) return known;
    const { paths, records, log } = this.parts;
    const box = { sessionId, messages: new MessageList(messageFolder(paths).file(sessionId)), inTurn: pLimit(1) };
    this.boxes.set(sessionId, box);
    records.removalOf(sessionId).addEventListener("abort", () => {
      this.boxes.delete(sessionId);
      try {
        box.messages.remove();
      } catch (error) {
        log(messageOf(error));
      }
      this.emit("changed", sessionId);
    });
    return box;
  }

  private checkRoom(box: Box, record: SessionRecord): void {
    if (record.process === "ended" || this.parts.records.get(record.sessionId) !== record) throw notSent("ended");
    if (box.messages.all.filter(isUnsettled).length < LIMITS.waitingMessages) return;
    throw new Refusal("throttled", `${LIMITS.waitingMessages} messages already wait for that session.`);
  }

  private add(box: Box, message: StoredMessage): void {
    box.messages.add(message);
    this.emit("changed", box.sessionId);
    this.wake(box);
  }

  /** On a full disk the change still holds in memory. After a restart the keeper or the route knows what it has taken. */
  private change(box: Box, message: StoredMessage, changes: Partial<StoredMessage>): void {
    try {
      box.messages.change(message, changes);
    } catch (error) {
      this.logFault(box, error);
    }
    this.emit("changed", box.sessionId);
  }

  private show(box: Box, record: SessionRecord, message: StoredMessage): WaitingMessage {
    const { id, text, files, from, sentAt, state, problem } = message;
    const shown = { id, text: text.slice(0, LIMITS.summary), fileNames: files.map(({ name }) => name), from, sentAt };
    if (state === "read") return { ...shown, state, canWithdraw: false, canSendNow: false };
    if (state === "undelivered") {
      return { ...shown, state, problem, canWithdraw: true, canSendNow: record.process === "live" };
    }
    const own = box.obstacle?.id === id ? box.obstacle.kind : "not_ready";
    const waitsFor =
      state === "taken" || state === "held" ? "step" : box.messages.all.find(isDue) === message ? own : "earlier";
    const canSendNow = record.activity === "working" && record.agent !== "shell";
    return { ...shown, state: "waiting", waitsFor, canWithdraw: state === "queued", canSendNow };
  }

  private wake(box: Box): void {
    box.waking?.abort();
    if (!box.isRunning) void this.run(box);
  }

  private async run(box: Box): Promise<void> {
    box.isRunning = true;
    while (box.messages.all.some(isUnsettled)) {
      const waking = new AbortController();
      box.waking = waking;
      await box.inTurn(() => this.step(box)).catch((error: unknown) => this.logFault(box, error));
      if (!box.messages.all.some(isUnsettled)) break;
      await sleep(PAUSE_MILLISECONDS, undefined, { signal: waking.signal, ref: false }).catch(() => undefined);
    }
    box.isRunning = false;
  }

  private async step(box: Box): Promise<void> {
    const { records, proofs } = this.parts;
    const record = records.get(box.sessionId);
    if (!record) return;
    for (const message of box.messages.all.filter(isUnsettled)) {
      const { state, commandId, provedBy } = message;
      if (commandId !== record.commandId || record.process === "ended") {
        const wasRead = state !== "queued" && (await this.isInRecord(record, message));
        this.change(box, message, wasRead ? { state: "read" } : { state: "undelivered", problem: ENDED });
      } else if (state === "taken" && (!turnObstacle(record) || (await this.isInRecord(record, message)))) {
        this.change(box, message, { state: "read" });
      } else if (state === "queued" && provedBy && proofs.decideAgain("steer", provedBy).verdict !== "run") {
        this.change(box, message, { state: "undelivered", problem: DISTRUSTED });
      }
    }
    const due = box.messages.all.filter(isDue);
    // A message that can wait for the end of the turn does not hold up a later one that should not.
    if (due[0]) await this.tryOnce(box, record, due[0], !due.every(({ isAfterTurn }) => isAfterTurn));
  }

  /** A record that cannot be read shows nothing. A message then counts as read when the turn ends. */
  private isInRecord(record: SessionRecord, message: StoredMessage): Promise<boolean> {
    const watch = this.watches.get(message) ?? this.parts.watchForMessage(record, wordsOf(message), message.sentAt);
    this.watches.set(message, watch);
    return watch().catch(() => false);
  }

  private async tryOnce(box: Box, record: SessionRecord, message: StoredMessage, isMidTurn: boolean): Promise<void> {
    const wasInTurn = turnObstacle(record) !== undefined;
    const chooseKeys = (): void => box.messages.change(message, { isForKeys: true });
    const outcome = await offer(this.parts, record, message, isMidTurn, chooseKeys);
    box.lastFault = undefined;
    if (outcome === "ended") return;
    if (outcome === "held" || outcome === "read") {
      box.obstacle = undefined;
      if (message.state !== outcome) this.change(box, message, { state: outcome });
      return outcome === "read" ? this.wake(box) : undefined;
    }
    if (outcome === null || outcome === "unconfirmed") {
      box.obstacle = undefined;
      const taken = { state: wasInTurn && isMidTurn ? "taken" : "read" } as const;
      this.change(box, message, outcome ? { state: "undelivered", problem: OBSTACLE_WORDS[outcome] } : taken);
      return this.wake(box);
    }
    const kind = outcome === "pasted" ? "dialog" : outcome;
    if (outcome === "pasted" && message.state === "queued") this.change(box, message, { state: "pasted" });
    if (box.obstacle?.id === message.id && box.obstacle.kind === kind) return;
    box.obstacle = { id: message.id, kind };
    this.emit("changed", box.sessionId);
  }

  /** A fault that each try meets again is logged once. */
  private logFault(box: Box, error: unknown): void {
    const fault = messageOf(error);
    if (fault !== box.lastFault) this.parts.log(`A message for session ${shortId(box.sessionId)} is held up: ${fault}`);
    box.lastFault = fault;
  }
}

export function followSessions(mailbox: Mailbox): Subscriber {
  const review = (record: SessionRecord): void => mailbox.review(record);
  return { name: "mailbox", on: { launched: review, activity_changed: review, ended: review } };
}
