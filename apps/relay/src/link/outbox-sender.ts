/** Carries the outbox over whichever connection is up, in order, and holds calls back behind earlier entries. */
import { EventEmitter, once } from "node:events";
import type { Fact, FactOf } from "@handback/protocol/link/facts";
import { type Answer, ENTRIES_IN_FLIGHT } from "@handback/protocol/link/messages";
import { paragraphs } from "@handback/protocol/wording";
import { messageOf } from "../printable.ts";
import { type Connection, checkSendable } from "./connection.ts";
import type { Entry } from "./outbox.ts";
import { imagesOf, type Outbox } from "./outbox.ts";
import { IMAGES_LEFT_OUT, NoRoom, type Uplink, type Upload, uploadImage, withImagesMissed } from "./upload-image.ts";

/** After this an agent is told that its call is queued, so that a slow server never holds up its work. */
const PATIENCE_MILLISECONDS = 10_000;
/** Time for someone to make room on a full disk. */
const RETRY_MILLISECONDS = 15_000;

export type Reporter = Pick<OutboxSender, "report">;
type Transport = Pick<Connection, "send"> & Uplink;

export class OutboxSender {
  /** Whether facts about a session must not go to the present server. */
  withholds: (sessionId: string) => boolean = () => false;
  private connection: Transport | undefined;
  /** Entries whose images this connection is sending, or has sent. */
  private uploads = new WeakMap<Entry, "sending" | "sent">();
  private readonly inFlight = new Set<Entry>();
  private readonly waiters = new Map<Entry, (answer: Answer | null) => void>();
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly outbox: Outbox,
    private readonly now: () => number,
    private readonly patienceMilliseconds: number = PATIENCE_MILLISECONDS,
  ) {}

  /** On disk when this returns. */
  report(fact: Fact): void {
    const about = "caller" in fact ? fact.caller : fact;
    if ("sessionId" in about && this.withholds(about.sessionId)) return;
    this.outbox.append(fact, this.now());
    this.sendMore();
  }

  /** Reports, and waits for what the server says. Null if it is unreachable or slow: the fact then arrives later. */
  deliver(fact: Fact): Promise<Answer | null> {
    checkSendable(fact);
    return this.awaitAnswer(this.outbox.append(fact, this.now()));
  }

  /** Like `deliver`. With no answer the call is marked late, and the caller answers the agent. */
  async reportTool(
    call: Omit<FactOf<"tool">, "type" | "late" | "images">,
    images: Upload[] = [],
  ): Promise<Answer | null> {
    const fact: FactOf<"tool"> = { type: "tool", ...call, late: !this.connection };
    if (images.length > 0) fact.images = images.map(({ id }) => id);
    checkSendable(fact);
    for (const image of images) this.outbox.storeImage(image);
    const entry = this.outbox.append(fact, this.now());
    const answer = await this.awaitAnswer(entry);
    if (answer?.ok && typeof answer.value === "string" && images.length > 0 && !fact.images) {
      return { ok: true, value: paragraphs(answer.value, IMAGES_LEFT_OUT) };
    }
    if (!answer && !fact.late && this.outbox.entries.includes(entry)) {
      // Not stored, since a relay that starts takes every waiting call for late.
      fact.late = true;
    }
    return answer;
  }

  /** Keeps for the user a call that no server is to be sent. */
  keepToolAside(call: Omit<FactOf<"tool">, "type" | "late" | "images">, images: Upload[]): void {
    const fact: FactOf<"tool"> = { type: "tool", ...call, late: true, images: images.map(({ id }) => id) };
    for (const image of images) this.outbox.storeImage(image);
    this.outbox.keepAside(this.outbox.number(fact, this.now()), "Its session's pairing had ended.");
    for (const { id } of images) this.outbox.removeImage(id);
  }

  /** For when the pairing has ended: agents' calls are kept for the user, and no other account is sent any of it. */
  abandonAll(): void {
    this.disconnect();
    for (const entry of [...this.outbox.entries]) {
      if (entry.fact.type === "tool") this.outbox.keepAside(entry, "Its pairing ended before it could be sent.");
      this.outbox.remove(entry);
    }
  }

  /** A session's calls that the server has yet to take, oldest first. */
  waitingCalls(sessionId: string): FactOf<"tool">[] {
    const calls = this.outbox.entries.map(({ fact }) => fact).filter((fact) => fact.type === "tool");
    return calls.filter(({ caller }) => caller.sessionId === sessionId);
  }

  /** Waits until every entry so far has been sent, or the link is down. */
  async caughtUp(): Promise<void> {
    const last = this.outbox.entries.at(-1);
    while (this.connection && last && this.outbox.entries.includes(last) && !this.inFlight.has(last)) {
      await once(this.events, "change");
    }
  }

  connect(connection: Transport): void {
    this.connection = connection;
    this.sendMore();
  }

  disconnect(): void {
    this.connection = undefined;
    this.inFlight.clear();
    this.uploads = new WeakMap();
    for (const entry of this.waiters.keys()) this.release(entry, null);
    this.events.emit("change");
  }

  applied(sequence: number, answer: Answer): void {
    const entry = [...this.inFlight].find((sent) => sent.sequence === sequence);
    if (!entry) return;
    try {
      // Nobody wrote a standing, so nobody misses one that is refused, as for a workspace that its owner has left.
      const isWanted = entry.fact.type !== "standing";
      if (!answer.ok && isWanted && !this.waiters.has(entry)) this.outbox.keepAside(entry, answer.message);
      this.outbox.remove(entry);
      this.inFlight.delete(entry);
    } catch (error) {
      // A full disk must not drop the link. Should another connection repeat the entry, the server takes it once.
      this.outbox.log(messageOf(error));
      setTimeout(() => this.applied(sequence, answer), RETRY_MILLISECONDS).unref();
    }
    this.release(entry, answer);
    this.sendMore();
  }

  private async awaitAnswer(entry: Entry): Promise<Answer | null> {
    if (!this.connection) return null;
    const deadline = setTimeout(() => this.release(entry, null), this.patienceMilliseconds);
    return new Promise<Answer | null>((resolve) => {
      this.waiters.set(entry, resolve);
      this.sendMore();
    }).finally(() => clearTimeout(deadline));
  }

  private async upload(connection: Transport, entry: Entry, fact: FactOf<"tool">): Promise<void> {
    const { uploads } = this;
    uploads.set(entry, "sending");
    try {
      for (const id of imagesOf(entry)) {
        await uploadImage(connection, fact.caller.workspaceId, { id, content: this.outbox.readImage(id) });
      }
    } catch (error) {
      if (this.connection !== connection || connection.ended.aborted) return;
      this.giveUpImages(entry, fact, error);
    }
    uploads.set(entry, "sent");
    this.sendMore();
  }

  /** An agent that still waits is refused. A hand-back that is queued, or meets a quota, goes without its images. */
  private giveUpImages(entry: Entry, fact: FactOf<"tool">, error: unknown): void {
    const message = messageOf(error);
    const goesOn = fact.tool === "finish_task" && (error instanceof NoRoom || !this.waiters.has(entry));
    if (!goesOn) {
      if (!this.waiters.has(entry)) this.outbox.keepAside(entry, message);
      this.outbox.remove(entry);
      this.release(entry, { ok: false, code: "refused", message });
      return;
    }
    this.outbox.keepAside(entry, `Its text went on without its images, which lie beside this file. ${message}`);
    const ids = imagesOf(entry);
    const details = withImagesMissed(fact.arguments.details);
    Object.assign(fact, { images: undefined, arguments: { ...fact.arguments, details, images: undefined } });
    this.outbox.save(entry);
    for (const id of ids) this.outbox.removeImage(id);
  }

  private release(entry: Entry, answer: Answer | null): void {
    this.waiters.get(entry)?.(answer);
    this.waiters.delete(entry);
  }

  private sendMore(): void {
    if (!this.connection) return;
    for (const entry of this.outbox.entries.slice(0, ENTRIES_IN_FLIGHT)) {
      if (this.inFlight.has(entry)) continue;
      if (entry.fact.type === "tool" && entry.fact.images && this.uploads.get(entry) !== "sent") {
        if (!this.uploads.has(entry)) {
          // The entry stays, and the next connection tries again.
          this.upload(this.connection, entry, entry.fact).catch((error: unknown) => this.outbox.log(messageOf(error)));
        }
        break;
      }
      this.inFlight.add(entry);
      this.connection.send({ type: "entry", ...entry });
    }
    this.events.emit("change");
  }
}
