/** This computer's queue. At every event and on a timer it reads the session records, asks the scheduler, and launches. */
import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ResultOf } from "@handback/protocol/commands/actions";
import type { QueueAction } from "@handback/protocol/commands/order";
import { HOUR_MILLISECONDS } from "@handback/protocol/queue/approval";
import type { AgentPause, EntryStatus, QueueEntry, QueueState } from "@handback/protocol/queue/state";
import { type EntryNeed, hasResult, isFinal, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { Refusal } from "@handback/protocol/refusal";
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import type { KeepAwake } from "../awake/keep-awake.ts";
import type { CloudClock } from "../link/cloud-clock.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Job } from "../policy/ledger.ts";
import type { Proofs } from "../policy/proofs.ts";
import { messageOf } from "../printable.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { Processes } from "../sessions/processes.ts";
import type { Questions } from "../sessions/questions.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import { requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { ProjectFolders } from "../store/project-folders.ts";
import type { Settings } from "../store/settings.ts";
import { isAtWork, timeOf, waitsFor, withApproval } from "./approvals.ts";
import { EntryLaunches, type LaunchParts } from "./entry-launches.ts";
import { followRun, isBeingChecked, latestRecord } from "./follow-run.ts";
import { type Approval, type Entry, type QueueContent, QueueStore } from "./queue-store.ts";
import { type Candidate, type Schedule, schedule } from "./schedule.ts";
import { heedsServer, ServerHolds } from "./server-holds.ts";

interface Parts extends LaunchParts {
  paths: Paths;
  records: SessionRecords;
  clock: Pick<CloudClock, "now" | "hasSlipped">;
  link: Pick<CloudLink, "call" | "connection" | "isRemoved">;
  outboxSender: Reporter;
  settings: Pick<Settings, "maxSessions">;
  projects: Pick<ProjectFolders, "find">;
  proofs: Pick<Proofs, "isStillAllowed">;
  questions: Pick<Questions, "isAwaited">;
  processes: Pick<Processes, "stop">;
  keepAwake: Pick<KeepAwake, "review">;
}

interface QueueEvents {
  /** Also comes once after the relay's start. */
  changed: [state: QueueState];
  /** Its person has resumed it, which has cleared every agent's pause. */
  resumed: [];
}

/** For what has no event, such as a beginning, an expiry, a merge or a deleted session. */
const REVIEW_MILLISECONDS = 5000;

function mayBeRemoved({ status }: Entry): boolean {
  return !hasResult(status.state) && !isFinal(status.state);
}

export class Queue extends EventEmitter<QueueEvents> {
  private readonly store: QueueStore;
  private readonly holds: ServerHolds;
  private readonly launches: EntryLaunches;
  private content: QueueContent | undefined;
  private hasStarted = false;
  private reviewing: Promise<void> | undefined;
  private isReviewDue = false;
  /** The state as JSON, as listeners and the server last had it. */
  private announced = "";
  private sent = "";
  private isAtRest = true;
  private lastFault = "";

  constructor(private readonly parts: Parts) {
    super();
    this.store = new QueueStore(parts.paths);
    this.holds = new ServerHolds(parts);
    this.launches = new EntryLaunches(parts);
    try {
      this.content = this.store.read();
    } catch (error) {
      // Sessions must go on. The next approval is refused with the same words.
      this.logFault(error);
    }
  }

  /** Until the relay has taken over the keeper's processes, the records do not say which of them were lost. */
  start(): void {
    this.hasStarted = true;
    setInterval(() => void this.review(), REVIEW_MILLISECONDS).unref();
    void this.review();
  }

  /** Null if this computer has no queue. */
  state(): QueueState | null {
    const { content } = this;
    return content ? this.describe(content, this.plan(content)) : null;
  }

  /** The entry whose present run that is, unless it has left the queue. */
  entryOf(record: SessionRecord): QueueEntry | undefined {
    const entry = this.findEntry(record);
    return entry && this.state()?.entries.find(({ id }) => id === entry.id);
  }

  /** Whether the computer should stay awake for it. */
  isBusy(): boolean {
    return this.content !== undefined && !this.isAtRest && !this.parts.link.isRemoved;
  }

  /** Whether the queue will see that launch through, also if an earlier relay began it. */
  isLaunching(commandId: string): boolean {
    const isBegun = (entry: Entry): boolean => entry.isLaunching === true && entry.commandId === commandId;
    return this.launches.underWay?.commandId === commandId || this.entries().some(isBegun);
  }

  hasTaken(approvalId: string): boolean {
    return this.content?.taken.includes(approvalId) ?? false;
  }

  /** Takes an approval that was allowed and checked. Repeating it does nothing. */
  async add({ id, action, askedBy, allowedBy }: Job & { action: QueueAction }): Promise<ResultOf<"queue">> {
    const { paths, clock, records } = this.parts;
    let content = this.content ?? this.store.read();
    if (!content?.taken.includes(id)) {
      const now = clock.now();
      const beginsAt = action.beginsAt ?? now;
      const times = { beginsAt, endsAt: beginsAt + action.hours * HOUR_MILLISECONDS, lead: now - Date.now() };
      const approval: Approval = { id, action, askedBy, allowedBy, ...times };
      if (content) this.follow(content);
      content = withApproval(content, approval, requirePairing(paths).computerId, records.list());
      this.store.writeApproved(content, approval);
    }
    this.content = content;
    await this.review();
    return { queueId: content.id, isPaused: content.isPaused };
  }

  /** A launch that has begun goes on. It is waited for, so that whoever then stops every session finds its process too. */
  async pause(): Promise<void> {
    await this.change((content) => Object.assign(content, { isPaused: true }));
    if (this.launches.underWay) await this.parts.launcher.settled();
  }

  resume(): Promise<void> {
    return this.change((content) => {
      Object.assign(content, { isPaused: false, pausedAgents: [] });
      this.emit("resumed");
    });
  }

  /** An entry that has its result keeps it, and an id that the queue no longer has is ignored. */
  remove(entryIds: readonly string[]): Promise<void> {
    return this.change((content) => {
      const named = content.entries.filter(({ id }) => entryIds.includes(id));
      const started = named.find((entry) => isAtWork(entry) && !entry.isLaunching);
      if (started) {
        throw new Refusal("conflict", `${started.task.start.task.key} has started already. Stop its session instead.`);
      }
      this.removeAll(named);
    });
  }

  async stop(): Promise<void> {
    const { content } = this;
    if (!content) return;
    this.follow(content);
    const records = this.ownRecords(content);
    const stopped = content.entries.filter(mayBeRemoved).flatMap((entry) => latestRecord(entry, records) ?? []);
    // Work that was handed back stays, since it is still to be reviewed.
    const checked = stopped.filter(isBeingChecked).map(({ brief }) => brief?.id);
    this.removeAll(content.entries.filter(({ taskId }) => !checked.includes(taskId)));
    // The agents are stopped even if the disk is too full to store the rest.
    const stops = Promise.all(stopped.map((record) => this.stopProcess(record)));
    await Promise.all([stops, this.change(() => undefined)]);
  }

  /** Starts no entry of that agent until `resumeAgent`. It replaces an earlier pause, and outlasts a restart. */
  pauseAgent(pause: AgentPause): void {
    this.setAgentPause(pause.agent, [pause]);
  }

  resumeAgent(agent: Agent): void {
    this.setAgentPause(agent, []);
  }

  /** Says that the run needs its person although its record does not show it, or with no `need` that it no longer does. */
  markNeed(record: SessionRecord, need: EntryNeed | undefined): void {
    const entry = this.findEntry(record);
    if (!entry) return;
    entry.marked = need && { commandId: record.commandId, need };
    void this.review();
  }

  /** For a new link, and for the server's word that it may now answer differently. */
  askServer({ isNewLink = false } = {}): void {
    if (isNewLink) this.sent = "";
    this.holds.outdate();
    void this.review();
  }

  /** For when the pairing has ended: nothing that one account approved starts under the next. */
  abandon(): void {
    this.content = undefined;
    this.store.clear();
    this.parts.keepAwake.review();
  }

  /** Resolves when the queue has acted on all that happened before. It never fails. */
  review(): Promise<void> {
    if (!this.hasStarted || !this.content) return Promise.resolve();
    this.isReviewDue = true;
    this.reviewing ??= this.reviewWhileDue();
    return this.reviewing;
  }

  private async reviewWhileDue(): Promise<void> {
    while (this.isReviewDue) {
      // An event's other subscribers go first, since one of them may pause an agent.
      await nextTurn();
      this.isReviewDue = false;
      await this.reconcile().catch((error: unknown) => this.logFault(error));
    }
    this.reviewing = undefined;
  }

  private async reconcile(): Promise<void> {
    const { content } = this;
    if (!content) return;
    const { connection } = this.parts.link;
    if (connection && connection.pairing.computerId !== content.computerId) return this.abandon();
    // Nothing starts on an old answer.
    if (this.plan(content).start && !this.launches.underWay) this.holds.outdate();
    if (this.isOnline() && this.holds.isDue(content.entries)) {
      const isAnswered = await this.holds.ask(content.entries);
      if (this.content) this.follow(this.content);
      if (this.content !== content || (isAnswered && this.holds.isDue(content.entries))) {
        this.isReviewDue = true;
        return;
      }
    }
    let planned = this.plan(content);
    if (this.launches.judgeRefusals(({ id }) => planned.statuses.get(id)?.reason?.type === "next")) {
      planned = this.plan(content);
    }
    this.endEntries(content, planned);
    this.launchNext(content, planned);
    this.announce(content);
  }

  /** After a sleep the relay's time is behind, until a new link has brought the server's. */
  private isOnline(): boolean {
    return this.parts.link.connection !== undefined && !this.parts.clock.hasSlipped();
  }

  private entries(): Entry[] {
    return this.content?.entries ?? [];
  }

  private ownRecords({ computerId }: QueueContent): SessionRecord[] {
    return this.parts.records.list().filter((record) => record.computerId === computerId);
  }

  private findEntry(record: SessionRecord): Entry | undefined {
    const { content } = this;
    const entry = content?.entries.find(({ taskId, status }) => taskId === record.brief?.id && !isFinal(status.state));
    return content && entry && latestRecord(entry, this.ownRecords(content)) === record ? entry : undefined;
  }

  private follow(content: QueueContent): void {
    const { records, questions, clock } = this.parts;
    const own = this.ownRecords(content);
    for (const entry of content.entries) {
      if (entry.isLaunching && this.launches.underWay !== entry) {
        entry.isLaunching = (records.launchedBy(entry.commandId)?.process ?? "launching") === "launching";
      }
      if (entry.isLaunching) continue;
      const record = latestRecord(entry, own);
      const isAsking = record?.process === "live" && questions.isAwaited(record);
      followRun(entry, record && { record, isAsking, isExpired: timeOf(entry.approval, clock.now()) === "expired" });
    }
    for (const entry of content.entries.filter(({ met }) => met.length > 0)) {
      const atWork = content.entries.filter((other) => isUnfinished(other.status.state) && waitsFor(entry, other));
      entry.met = entry.met.filter((key) => !atWork.some(({ task }) => task.start.task.key === key));
    }
  }

  private plan(content: QueueContent): Schedule {
    const { records, settings, projects, proofs, clock } = this.parts;
    this.follow(content);
    const live = records.withProcess("live");
    const terminalOf = ({ sessionId }: Entry): SessionRecord | undefined =>
      live.find((record) => record.sessionId === sessionId);
    const waiting = content.entries.filter(({ status }) => status.state === "waiting");
    const trusted = [...new Set(waiting.map(({ approval }) => approval))].filter((one) => proofs.isStillAllowed(one));
    const projectIds = new Set(waiting.map(({ task }) => task.start.project.id));
    const folders = new Map([...projectIds].map((id) => [id, projects.find(id)]));
    const entries = content.entries.map((entry): Candidate => {
      const { id, status, met, approval, sessionId } = entry;
      const { project, task, agent, buildsOn } = entry.task.start;
      const record = sessionId ? records.get(sessionId) : undefined;
      const hasFolder = isAtWork(entry) || (status.state === "needs_person" && record?.process === "live");
      const isInFolder = hasFolder && record !== undefined && !record.worktree;
      const set = folders.get(project.id);
      return {
        ...{ id, workspaceId: project.workspaceId, key: task.key, agent, state: status.state, buildsOn, met },
        isProven: entry.isProven === true,
        isLost: sessionId !== undefined,
        beginsAt: approval.beginsAt,
        time: timeOf(approval, clock.now()),
        isTrusted: trusted.includes(approval),
        hold: this.launches.isBackingOff(entry) ? undefined : this.holds.of(entry),
        folder: isInFolder ? record.folder : (set?.taskFolders[task.key] ?? set?.folder),
        isInFolder,
        asksTrust: status.need === "trust",
      };
    });
    const willClose = (entry: Entry): boolean => hasResult(entry.status.state) && terminalOf(entry) !== undefined;
    // A reviewer starts while its author's terminal is still open, so one terminal is kept for it.
    const hasReviewer = [...folders.values()].some((set) => (set?.reviewer ?? "off") !== "off");
    const terminals = Math.max(settings.maxSessions() - Number(hasReviewer), 1);
    return schedule({
      ...content,
      entries,
      isOnline: this.isOnline(),
      freeTerminals: terminals - live.length,
      willFreeTerminal: content.entries.some(willClose) || live.some(({ review }) => review),
    });
  }

  /** An entry that wanted its person has had them, once its task is done or canceled. */
  private endEntries({ entries }: QueueContent, { statuses }: Schedule): void {
    for (const entry of entries.filter(heedsServer)) {
      const [status, hold] = [statuses.get(entry.id), this.holds.of(entry)];
      if (status && isFinal(status.state)) entry.status = status;
      else if (hold?.type === "drop") entry.status = { state: "dropped", cause: hold.cause };
    }
  }

  private launchNext(content: QueueContent, { start }: Schedule): void {
    const { launches } = this;
    const isFree = !launches.underWay && this.isOnline();
    const interrupted = content.entries.find(({ isLaunching }) => isLaunching);
    const entry = isFree ? (interrupted ?? content.entries.find(({ id }) => id === start)) : undefined;
    // What is not on disk must not be begun, so a full disk shows here first.
    this.store.write(content);
    if (!entry) return;
    if (!interrupted) launches.begin(entry);
    this.store.write(content);
    void launches
      .carryOut(entry, () => this.entries(), interrupted !== undefined)
      .then((hasOutcome) => (hasOutcome ? this.review() : undefined));
  }

  private describe(content: QueueContent, { statuses, isAtRest }: Schedule): QueueState {
    const { id, atOnce, isPaused, pausedAgents } = content;
    const entries = content.entries.map((entry): QueueEntry => {
      const { project, task, agent, buildsOn, model, effort, base, fromUpstream } = entry.task.start;
      const approved = { model, effort, base, fromUpstream, revision: entry.task.revision };
      const { beginsAt, endsAt } = entry.approval;
      const isCutOff = entry.isLaunching && entry.status.state === "running" && !this.isOnline();
      const status: EntryStatus = isCutOff
        ? { state: "waiting", reason: { type: "server" } }
        : (statuses.get(entry.id) ?? entry.status);
      const names = { workspaceId: project.workspaceId, projectId: project.id, taskId: task.id, key: task.key };
      const { id, sessionId } = entry;
      return { id, ...names, agent, buildsOn, approved, beginsAt, endsAt, sessionId, ...status };
    });
    return { id, atOnce, isPaused, isAtRest, pausedAgents, entries };
  }

  /** The server is sent only the latest state, so none piles up in the outbox while it is away. */
  private announce(content: QueueContent): void {
    const { link, outboxSender, keepAwake } = this.parts;
    const state = this.describe(content, this.plan(content));
    const json = JSON.stringify(state);
    if (link.connection && json !== this.sent) {
      outboxSender.report({ type: "queue", queue: state });
      this.sent = json;
    }
    if (json === this.announced) return;
    this.announced = json;
    this.isAtRest = state.isAtRest;
    keepAwake.review();
    this.emit("changed", state);
  }

  private async change(apply: (content: QueueContent) => void): Promise<void> {
    const { content } = this;
    if (!content) return;
    this.follow(content);
    apply(content);
    this.store.write(content);
    await this.review();
  }

  private removeAll(entries: Entry[]): void {
    for (const entry of entries.filter(mayBeRemoved)) entry.status = { state: "removed" };
  }

  /** A launch that has its record is past its last look at the entry, so its process is waited for. */
  private async stopProcess(record: SessionRecord): Promise<void> {
    if (record.process === "launching") await this.parts.launcher.settled();
    await this.parts.processes.stop(record);
  }

  private setAgentPause(agent: Agent, pauses: AgentPause[]): void {
    if (!this.content) return;
    this.content.pausedAgents = [...this.content.pausedAgents.filter((pause) => pause.agent !== agent), ...pauses];
    void this.review();
  }

  /** The timer would repeat a lasting fault without end. */
  private logFault(error: unknown): void {
    const fault = `The queue cannot go on: ${messageOf(error)}`;
    if (fault !== this.lastFault) this.parts.log(fault);
    this.lastFault = fault;
  }
}

export function reviewQueue(queue: Pick<Queue, "review">): Subscriber {
  const review = (): void => void queue.review();
  return {
    name: "queue",
    on: {
      launched: review,
      activity_changed: review,
      asked: review,
      answered: review,
      handed_back: review,
      checks_settled: review,
      ended: review,
    },
  };
}
