/** Keeps this computer connected to the server that it is paired with. */
import { EventEmitter, once } from "node:events";
import type { SignedCommand } from "@handback/protocol/commands/order";
import type { CallInput, CallName, CallOutput } from "@handback/protocol/link/calls";
import { isSafeAddress } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import type { Log } from "../store/log.ts";
import type { Pairing } from "../store/pairing.ts";
import type { CloudClock } from "./cloud-clock.ts";
import { Connection, Unanswered, unreachable } from "./connection.ts";
import type { OutboxSender } from "./outbox-sender.ts";

const FIRST_PAUSE_MILLISECONDS = 250;
const LONGEST_PAUSE_MILLISECONDS = 15_000;
/** After a refusal that only a person can mend, such as by an upgrade. */
const LASTING_PAUSE_MILLISECONDS = 5 * 60_000;
/** How long a call that a restarting server left waits for another to take it. */
const RESTART_MILLISECONDS = 10_000;
/** To be replaced twice within this takes a second relay. Once may be this one's own earlier try, arriving late. */
const RIVAL_MILLISECONDS = 60_000;

interface LinkEvents {
  up: [];
  down: [];
  accountDeleted: [];
  /** Comes before the first `up` of a pairing that replaces another. */
  pairingChanged: [];
  command: [command: SignedCommand, pairing: Pairing];
  frame: [channel: string, payload: Uint8Array];
  queueNudge: [];
  channelClosed: [channel: string];
}

export class CloudLink extends EventEmitter<LinkEvents> {
  /** Set while the link is up. */
  connection: Connection | undefined;
  /** What the server calls this computer. */
  name: string | undefined;
  /** Where people reach the server, as it last said. The link itself keeps the address that it was paired at. */
  publicUrl: string | undefined;
  /** Why the link is not up. */
  problem = "It is still connecting.";
  /** Whether the server has said that this computer was removed from its account. */
  isRemoved = false;
  private pairing: Pairing | undefined;
  private attempt: Connection | undefined;
  private retry: NodeJS.Timeout | undefined;
  private pause = FIRST_PAUSE_MILLISECONDS;
  private replacedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly outboxId: string,
    private readonly outboxSender: OutboxSender,
    private readonly clock: CloudClock,
    private readonly log: Log,
  ) {
    super();
    this.setMaxListeners(0);
  }

  /** Connects now, unless it is connected under this pairing already. */
  follow(pairing: Pairing | undefined): void {
    if (this.pairing?.computerId !== pairing?.computerId) this.isRemoved = false;
    this.pairing = pairing;
    if (!this.attempt) this.connect();
    else if (this.attempt.pairing.computerId !== pairing?.computerId) {
      this.connection = undefined;
      this.attempt.close("The pairing has changed.");
    }
  }

  /** Only a handshake brings signed time. After it the server resends the commands that it has no word of. */
  askTime(): void {
    const { connection } = this;
    this.connection = undefined;
    connection?.close("The server's time is being asked for again.");
  }

  /** For someone who is waiting: tries at once instead of after the pause, and waits a while for the link. */
  async reach(patienceMilliseconds: number): Promise<void> {
    if (this.clock.hasSlipped()) this.askTime();
    if (this.connection) return;
    this.pause = FIRST_PAUSE_MILLISECONDS;
    if (!this.attempt) this.connect();
    const end = this.isRemoved ? this.attempt?.closed : undefined;
    const up = once(this, "up", { signal: AbortSignal.timeout(patienceMilliseconds) }).catch(() => undefined);
    await Promise.race(end ? [up, end] : [up]);
  }

  async call<Name extends CallName>(
    name: Name,
    input: CallInput<Name>,
    signal?: AbortSignal,
  ): Promise<CallOutput<Name>> {
    await this.outboxSender.caughtUp();
    const connection = this.requireConnection();
    try {
      return await connection.call(name, input, signal);
    } catch (error) {
      // The relay's own calls are taken up again with their commands. An agent's would fail.
      if (name !== "call_tool" || !(error instanceof Unanswered) || !(await connection.closed).isRestart) throw error;
      await this.reach(RESTART_MILLISECONDS);
      if (this.connection?.pairing.computerId !== connection.pairing.computerId) throw error;
      return this.call(name, input, signal);
    }
  }

  requireConnection(): Connection {
    if (this.connection) return this.connection;
    if (!this.pairing) throw new Refusal("unavailable", "This computer is not paired with a Handback server.");
    throw unreachable(this.pairing.url, { reason: this.problem, isRemoved: this.isRemoved });
  }

  private connect(): void {
    clearTimeout(this.retry);
    const { pairing } = this;
    if (!pairing) return;
    let welcomedAt = Number.POSITIVE_INFINITY;
    const attempt: Connection = new Connection(pairing, this.outboxId, {
      welcome: ({ time, name, url }) => {
        welcomedAt = performance.now();
        if (this.clock.wasOtherThan(pairing.computerId)) this.emit("pairingChanged");
        this.clock.synchronize(pairing.computerId, time);
        this.connection = attempt;
        this.name = name;
        this.publicUrl = isSafeAddress(new URL(url)) ? new URL(url).origin : pairing.url;
        this.log(`Connected to ${pairing.url} as ${name}.`);
        this.outboxSender.connect(attempt);
        this.emit("up");
      },
      message: (message) => {
        if (message.type === "command") this.emit("command", message.command, pairing);
        else if (message.type === "applied") this.outboxSender.applied(message.sequence, message.answer);
        else if (message.type === "queue_nudge") this.emit("queueNudge");
        else this.emit("channelClosed", message.channel);
      },
      frame: (channel, payload) => this.emit("frame", channel, payload),
    });
    this.attempt = attempt;
    void attempt.closed.then(({ reason, isLasting, isRemoved = false, isReplaced, isAccountDeleted }) => {
      if (this.connection || reason !== this.problem) this.log(`Not connected to ${pairing.url}: ${reason}`);
      this.problem = reason;
      this.isRemoved = isRemoved;
      this.attempt = undefined;
      this.connection = undefined;
      this.outboxSender.disconnect();
      this.emit("down");
      if (isAccountDeleted) this.emit("accountDeleted");
      // A link that drops as soon as it is up must back off too.
      const hadLasted = performance.now() - welcomedAt > LONGEST_PAUSE_MILLISECONDS;
      const isRepaired = this.pairing?.computerId !== pairing.computerId;
      if (hadLasted || isRepaired) this.pause = FIRST_PAUSE_MILLISECONDS;
      const mayBeOwnEcho = isReplaced && performance.now() - this.replacedAt > RIVAL_MILLISECONDS;
      if (isReplaced) this.replacedAt = performance.now();
      this.retryLater(isLasting && !isRepaired && !mayBeOwnEcho ? LASTING_PAUSE_MILLISECONDS : this.pause);
    });
  }

  private retryLater(milliseconds: number): void {
    // The jitter keeps a restarted server's computers from all coming back at once.
    this.retry = setTimeout(() => this.connect(), milliseconds * (0.5 + Math.random() / 2));
    this.pause = Math.min(2 * this.pause, LONGEST_PAUSE_MILLISECONDS);
  }
}
