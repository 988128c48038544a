/** Looks after the queue's running sessions: carries their agents on, pauses an agent at a limit, and closes their terminals. */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { AgentPause, QueueState } from "@handback/protocol/queue/state";
import { isFinal } from "@handback/protocol/queue/vocabulary";
import { carryOnMessage } from "@handback/protocol/sessions/guidance";
import { isModelFault, type Supervision } from "@handback/protocol/sessions/vocabulary";
import { AGENTS } from "@handback/protocol/tasks/vocabulary";
import { resetTimeIn } from "../agents/reset-time.ts";
import type { Clock } from "../link/cloud-clock.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Mailbox } from "../messages/mailbox.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { Meter } from "../sessions/meter.ts";
import type { Processes } from "../sessions/processes.ts";
import type { Questions } from "../sessions/questions.ts";
import { runOf, type SessionRecord, type SessionRecords, type Supervised } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import type { Queue } from "./queue.ts";
import {
  isServedAgain,
  isUnderWay,
  nextStep,
  type Observation,
  outputTokensOf,
  retryTime,
  signOfLife,
} from "./supervision-rules.ts";

interface Parts {
  queue: Pick<Queue, "state" | "markNeed" | "pauseAgent" | "resumeAgent">;
  records: Pick<SessionRecords, "withProcess" | "change">;
  mailbox: Pick<Mailbox, "deliver" | "list">;
  questions: Pick<Questions, "isAwaited" | "hasUnread">;
  meter: Pick<Meter, "read" | "readFault" | "faultTextOf">;
  processes: Pick<Processes, "stop" | "markFault">;
  outboxSender: Reporter;
  clock: Clock;
  log: Log;
}

const MINUTE = 60_000;
const REVIEW_MILLISECONDS = 1000;
/** A longer gap between two reviews is the computer's sleep, in which no agent could have shown life. */
const LONGEST_GAP_MILLISECONDS = 10_000;
const DELIVERY_MILLISECONDS = 30_000;
/** The meter reads nothing while the server is away, and too seldom to end a pause promptly. */
const READING_MILLISECONDS = { inOutage: 5000, otherwise: 5 * MINUTE };
/** The vendors' short limits reset within five hours. For a longer one the person may want to pay, or use another agent. */
const LONG_LIMIT_MILLISECONDS = 6 * 60 * MINUTE;

const UNSUPERVISED: Supervised = { told: null, carryOns: 0 };
const OUTAGE_CAUSES: Partial<Record<string, AgentPause["cause"]>> = {
  waiting_limit: "limit",
  waiting_sign_in: "sign_in",
};

/** What may be lost with the relay's process. Times are by the monotonic clock. */
interface Watch {
  sign: string;
  stillFor: number;
  seenAt: number;
  readAt: number;
  activity: SessionRecord["activity"];
  hasEndedTurn: boolean;
  /** A message is being delivered, or the terminal closed. */
  acting?: AbortController | undefined;
}

export class Supervisor implements Subscriber {
  readonly name = "supervisor";
  readonly on: Subscriber["on"] = {
    activity_changed: (record, { activity }) => {
      // Whatever has got it going, a carry-on must not follow after that turn.
      if (activity === "working") this.watches.get(record)?.acting?.abort();
      if (record.brief) this.review();
    },
    turn_ended: (record) => {
      const watch = this.watches.get(record);
      if (watch) watch.hasEndedTurn = true;
    },
    ended: (record) => (record.supervised ? this.review() : undefined),
  };
  private readonly watches = new WeakMap<SessionRecord, Watch>();
  private hasStarted = false;
  private lastFault = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: Parts) {}

  /** Until the relay has taken over the keeper's processes, the records do not say what their agents are doing. */
  start(): void {
    this.hasStarted = true;
    this.review();
  }

  /** For when the person resumes the queue: they may have signed in, or raised a limit. */
  retryAll(): void {
    this.retrySoon(() => true);
    this.review();
  }

  /** It does at once all that the queue must know before it starts another entry. It never fails. */
  review(): void {
    if (!this.hasStarted) return;
    let isNeeded = true;
    try {
      isNeeded = this.reviewRuns();
    } catch (error) {
      this.logFault(error);
    }
    clearTimeout(this.timer);
    if (isNeeded) this.timer = setTimeout(() => this.review(), REVIEW_MILLISECONDS).unref();
  }

  /** Returns whether any run is looked after. */
  private reviewRuns(): boolean {
    const { queue, records } = this.parts;
    const state = queue.state();
    const entries = state?.entries.filter((entry) => !isFinal(entry.state)) ?? [];
    let isNeeded = false;
    for (const record of records.withProcess("live")) {
      const entry = entries.find(({ sessionId }) => sessionId === record.sessionId);
      // A new approval may have replaced the queue just after this run's work had settled.
      const isKept = entry !== undefined || (record.supervised?.told === "automatic" && !isUnderWay(record));
      isNeeded ||= isKept;
      try {
        if (isKept) this.supervise(record, entry?.endsAt ?? 0);
        else if (record.supervised) this.release(record);
      } catch (error) {
        this.logFault(error);
      }
    }
    if (state) this.setPauses(state);
    return isNeeded;
  }

  private supervise(record: SessionRecord, endsAt: number): void {
    const watch = this.watchOf(record);
    const seen = this.observe(record, watch, endsAt);
    if (record.supervised?.left && record.supervised.left.sign !== watch.sign) this.change(record, { left: undefined });
    this.followOutage(record, watch, seen);
    this.readIfDue(record, watch);
    const step = watch.acting ? "wait" : nextStep({ ...seen, supervised: record.supervised ?? UNSUPERVISED });
    if (step === "close") this.act(watch, () => this.close(record));
    else if (step === "carry_on" || step === "retry") {
      this.act(watch, (signal) => this.carryOn(record, watch, step === "retry", signal));
    } else if (step !== "wait") this.change(record, { left: { need: step, sign: watch.sign } });
    this.tell(record, supervisionOf(record.supervised ?? UNSUPERVISED));
  }

  private watchOf(record: SessionRecord): Watch {
    const now = performance.now();
    const activity = record.supervised?.outage && record.activity;
    const watch = this.watches.get(record) ?? {
      ...{ sign: "", stillFor: 0, seenAt: now, readAt: now, activity },
      hasEndedTurn: record.workingMilliseconds !== undefined && !record.supervised,
    };
    this.watches.set(record, watch);
    return watch;
  }

  private observe(record: SessionRecord, watch: Watch, endsAt: number): Observation {
    const { questions, mailbox, clock } = this.parts;
    const isAsking = questions.isAwaited(record);
    const [sign, now] = [signOfLife(record, isAsking), performance.now()];
    const stillFor = sign === watch.sign ? watch.stillFor + Math.min(now - watch.seenAt, LONGEST_GAP_MILLISECONDS) : 0;
    Object.assign(watch, { sign, stillFor, seenAt: now });
    const messages = mailbox.list(record.sessionId);
    const written = messages.filter(({ from }) => from.kind === "person").map(({ sentAt }) => sentAt);
    return {
      ...{ record, supervised: record.supervised ?? UNSUPERVISED, stillFor, isAsking, endsAt },
      touchedAgo: Date.now() - Math.max(record.touchedAt ?? 0, ...written),
      hasEndedTurn: watch.hasEndedTurn,
      hasMail: messages.some(({ state }) => state === "waiting") || questions.hasUnread(record),
      now: clock.now(),
    };
  }

  private followOutage(record: SessionRecord, watch: Watch, seen: Observation): void {
    const { outage } = seen.supervised;
    const cause = isUnderWay(record) && OUTAGE_CAUSES[record.activity ?? ""];
    const isAnew = watch.activity !== record.activity;
    watch.activity = record.activity;
    // The tokens that came before the refusal may be counted a moment after it.
    const outputTokens = outputTokensOf(record);
    if (cause && isAnew) {
      const { now } = seen;
      const { since = now, tries = 0 } = outage?.cause === cause ? outage : {};
      const resetsAt = resetTimeIn(this.parts.meter.faultTextOf(record), now);
      const retryAt = cause === "limit" ? retryTime(tries, resetsAt, now) : undefined;
      this.change(record, { outage: { cause, since, tries, retryAt, outputTokens } });
    } else if (outage && cause) this.change(record, { outage: { ...outage, outputTokens } });
    else if (outage && isServedAgain(seen)) {
      this.change(record, { outage: undefined });
      this.retrySoon((other) => other.agent === record.agent && other.supervised?.outage?.cause === outage.cause);
    } else if (outage && (!isUnderWay(record) || record.activity === "waiting_error")) {
      this.change(record, { outage: undefined });
    }
  }

  private retrySoon(isMeant: (record: SessionRecord) => boolean): void {
    const { records, clock } = this.parts;
    for (const record of records.withProcess("live").filter(isMeant)) {
      const { outage } = record.supervised ?? {};
      if (outage) this.change(record, { outage: { ...outage, retryAt: clock.now() } });
    }
  }

  private readIfDue(record: SessionRecord, watch: Watch): void {
    const pause = READING_MILLISECONDS[record.supervised?.outage ? "inOutage" : "otherwise"];
    if (record.activity !== "working" || watch.seenAt - watch.readAt < pause) return;
    watch.readAt = watch.seenAt;
    void this.parts.meter.read(record);
  }

  private act(watch: Watch, work: (signal: AbortSignal) => Promise<void>): void {
    const acting = new AbortController();
    watch.acting = acting;
    work(acting.signal)
      .catch((error: unknown) => (acting.signal.aborted ? undefined : this.logFault(error)))
      .finally(() => Object.assign(watch, { acting: undefined, stillFor: 0 }));
  }

  private close(record: SessionRecord): Promise<void> {
    this.change(record, { isClosing: true });
    return this.parts.processes.stop(record);
  }

  /** A try is stored before it is made, so a crash may cost one and never adds one. */
  private async carryOn(record: SessionRecord, watch: Watch, isRetry: boolean, signal: AbortSignal): Promise<void> {
    const { meter, processes, mailbox, clock } = this.parts;
    const { activity } = record;
    const fault = await meter.readFault(record);
    if (record.activity !== activity || record.process !== "live" || !isUnderWay(record)) return;
    if (fault && !isModelFault(activity)) return processes.markFault(record, fault);
    const { outage, carryOns } = record.supervised ?? UNSUPERVISED;
    if (isRetry && outage) {
      const tries = outage.tries + 1;
      // A CLI that is refused at once may not change its status, so the next try is set already.
      const retryAt = outage.cause === "limit" ? retryTime(tries, undefined, clock.now()) : undefined;
      this.change(record, { outage: { ...outage, tries, retryAt }, left: undefined });
    } else this.change(record, { carryOns: carryOns + 1 });
    watch.hasEndedTurn = false;
    const message = {
      id: randomUUID(),
      text: carryOnMessage(true),
      from: { kind: "handback" },
      isAfterTurn: true,
    } as const;
    const problem = await mailbox.deliver(record, message, DELIVERY_MILLISECONDS, signal);
    if (!problem || record.activity !== activity) return;
    // Its terminal takes no message, so it cannot show whether a limit is over. The agent's other entries find that out.
    const left = { need: activity === "idle" ? "quiet" : "error", sign: watch.sign } as const;
    this.change(record, { left, ...(outage?.cause === "limit" && { outage: undefined }) });
  }

  private release(record: SessionRecord): void {
    this.change(record, { left: undefined, outage: undefined });
    this.tell(record, null);
  }

  private change(record: SessionRecord, changes: Partial<Supervised>): void {
    const { records, queue } = this.parts;
    const earlier = record.supervised ?? UNSUPERVISED;
    const supervised = { ...earlier, ...changes };
    if (JSON.stringify(supervised) === JSON.stringify(earlier)) return;
    if (supervised.left?.need !== earlier.left?.need) queue.markNeed(record, supervised.left?.need);
    records.change(record, { supervised });
  }

  private tell(record: SessionRecord, supervision: Supervision | null): void {
    if (supervision === (record.supervised?.told ?? null)) return;
    this.parts.outboxSender.report({ type: "supervision", ...runOf(record), supervision });
    this.change(record, { told: supervision });
  }

  /** An agent is paused for as long as one of its runs is in an outage. A lost sign-in comes first, since it needs the person. */
  private setPauses({ pausedAgents }: QueueState): void {
    const { records, queue } = this.parts;
    const live = records.withProcess("live");
    for (const agent of AGENTS) {
      const outages = live.flatMap((record) => (record.agent === agent && record.supervised?.outage) || []);
      const pause: AgentPause | undefined = outages.some(({ cause }) => cause === "sign_in")
        ? { agent, cause: "sign_in" }
        : outages[0] && { agent, cause: "limit", until: Math.min(...outages.map(({ retryAt = 0 }) => retryAt)) };
      const present = pausedAgents.find((paused) => paused.agent === agent);
      if (isDeepStrictEqual(pause, present)) continue;
      if (pause) queue.pauseAgent(pause);
      else queue.resumeAgent(agent);
    }
  }

  /** The timer would repeat a lasting fault without end. */
  private logFault(error: unknown): void {
    const fault = `A queued session cannot be looked after: ${messageOf(error)}`;
    if (fault !== this.lastFault) this.parts.log(fault);
    this.lastFault = fault;
  }
}

function supervisionOf({ left, outage }: Supervised): Supervision | null {
  if (left) return left.need === "silent" ? "silent" : null;
  const isLong = outage?.cause === "limit" && (outage.retryAt ?? 0) - outage.since > LONG_LIMIT_MILLISECONDS;
  return isLong ? null : "automatic";
}
