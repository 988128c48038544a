/** What waits for the owner's yes or no. The first answer counts. */

import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { ACTIONS, canWait, powerOf, type WaitingAction } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import type { WaitingRequest } from "@handback/protocol/commands/request";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { messageOf } from "../printable.ts";
import type { JobRunner, RunnerParts } from "./job-runner.ts";
import { subjectOf } from "./launch-action.ts";
import type { Identity, Job, Waiting } from "./ledger.ts";
import type { Proofs } from "./proofs.ts";

export interface RequestParts extends Omit<RunnerParts, "act"> {
  runner: Pick<JobRunner, "start" | "resume" | "settle">;
  proofs: Pick<Proofs, "decideAgain">;
  /** The folder in which a launch would run. Throws if it could not work. */
  checkRequest(action: WaitingAction): Promise<string | undefined>;
}

export interface NewRequest<Action extends RequestedAction = RequestedAction> {
  id: string;
  expiresAt: number;
  action: Action;
  askedBy: Identity;
}

export interface OwnerAnswer {
  /** The id of the command that brought it. Repeating it gives the same result. */
  id: string;
  by: Identity;
}

export type RequestOutcome = CommandOutcome & { allowedBy?: Identity };

interface RequestEvents {
  opened: [request: WaitingRequest];
  changed: [];
}

/** A request that is allowed in its last second still has time to launch. */
const LAUNCH_MILLISECONDS = 60_000;
/** No request waits this long, unless it was dated while the server's clock was ahead. */
const MISDATED_MILLISECONDS = 2 * ACTIONS.start.lifetime.milliseconds;
/** Keeps an agent that asks in a loop from burying the owner in dialogs. */
const MOST_HELD_CALLS = 20;

export class Requests extends EventEmitter<RequestEvents> {
  /** How many `handback requests --watch` are running. */
  watchers = 0;
  private readonly waiting = new Map<string, Waiting>();
  private readonly callers = new Map<string, (ending: RequestOutcome | Promise<RequestOutcome>) => void>();
  /** The owner answers by short id, so none may ever come to mean another request. */
  private readonly shortIds = new Map<string, string>();
  private expiry: NodeJS.Timeout | undefined;

  constructor(private readonly parts: RequestParts) {
    super();
    this.setMaxListeners(0);
    for (const entry of parts.ledger.sweep(0)) {
      this.shortIds.set(shortId(entry.id), entry.id);
      if ("request" in entry) this.waiting.set(entry.id, entry);
    }
    // A call does not outlive the relay that held it.
    for (const { id, holdsCall } of this.waiting.values()) if (holdsCall) this.withdraw(id);
  }

  /** Oldest first. */
  list(): WaitingRequest[] {
    this.review();
    return [...this.waiting.values()]
      .map(({ request }) => request)
      .sort((one, other) => one.expiresAt - other.expiresAt);
  }

  /** Returns once the list is no longer that of these ids. */
  async changeFrom(ids: string[], signal: AbortSignal): Promise<void> {
    const isSame = ids.length === this.waiting.size && ids.every((id) => this.waiting.has(id));
    if (isSame) await once(this, "changed", { signal });
  }

  async holdLaunch(asked: NewRequest<WaitingAction>): Promise<void> {
    const subject = subjectOf(asked.action);
    const folder = await this.parts.checkRequest(asked.action);
    const launches = this.list()
      .map(({ action }) => action)
      .filter(canWait);
    if (subject && launches.some((launch) => subjectOf(launch)?.id === subject.id)) {
      throw new Refusal("conflict", `A launch of ${subject.name} is already waiting for the user. Do not ask again.`);
    }
    if (launches.length >= LIMITS.waitingLaunches) {
      throw new Refusal("refused", `${LIMITS.waitingLaunches} launches are already waiting for the user. Try later.`);
    }
    this.open(asked, false, folder);
  }

  /** Resolves when the request has ended, and what it asked is done if it was allowed. The signal withdraws it. */
  async holdCall(asked: Omit<NewRequest, "id">, signal: AbortSignal): Promise<RequestOutcome> {
    signal.throwIfAborted();
    if (this.callers.size >= MOST_HELD_CALLS) {
      throw new Refusal("throttled", `${MOST_HELD_CALLS} requests are already waiting for the user. Try later.`);
    }
    const id = randomUUID();
    const withdraw = (): void => this.withdraw(id);
    signal.addEventListener("abort", withdraw);
    try {
      return await new Promise((resolve) => {
        this.callers.set(id, resolve);
        this.open({ ...asked, id }, true);
      });
    } finally {
      signal.removeEventListener("abort", withdraw);
      this.callers.delete(id);
    }
  }

  /** `shown` is the action as whoever allows it saw it. Returns what came of carrying it out. */
  async allow(id: string, shown: RequestedAction, answer: OwnerAnswer): Promise<CommandOutcome> {
    const { ledger, runner, clock } = this.parts;
    const known = ledger.find(id);
    if (known?.answerId === answer.id && "outcome" in known) return known.outcome;
    if (known?.answerId === answer.id && "action" in known) return runner.resume(known);
    const { request, askedBy } = this.find(id);
    if (!isDeepStrictEqual(request.action, shown)) {
      throw new Refusal("refused", "What you were shown is not what waits on the computer, so it was not allowed.");
    }
    const expiresAt = Math.max(request.expiresAt, clock.now() + LAUNCH_MILLISECONDS);
    const job: Job = { id, expiresAt, action: request.action, askedBy, allowedBy: answer.by, answerId: answer.id };
    const outcome = runner.start(job);
    const ending = this.callers.has(id) ? outcome.then((done) => ({ ...done, allowedBy: answer.by })) : outcome;
    this.release(id, ending);
    return outcome;
  }

  deny(id: string, answer: OwnerAnswer, withdrawal?: string): void {
    if (this.parts.ledger.find(id)?.answerId === answer.id) return;
    const reason = withdrawal ?? `${answer.by.name ?? "The owner"} denied it.`;
    this.close(this.find(id), { state: withdrawal ? "expired" : "denied", reason }, answer.id);
  }

  withdrawAll(): void {
    for (const id of this.waiting.keys()) this.withdraw(id);
  }

  /** Ends what has expired, and what the settings and keys no longer let wait. Nothing starts without an answer. */
  review(): void {
    const { clock, proofs } = this.parts;
    for (const entry of this.waiting.values()) {
      const decision = proofs.decideAgain(powerOf(entry.request.action), entry.askedBy);
      const left = entry.expiresAt - clock.now();
      if (left <= 0 || left > MISDATED_MILLISECONDS)
        this.close(entry, { state: "expired", reason: "Nobody allowed it in time." });
      else if (decision.verdict === "refuse" && !entry.holdsCall) {
        this.close(entry, { state: "refused", needs: decision.needs, reason: decision.reason });
      }
    }
    this.scheduleExpiry();
  }

  /** A crash may have come between storing a request and telling of it. The server takes a repeat as the same. */
  reportAll(): void {
    for (const entry of this.waiting.values()) this.report(entry);
  }

  report({ request }: Waiting): void {
    this.parts.outboxSender.report({ type: "request", request });
  }

  /** Says why a request waits no more, if that is known. The id may be short. */
  checkNotEnded(id: string): void {
    const wholeId = this.shortIds.get(shortId(id));
    const entry = wholeId ? this.parts.ledger.find(wholeId) : undefined;
    const reason = entry && "outcome" in entry && entry.outcome.reason;
    if (reason) throw new Refusal("not_found", `That request waits no more. ${reason}`);
  }

  private find(id: string): Waiting {
    this.review();
    const found = this.waiting.get(id);
    if (found) return found;
    this.checkNotEnded(id);
    throw new Refusal("not_found", "That request waits no more: it was answered or withdrawn, or it has expired.");
  }

  private open({ id, expiresAt, action, askedBy }: NewRequest, holdsCall: boolean, folder?: string): void {
    if (this.shortIds.has(shortId(id)))
      throw new Refusal("conflict", "Its id starts like an earlier one. Send it again.");
    this.shortIds.set(shortId(id), id);
    const request = { id, action, askedBy: askedBy.name ?? "", proof: askedBy.proof, folder, expiresAt };
    const entry = { id, expiresAt, request, askedBy, holdsCall };
    this.parts.ledger.record(entry);
    this.waiting.set(id, entry);
    this.report(entry);
    this.parts.log(`Command ${id} (${action.type}, proof: ${askedBy.proof}): waits for the owner.`);
    this.scheduleExpiry();
    this.emit("opened", request);
    this.emit("changed");
  }

  private withdraw(id: string): void {
    const entry = this.waiting.get(id);
    if (entry) this.close(entry, { state: "expired", reason: "It was withdrawn." });
  }

  private close({ id, expiresAt, request }: Waiting, ending: CommandOutcome, answerId?: string): void {
    const outcome = { ...ending, proof: request.proof };
    this.parts.runner.settle({ id, expiresAt, answerId, outcome, isUntold: true }, request.action.type);
    this.release(id, outcome);
  }

  private release(id: string, outcome: RequestOutcome | Promise<RequestOutcome>): void {
    this.waiting.delete(id);
    this.callers.get(id)?.(outcome);
    this.emit("changed");
  }

  private scheduleExpiry(): void {
    clearTimeout(this.expiry);
    if (this.waiting.size === 0) return;
    const next = Math.min(...[...this.waiting.values()].map(({ expiresAt }) => expiresAt));
    const expire = (): void => {
      try {
        this.review();
      } catch (error) {
        this.parts.log(messageOf(error));
      }
    };
    this.expiry = setTimeout(expire, Math.max(0, next - this.parts.clock.now())).unref();
  }
}
