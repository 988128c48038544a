/** Carries the outbox over whichever connection is up, in order, and holds calls back behind earlier entries. */
import { EventEmitter, once } from "node:events";
import type { Fact, FactOf } from "@handback/protocol/link/facts";
import { type Answer, ENTRIES_IN_FLIGHT } from "@handback/protocol/link/messages";
import type { RefusalCode } from "@handback/protocol/refusal";
import type { NamedImage } from "@handback/protocol/reports/images";
import { messageOf } from "../printable.ts";
import type { Upload } from "../store/image-files.ts";
import { type Connection, checkSendable } from "./connection.ts";
import type { Entry, Outbox } from "./outbox.ts";

/** After this an agent is told that its call is queued, so that a slow server never holds up its work. */
const PATIENCE_MILLISECONDS = 10_000;
/** Time for someone to make room on a full disk. */
const RETRY_MILLISECONDS = 15_000;

export type Reporter = Pick<OutboxSender, "report">;
type Transport = Pick<Connection, "send">;
type ToolCall = Omit<FactOf<"tool">, "type" | "late">;

/** What an agent wrote is always worth keeping. The relay's own notes are not, once their session is gone from the server. */
function isMissed({ type }: Fact, code: RefusalCode): boolean {
  if (type === "standing" || type === "conflicts") return false;
  return code !== "not_found" || ["tool", "question", "opinion"].includes(type);
}

export class OutboxSender {
  /** Whether facts about a session must not go to the present server. */
  withholds: (sessionId: string) => boolean = () => false;
  /** Takes over the images of a call that the server has accepted. */
  sendImages: (workspaceId: string, images: NamedImage[]) => void = () => undefined;
  private connection: Transport | undefined;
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
  async reportTool(call: ToolCall): Promise<Answer | null> {
    const fact: FactOf<"tool"> = { type: "tool", ...call, late: !this.connection };
    checkSendable(fact);
    const entry = this.outbox.append(fact, this.now());
    const answer = await this.awaitAnswer(entry);
    if (!answer && !fact.late && this.outbox.entries.includes(entry)) {
      // Not stored, since a relay that starts takes every waiting call for late.
      fact.late = true;
    }
    return answer;
  }

  /** Keeps for the user a call that no server is to be sent. */
  keepToolAside(call: ToolCall): void {
    const fact: FactOf<"tool"> = { type: "tool", ...call, late: true };
    this.outbox.keepAside(this.outbox.number(fact, this.now()), "Its session's pairing had ended.");
  }

  /** Keeps for the user an image that the server will never have. */
  keepImageAside(upload: Upload, file: string, reason: string): void {
    const entry = this.outbox.number({ type: "image_refused", ...upload, reason: "lost" }, this.now());
    this.outbox.keepAside(entry, reason, [file]);
  }

  /** For the end of a tool call: removes the copies of its images, unless it waits in the outbox. */
  discardImages(images: NamedImage[]): void {
    this.outbox.discardImages(images.map(({ id }) => id));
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
    for (const entry of this.waiters.keys()) this.release(entry, null);
    this.events.emit("change");
  }

  applied(sequence: number, answer: Answer): void {
    const entry = [...this.inFlight].find((sent) => sent.sequence === sequence);
    if (!entry) return;
    const { fact } = entry;
    try {
      if (!answer.ok && isMissed(fact, answer.code) && !this.waiters.has(entry))
        this.outbox.keepAside(entry, answer.message);
      if (answer.ok && fact.type === "tool" && fact.images) this.sendImages(fact.caller.workspaceId, fact.images);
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

  private release(entry: Entry, answer: Answer | null): void {
    this.waiters.get(entry)?.(answer);
    this.waiters.delete(entry);
  }

  private sendMore(): void {
    if (!this.connection) return;
    for (const entry of this.outbox.entries.slice(0, ENTRIES_IN_FLIGHT)) {
      if (this.inFlight.has(entry)) continue;
      this.inFlight.add(entry);
      this.connection.send({ type: "entry", ...entry });
    }
    this.events.emit("change");
  }
}
