/** Carries out what was allowed, records the outcome, and tells the server. Whatever is repeated, it acts once. */
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { CloudClock } from "../link/cloud-clock.ts";
import { Unanswered } from "../link/connection.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Finished, Job, Ledger } from "./ledger.ts";

export interface RunnerParts {
  ledger: Ledger;
  clock: Pick<CloudClock, "now" | "floor">;
  outboxSender: Reporter;
  log: Log;
  /** Does what a job asks, or throws why not. It must be safe to repeat after an interruption. */
  act(job: Job, wasInterrupted: boolean): Promise<CommandOutcome["result"]>;
}

/** The job has begun something that it cannot yet record, so it gets no outcome and is taken up again. */
export class Postponed extends Refusal {
  constructor(cause: unknown) {
    super("unavailable", messageOf(cause));
  }
}

export function unsuccessful(error: unknown): CommandOutcome {
  const state = isRefusal(error) && error.code === "refused" ? "refused" : "failed";
  return { state, reason: storableTail(isRefusal(error) ? error.forPeople : messageOf(error), LIMITS.summary) };
}

export class JobRunner {
  private readonly underWay = new Map<string, Promise<CommandOutcome>>();

  constructor(private readonly parts: RunnerParts) {}

  start(job: Job): Promise<CommandOutcome> {
    try {
      this.parts.ledger.record(job);
    } catch (error) {
      // A Stop is safe to repeat, and may be meant for the very agent that is filling the disk.
      if (job.action.type !== "stop") throw error;
      this.parts.log(`Command ${job.id} could not be recorded: ${messageOf(error)}`);
    }
    return this.track(job, false);
  }

  /** Joins a job that is under way, or takes up one that was cut short. */
  resume(job: Job): Promise<CommandOutcome> {
    return this.underWay.get(job.id) ?? this.track(job, true);
  }

  isUnderWay(id: string): boolean {
    return this.underWay.has(id);
  }

  /** Finishes what a crash or a dropped link cut short. The server resends only the commands that it has no word of. */
  async finishInterrupted(): Promise<void> {
    const { ledger, clock, log } = this.parts;
    const entries = ledger.sweep(clock.floor());
    for (const entry of entries) if ("outcome" in entry && entry.isUntold) this.report(entry);
    const jobs = entries.filter((entry) => "action" in entry);
    await Promise.all(jobs.map((job) => this.resume(job).catch((error: unknown) => log(messageOf(error)))));
  }

  /** For when the pairing has ended: no unfinished job is taken up under the next. */
  abandonAll(): void {
    const { ledger } = this.parts;
    const outcome: CommandOutcome = { state: "refused", reason: "Its pairing ended." };
    for (const entry of ledger.sweep(0)) {
      if ("action" in entry) ledger.record({ id: entry.id, expiresAt: entry.expiresAt, outcome });
    }
  }

  /** Ends a command or a request. The log gets only a reason's first line: the rest may quote a program's output. */
  settle(entry: Finished, type: string): void {
    const { state, proof, reason } = entry.outcome;
    this.parts.ledger.record(entry);
    const why = reason ? ` ${reason.split("\n")[0]}` : "";
    this.parts.log(`Command ${entry.id} (${type}, proof: ${proof ?? "unchecked"}): ${state}.${why}`);
    if (proof !== "command") this.report(entry);
  }

  report(entry: Finished): void {
    this.parts.outboxSender.report({ type: "outcome", commandId: entry.id, outcome: entry.outcome });
    if (entry.isUntold) this.parts.ledger.record({ ...entry, isUntold: false });
  }

  private track(job: Job, wasInterrupted: boolean): Promise<CommandOutcome> {
    const outcome = this.carryOut(job, wasInterrupted).finally(() => this.underWay.delete(job.id));
    this.underWay.set(job.id, outcome);
    return outcome;
  }

  private async carryOut(job: Job, wasInterrupted: boolean): Promise<CommandOutcome> {
    const { id, expiresAt, answerId } = job;
    const { proof } = job.askedBy;
    let outcome: CommandOutcome;
    try {
      const result = await this.parts.act(job, wasInterrupted);
      outcome = {
        state: "done",
        proof,
        result,
        sessionId: result && "sessionId" in result ? result.sessionId : undefined,
      };
    } catch (error) {
      if (error instanceof Postponed) throw error;
      if (error instanceof Unanswered)
        throw new Unanswered("The link to the server dropped. This goes on once it is back.");
      outcome = { ...unsuccessful(error), proof };
    }
    this.settle({ id, expiresAt, answerId, outcome, isUntold: answerId !== undefined }, job.action.type);
    return outcome;
  }
}
