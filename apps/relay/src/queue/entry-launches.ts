/** Launches one entry at a time through the Launcher, and works out what a launch that did not work means for it. */
import { randomUUID } from "node:crypto";
import type { LaunchAction } from "@handback/protocol/commands/actions";
import { isFinal } from "@handback/protocol/queue/vocabulary";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { Launcher } from "../launches/launcher.ts";
import type { LaunchJob } from "../launches/open-run.ts";
import type { Clock } from "../link/cloud-clock.ts";
import { Unanswered } from "../link/connection.ts";
import { Postponed } from "../policy/job-runner.ts";
import { messageOf } from "../printable.ts";
import type { SessionRecords } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { timeOf, waitsFor } from "./approvals.ts";
import { failedStart } from "./follow-run.ts";
import type { Entry } from "./queue-store.ts";

export interface LaunchParts {
  launcher: Pick<Launcher, "launch" | "settled">;
  records: Pick<SessionRecords, "get" | "launchedBy">;
  clock: Clock;
  log: Log;
}

/** For a fault that may pass, such as a download that broke off. */
const RETRIES = { most: 3, milliseconds: 30_000 };

export class EntryLaunches {
  underWay: Entry | undefined;
  /** Why a launch made no session, until it is known whether the entry only has to wait. */
  private readonly refusals = new Map<Entry, string>();
  private readonly refusedBefore = new WeakSet<Entry>();
  private readonly retries = new WeakMap<Entry, { count: number; at: number }>();

  constructor(private readonly parts: LaunchParts) {}

  isBackingOff(entry: Entry): boolean {
    return performance.now() < (this.retries.get(entry)?.at ?? 0);
  }

  /** The caller stores the entry before it calls `carryOut`, so that the next relay repeats the same command. */
  begin(entry: Entry): void {
    if (entry.sessionId) Object.assign(entry, { commandId: randomUUID(), resumes: (entry.resumes ?? 0) + 1 });
    Object.assign(entry, { isLaunching: true, status: { state: "running" } });
  }

  /** It never fails. False if the launch was cut short, and has to be carried out again. */
  async carryOut(entry: Entry, entries: () => readonly Entry[], wasInterrupted: boolean): Promise<boolean> {
    const { launcher, records, log } = this.parts;
    const earlier = entry.sessionId && records.get(entry.sessionId);
    this.underWay = entry;
    try {
      await launcher.launch(this.jobFor(entry, entries), wasInterrupted);
      log(`The queue has launched ${entry.task.start.task.key}, as command ${entry.commandId}.`);
    } catch (error) {
      if (error instanceof Unanswered || error instanceof Postponed) return false;
      log(`The queue could not launch ${entry.task.start.task.key}: ${messageOf(error).split("\n")[0]}`);
      if (!records.launchedBy(entry.commandId) && !isFinal(entry.status.state)) {
        // With its lost run's command, the entry waits to be resumed as it did before.
        if (earlier) Object.assign(entry, { commandId: earlier.commandId, resumes: (entry.resumes ?? 1) - 1 });
        entry.status = { state: "waiting" };
        this.noteRefusal(entry, error);
      }
    } finally {
      this.underWay = undefined;
    }
    entry.isLaunching = false;
    return true;
  }

  /**
   * A launch is also refused if its task was edited, or the last terminal was taken, a moment before. It has failed
   * only if the scheduler, with a new answer from the server, sees nothing in its way. A hold can come and go between
   * two answers, so that must happen twice. Returns whether any has failed.
   */
  judgeRefusals(couldStart: (entry: Entry) => boolean): boolean {
    const unexplained = [...this.refusals].filter(([entry]) => couldStart(entry));
    const failures = unexplained.filter(([entry]) => this.refusedBefore.has(entry));
    for (const [entry] of unexplained) this.refusedBefore.add(entry);
    this.refusals.clear();
    for (const [entry, problem] of failures) {
      if (entry.sessionId) entry.unresumed = { commandId: entry.commandId, problem };
      else entry.status = failedStart(problem);
    }
    return failures.length > 0;
  }

  private noteRefusal(entry: Entry, error: unknown): void {
    const count = (this.retries.get(entry)?.count ?? 0) + 1;
    const mayPass = isRefusal(error) && (error.code === "unavailable" || error.code === "throttled");
    if (mayPass && count <= RETRIES.most)
      this.retries.set(entry, { count, at: performance.now() + RETRIES.milliseconds });
    else this.refusals.set(entry, isRefusal(error) ? error.forPeople : messageOf(error));
  }

  private actionFor(entry: Entry, entries: readonly Entry[]): LaunchAction {
    const { sessionId, task } = entry;
    const { start } = task;
    if (sessionId) {
      // Its person may have given it a newer text since it started.
      const brief = this.parts.records.get(sessionId)?.brief ?? start.task;
      return { type: "resume", project: start.project, sessionId, task: brief };
    }
    // Where a prerequisite had run when this was approved is out of date once it has passed here.
    const here = entries.filter((other) => other.isProven && waitsFor(entry, other));
    const isElsewhere = (work: { task: string }): boolean => !here.some((one) => one.task.start.task.key === work.task);
    return { ...start, prerequisiteWork: start.prerequisiteWork?.filter(isElsewhere) };
  }

  private jobFor(entry: Entry, entries: () => readonly Entry[]): LaunchJob {
    const { commandId: id, approval, task, sessionId } = entry;
    const { askedBy, allowedBy, endsAt } = approval;
    const checkWanted = (): void => {
      if (isFinal(entry.status.state) || !entries().includes(entry)) {
        throw new Refusal("conflict", "It was removed from the queue as it started.");
      }
      if (timeOf(approval, this.parts.clock.now()) === "expired") {
        throw new Refusal("conflict", "Its approval expired as it started. Queue it again.");
      }
    };
    const queued = sessionId ? undefined : { revision: task.revision };
    return { id, expiresAt: endsAt, action: this.actionFor(entry, entries()), askedBy, allowedBy, queued, checkWanted };
  }
}
