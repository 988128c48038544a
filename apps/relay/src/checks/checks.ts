/** Checks each hand-back, gives a failure back to its agent, and keeps the server told. The record holds all of its state. */
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { CheckResult, CheckRun } from "@handback/protocol/checks/results";
import { givenUp, hasSettled, verdictOf } from "@handback/protocol/checks/verdict";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { Outcome } from "@handback/protocol/reports/vocabulary";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import pLimit from "p-limit";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Mailbox } from "../messages/mailbox.ts";
import { messageOf } from "../printable.ts";
import { divertObjects, findComparison, withScratch } from "../review/comparison.ts";
import { EditWatcher } from "../review/edit-watcher.ts";
import { writeTree } from "../review/snapshot.ts";
import type { SessionEvents, Subscriber } from "../sessions/events.ts";
import { runOf, type SessionRecord } from "../sessions/records.ts";
import { isWithin } from "../store/project-folders.ts";
import { findRepository } from "../worktrees/repository.ts";
import { awaitMending, sendFailure } from "./mending.ts";
import { checksAreRunning, checksWillRun, failureMessage, quoteFailures } from "./messages.ts";
import { BaseTrials } from "./on-base.ts";
import type { Failure, Outputs } from "./output.ts";
import { Runner, type RunnerParts, type RunRequest } from "./runner.ts";

type Parts = RunnerParts & {
  outboxSender: Reporter;
  events: Pick<SessionEvents, "publish">;
  mailbox: Pick<Mailbox, "deliver">;
};

export interface Checked {
  run: CheckRun | null;
  failures: Failure[];
}

/** The work on one session's run of checks. */
interface Job {
  record: SessionRecord;
  calledOff: AbortController;
  /** It never fails. */
  done: Promise<void>;
}

/** The agent can do nothing about a check that never ran, and is not blamed for one that fails without its work. */
function isAgentsFailure({ result, cause, failsOnBase }: CheckResult): boolean {
  return result === "failed" && cause !== "unstarted" && !failsOnBase;
}

/** A folder that the user works in too is watched only until its first edit. */
function canGoStale({ checks, worktree, standing, folder }: SessionRecord): boolean {
  if (!checks?.tree || !hasSettled(checks) || !existsSync(folder)) return false;
  return worktree ? (standing?.worktreeState ?? "present") === "present" : !checks.isStale;
}

export class Checks implements Subscriber {
  readonly name = "checks";
  readonly on: Subscriber["on"] = {
    launched: ({ sessionId }) => this.jobs.get(sessionId)?.calledOff.abort(),
    // Outside git nothing says whether the files changed, so any further work counts as a change.
    activity_changed: (record, { activity }) => {
      const { checks } = record;
      if (activity !== "working" || checks?.tree !== null || !hasSettled(checks)) return;
      this.tell(record, { ...checks, isStale: true });
    },
    turn_ended: (record) => this.review(record),
    ended: (record, { wasStopped }) => {
      const job = this.jobs.get(record.sessionId);
      if (wasStopped || job?.record !== record) job?.calledOff.abort();
      if (wasStopped) this.giveUp(record, "stopped", "Its session was stopped.");
    },
  };
  readonly outputs: Outputs;
  private readonly runner: Runner;
  private readonly baseTrials: BaseTrials;
  private readonly edits: EditWatcher;
  private readonly jobs = new Map<string, Job>();
  private readonly reviews = pLimit(1);

  constructor(private readonly parts: Parts) {
    this.runner = new Runner(parts);
    this.outputs = this.runner.outputs;
    this.baseTrials = new BaseTrials(parts, this.runner);
    this.edits = new EditWatcher(parts, canGoStale, (record) => void this.review(record));
  }

  isBusy(): boolean {
    return this.jobs.size > 0 || this.runner.isBusy();
  }

  /** Runs the project's checks in any folder, and changes nothing in the session's record. */
  runIn(request: RunRequest): Promise<CheckRun> {
    return this.runner.runIn(request);
  }

  /** Whether the record's run is of the project's checks as they are set now. */
  isOfPresentChecks(record: SessionRecord): boolean {
    return record.checkedWith === this.digest(record);
  }

  /** Takes up what an earlier relay left unsettled. */
  resume(): void {
    const { records } = this.parts;
    for (const record of records.list()) if (!this.jobs.has(record.sessionId)) this.start(record);
    this.outputs.keepOnly((sessionId) => records.get(sessionId) !== undefined);
    this.reviewAll();
  }

  /** For when a project's checks may have been changed. */
  reviewAll(): void {
    for (const record of this.parts.records.list()) {
      if (canGoStale(record) || !(record.checks?.isStale || this.isOfPresentChecks(record))) void this.review(record);
    }
  }

  /** What the answer to that call of the agent's ends with. */
  notesFor(record: SessionRecord, tool: ToolName): string[] {
    const { sessionId, checks, sentBackChecks, brief } = record;
    if (tool === "finish_task") return checks ? [checksAreRunning(checks.checks)] : [];
    if (tool !== "start_task") return [];
    const failures = sentBackChecks && brief?.reply ? this.outputs.failures(sessionId, sentBackChecks) : [];
    const set = this.runner.checksOf(record);
    return [quoteFailures(failures), set.length > 0 ? checksWillRun(set) : ""].filter(Boolean);
  }

  /** `send` tells the server of the hand-back together with the checks that follow. If it is refused, the earlier run stands. */
  async handBack<Answer extends { ok: boolean } | null>(
    record: SessionRecord,
    outcome: Outcome | undefined,
    send: (checks: CheckRun | undefined) => Promise<Answer>,
  ): Promise<Answer> {
    const { checks, checkedWith, mayMend } = record;
    const planned = this.plan(record);
    if (!checks && !planned) return send(undefined);
    this.jobs.get(record.sessionId)?.calledOff.abort();
    let isTaken = false;
    try {
      this.store(record, { checks: planned, checkedWith: this.digest(record), mayMend: outcome !== "blocked" });
      const answer = await send(planned);
      isTaken = answer?.ok !== false;
      return answer;
    } finally {
      if (record.checks === planned) {
        if (!isTaken) this.store(record, { checks, checkedWith, mayMend });
        this.start(record);
      }
    }
  }

  /** For a person who asks. Its failure stays with them, and a run that is under way is left to go on. */
  runAgain(sessionId: string): SessionRecord {
    const record = this.parts.records.get(sessionId);
    if (!record) throw new Refusal("not_found", "This computer no longer has a record of that session.");
    if (!hasSettled(record.checks)) return record;
    const planned = this.plan(record);
    if (!planned) {
      const mend = `${this.parts.program} project set ${record.project.key} check.test "LINE"`;
      throw new Refusal("conflict", `This project has no checks on this computer. To add one, run:\n${mend}`);
    }
    if (!existsSync(record.folder)) throw new Refusal("not_found", `The folder ${record.folder} is gone.`);
    this.store(record, { checkedWith: this.digest(record), mayMend: false });
    this.tell(record, planned);
    this.start(record);
    return record;
  }

  /** Like `runAgain`, but it does nothing for work that is not handed back, or in a project without checks. */
  runIfSet(record: SessionRecord): void {
    if (record.state === "finished" && this.plan(record)) this.runAgain(record.sessionId);
  }

  /** Like `runAgain`, but it waits until nothing more is being done about the session's checks. */
  async runAndWait(sessionId: string): Promise<Checked> {
    const record = this.runAgain(sessionId);
    while (this.jobs.has(sessionId)) await this.jobs.get(sessionId)?.done;
    await this.review(record);
    if (this.parts.records.get(sessionId) !== record || !hasSettled(record.checks)) {
      throw new Refusal("conflict", "The session went on, or was deleted, before its checks had a result.");
    }
    const run = record.checks ?? null;
    return { run, failures: run ? this.outputs.failures(sessionId, run.id) : [] };
  }

  /** Ends the checks in a worktree that is about to be deleted, so that none writes there afterwards. */
  async stopIn(path: string): Promise<void> {
    for (const { record, calledOff, done } of [...this.jobs.values()]) {
      if (!isWithin(path, record.folder)) continue;
      calledOff.abort();
      if (this.parts.records.get(record.sessionId) === record)
        this.giveUp(record, "stopped", "Its worktree was deleted.");
      await done;
    }
  }

  /** Says whether a settled run is still of the present files and checks. It never fails. */
  review(record: SessionRecord): Promise<void> {
    if (!record.checks) return Promise.resolve();
    return this.reviews(async () => {
      const { checks } = record;
      if (!checks || !hasSettled(checks)) return;
      const isStale = !this.isOfPresentChecks(record) || (await this.haveFilesChanged(record, checks));
      const isCurrent = record.checks === checks && this.parts.records.get(record.sessionId) === record;
      if (isCurrent) this.tell(record, { ...checks, isStale });
    }).catch((error: unknown) => this.logFault(error));
  }

  /** Files that cannot be read count as changed. A worktree that has been removed holds no other work. */
  private async haveFilesChanged(record: SessionRecord, { tree, isStale }: CheckRun): Promise<boolean> {
    if (tree === null) return isStale;
    const present = await this.readTree(record).catch(() => null);
    return existsSync(record.folder) ? present !== tree : isStale;
  }

  private digest(record: SessionRecord): string {
    return hash("sha256", JSON.stringify(this.runner.checksOf(record)));
  }

  private plan(record: SessionRecord): CheckRun | undefined {
    const run = { ...this.runner.plan(record), rounds: record.checks?.rounds ?? 0 };
    return run.checks.length > 0 ? run : undefined;
  }

  /** A session has one job at a time, which begins once the processes of the one before have ended. */
  private start(record: SessionRecord): void {
    const { records, keepAwake } = this.parts;
    const { sessionId } = record;
    if (hasSettled(record.checks) || records.get(sessionId) !== record) return;
    const earlier = this.jobs.get(sessionId);
    earlier?.calledOff.abort();
    const calledOff = new AbortController();
    const signal = AbortSignal.any([calledOff.signal, records.removalOf(sessionId)]);
    const done = Promise.resolve(earlier?.done)
      .then(() => this.settle(record, signal))
      .catch((error: unknown) => {
        if (signal.aborted) return;
        this.logFault(error);
        this.giveUp(record, "unstarted", messageOf(error));
      })
      .catch((error: unknown) => this.logFault(error))
      .finally(() => {
        if (this.jobs.get(sessionId)?.done === done) this.jobs.delete(sessionId);
        keepAwake.review();
      });
    this.jobs.set(sessionId, { record, calledOff, done });
    keepAwake.review();
  }

  private async settle(record: SessionRecord, signal: AbortSignal): Promise<void> {
    while (record.checks && !hasSettled(record.checks)) {
      signal.throwIfAborted();
      const step = verdictOf(record.checks) === "running" ? this.check : this.mend;
      const next = await step.call(this, record, record.checks, signal);
      signal.throwIfAborted();
      this.tell(record, next);
    }
  }

  private async check(record: SessionRecord, planned: CheckRun, signal: AbortSignal): Promise<CheckRun> {
    const runOn = (tree: string | null): Promise<CheckRun> => {
      signal.throwIfAborted();
      this.store(record, { checkedWith: this.digest(record) });
      // The last result is held back until it is known to count, and whether the agent gets it.
      const onChange = (run: CheckRun): void => {
        if (!signal.aborted && !hasSettled(run)) this.tell(record, run);
      };
      return this.runner.runIn({ record, folder: record.folder, tree, signal, onChange, planned });
    };
    let run = await runOn(await this.readTree(record));
    let tree = await this.readTree(record);
    // The agent went on editing, or a check wrote files. Most checks write the same ones a second time.
    if (tree !== run.tree || !this.isOfPresentChecks(record)) {
      run = await runOn(tree);
      tree = await this.readTree(record);
    }
    const checks = tree === null ? run.checks : await this.baseTrials.mark(record, run.checks, signal);
    run = { ...run, checks, isStale: tree !== run.tree || !this.isOfPresentChecks(record) };
    const isMending =
      record.mayMend === true &&
      record.process === "live" &&
      run.rounds < this.roundsOf(record) &&
      run.checks.some(isAgentsFailure);
    return isMending ? { ...run, isMending, rounds: run.rounds + 1 } : run;
  }

  private async mend(record: SessionRecord, run: CheckRun, signal: AbortSignal): Promise<CheckRun | undefined> {
    const blamed = run.checks.filter(isAgentsFailure).map(({ name }) => name);
    const failures = this.outputs.failures(record.sessionId, run.id).filter(({ name }) => blamed.includes(name));
    const text = failureMessage(failures, run.rounds, this.roundsOf(record));
    const isTold = await sendFailure(this.parts.mailbox, record, { id: run.id, text }, signal);
    if (isTold) await awaitMending(record, signal);
    // The agent has not handed back, so whatever it did change is checked for its person.
    if ((await this.readTree(record)) !== run.tree && isTold) {
      signal.throwIfAborted();
      this.store(record, { mayMend: false });
      return this.plan(record);
    }
    return { ...run, isMending: false, rounds: isTold ? run.rounds : run.rounds - 1 };
  }

  private roundsOf({ project }: SessionRecord): number {
    return this.parts.projects.find(project.id)?.["check-rounds"] ?? 0;
  }

  /** Null for a folder that is in no repository. */
  private async readTree({ sessionId, worktree, folder }: SessionRecord): Promise<string | null> {
    const { parts } = this;
    if (!worktree && !(await findRepository(folder, await parts.environments.general()))) return null;
    return withScratch(parts.paths.reviews, async (scratch) => {
      const { work } = await divertObjects(await findComparison(parts, sessionId), scratch);
      return (await writeTree(work, scratch)).tree;
    });
  }

  /** Settles a run that cannot go on. */
  private giveUp(record: SessionRecord, cause: CheckResult["cause"], reason: string): void {
    const run = record.checks;
    if (!run || hasSettled(run)) return;
    const { sessionId } = record;
    const ended = givenUp(run, cause);
    this.tell(record, ended);
    for (const { name } of ended.checks.filter((check) => check.cause === cause)) {
      this.outputs.addNote({ sessionId, runId: run.id, name }, reason);
    }
    this.outputs.saveResults(sessionId, ended);
  }

  /** The server is told first, so that a crash in between repeats the work and never loses its result. */
  private tell(record: SessionRecord, told: CheckRun | undefined): void {
    const { records, outboxSender, events } = this.parts;
    if (records.get(record.sessionId) !== record) throw new Refusal("conflict", "That run has been replaced.");
    const checks = told?.checks.length ? told : undefined;
    if (!isDeepStrictEqual(checks, record.checks)) {
      outboxSender.report({ type: "checks", ...runOf(record), checks: checks ?? null });
      if (hasSettled(checks) && !hasSettled(record.checks))
        events.publish(record, { checks }, { type: "checks_settled" });
      else this.store(record, { checks });
    }
    this.edits.follow(record.sessionId);
  }

  /** On a full disk the record still changes in memory, and a hand-back must not fail for it. */
  private store(record: SessionRecord, changes: Partial<SessionRecord>): void {
    try {
      this.parts.records.change(record, changes);
    } catch (error) {
      this.logFault(error);
    }
  }

  private logFault(error: unknown): void {
    this.parts.log(`Could not ${isRefusal(error) ? "run" : "finish"} a session's checks: ${messageOf(error)}`);
  }
}
