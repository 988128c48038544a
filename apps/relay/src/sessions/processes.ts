/** Follows each session's process through the keeper, and tells the server what becomes of it. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { type Activity, isModelFault, type ModelFault, shortId } from "@handback/protocol/sessions/vocabulary";
import pLimit from "p-limit";
import { promptHookHandlers } from "../agents/adapters.ts";
import { KEEPER_SCRIPT } from "../installation.ts";
import type { Handlers } from "../ipc/peer.ts";
import { connectToKeeper, type KeeperPeer, startKeeper } from "../keeper/client.ts";
import { type Exit, KEEPER_VERSION, type ProgramStatus, type RelayMethods } from "../keeper/contract.ts";
import { endProcesses } from "../keeper/end-processes.ts";
import { Stopwatch } from "../keeper/stopwatch.ts";
import type { Clock } from "../link/cloud-clock.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import type { Setups } from "../worktrees/setups.ts";
import { afterSwitch } from "./conversation-list.ts";
import { type Ending, endingOf, exitFolder } from "./endings.ts";
import type { SessionEvents } from "./events.ts";
import type { Prompts } from "./prompts.ts";
import { runOf, type SessionEvent, type SessionRecord, type SessionRecords, stateAfter } from "./records.ts";

interface Parts {
  paths: Paths;
  program: string;
  records: SessionRecords;
  events: Pick<SessionEvents, "publish">;
  outboxSender: Reporter;
  prompts: Pick<Prompts, "update">;
  setups: Pick<Setups, "markDone">;
  clock: Clock;
  log: Log;
}

/** Time for someone to make room on a full disk. */
const RETRY_MILLISECONDS = 15_000;

interface Adopted {
  keeper: KeeperPeer;
  mcpUrl: string;
}

/** An error counts as idle until the transcript has said which kind it is. */
function activityOf({ state, kind }: ProgramStatus): Activity {
  if (state === "blocked" && kind === "trust") return "waiting_trust";
  if (state === "blocked" && kind === "auth") return "waiting_sign_in";
  if (state === "blocked") return kind === "permission" ? "waiting_permission" : "waiting_answer";
  return state === "working" ? "working" : "idle";
}

export class Processes {
  private adopted: Adopted | undefined;
  private readonly inTurn = pLimit(1);
  private readonly stopwatches = new WeakMap<SessionRecord, Stopwatch>();
  /** Those whose status this relay has heard. The first that it hears may be one that an earlier relay had. */
  private readonly heard = new WeakSet<SessionRecord>();

  constructor(
    private readonly parts: Parts,
    private readonly serveMcp: Handlers<RelayMethods>["mcp"],
  ) {}

  /** Takes over the sessions of a running keeper, and reports those that ended while no relay was there. */
  adopt(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.adopted) await this.takeOver(await connectToKeeper(this.parts.paths));
    });
  }

  /** Starts the keeper if there is none. */
  reachKeeper(): Promise<Adopted> {
    const { paths } = this.parts;
    return this.inTurn(async () => {
      if (!this.adopted) await this.takeOver(await connectToKeeper(paths));
      if (!this.adopted) await this.takeOver(await startKeeper(paths, KEEPER_SCRIPT));
      if (!this.adopted) throw new Refusal("unavailable", `The keeper ended at once. ${paths.keeperLog} may say why.`);
      return this.adopted;
    });
  }

  async stop(record: SessionRecord): Promise<void> {
    if (record.process === "launching") this.end(record, { how: "stopped" });
    await this.adopted?.keeper.call("stop", { id: record.commandId });
  }

  markLive(record: SessionRecord): void {
    if (record.process === "launching") this.parts.events.publish(record, { process: "live" }, { type: "launched" });
  }

  /** How long the run's program has said that it works. The keeper counts, and this count goes on from its last word. */
  workingTime(record: SessionRecord): Stopwatch {
    const { workingMilliseconds = 0, meteredMilliseconds = 0 } = record;
    const stopwatch = this.stopwatches.get(record) ?? new Stopwatch(Math.max(workingMilliseconds, meteredMilliseconds));
    this.stopwatches.set(record, stopwatch);
    return stopwatch;
  }

  markFault(record: SessionRecord, activity: ModelFault): void {
    this.parts.outboxSender.report({ type: "activity", ...runOf(record), activity });
    this.parts.events.publish(record, { activity }, { type: "activity_changed", activity });
  }

  reportUnstarted(record: SessionRecord, reason: string): void {
    this.end(record, { how: "unstarted", reason: storableTail(reason, LIMITS.summary) });
  }

  private async takeOver(keeper: KeeperPeer | null): Promise<void> {
    keeper?.serve<RelayMethods>({
      status: ({ id, status, workingMilliseconds }) => this.onStatus(id, status, workingMilliseconds),
      typing: ({ id }) => {
        const record = this.parts.records.launchedBy(id);
        if (!record) return;
        this.parts.outboxSender.report({ type: "typing", ...runOf(record) });
        this.parts.records.change(record, { touchedAt: Date.now() });
      },
      conversation: ({ id, conversationId }) => this.onConversation(id, conversationId),
      prompts: ({ id, prompts }) => {
        const record = this.parts.records.launchedBy(id);
        if (record) this.parts.prompts.update(record, prompts);
      },
      ...promptHookHandlers((id) => this.parts.records.launchedBy(id)?.agent),
      exited: ({ id }) => this.takeExit(id),
      mcp: this.serveMcp,
    });
    // A keeper that had nothing to keep may be on its way out.
    const found = await keeper?.call("adopt", null).catch(() => undefined);
    if (keeper && found) {
      if (found.version > KEEPER_VERSION) {
        keeper.close();
        const mend = `Upgrade the relay, or end them with: ${this.parts.program} stop --all`;
        throw new Refusal("conflict", `A newer Handback started the sessions on this computer. ${mend}`);
      }
      this.adopted = { keeper, mcpUrl: found.mcpUrl };
      void keeper.closed
        .then(() => {
          this.adopted = undefined;
          return this.adopt();
        })
        .catch((error: unknown) => this.parts.log(messageOf(error)));
    }
    await this.reconcile(found?.live ?? []);
  }

  private async reconcile(live: string[]): Promise<void> {
    const { records, paths } = this.parts;
    for (const id of exitFolder(paths).names()) this.takeExit(id);
    for (const record of records.withProcess("launching")) {
      if (live.includes(record.commandId)) this.markLive(record);
    }
    const lost = records.withProcess("live").filter(({ commandId }) => !live.includes(commandId));
    await Promise.all(
      lost.map(async ({ commandId }) => {
        await endProcesses(commandId);
        rmSync(join(paths.runs, commandId), { recursive: true, force: true });
        this.takeExit(commandId);
      }),
    );
  }

  private onStatus(id: string, status: ProgramStatus, keepersCount: number | undefined): void {
    const { records, events, outboxSender } = this.parts;
    const record = records.launchedBy(id);
    if (!record) return;
    this.markLive(record);
    this.markSetupDone(record);
    if (record.process === "ended") return;
    const stopwatch = this.workingTime(record);
    const activity = activityOf(status);
    stopwatch.set(activity === "working", keepersCount);
    // The working time also shows a whole turn that passed while no relay ran.
    const hasWorked = record.activity === "working" || stopwatch.read() > (record.workingMilliseconds ?? 0);
    // Claude Code never says that it works if the model's service refuses before the next screen is drawn.
    const hasError = status.state === "error";
    const hasEndedTurn = hasError || (hasWorked && (activity === "idle" || activity === "waiting_sign_in"));
    const isRepeat = !this.heard.has(record) && !hasWorked && activity === "idle" && isModelFault(record.activity);
    this.heard.add(record);
    if (isRepeat) return;
    const changes: Partial<SessionRecord> = { activity };
    const happened: SessionEvent[] = [];
    const hasChanged = record.activity !== activity;
    if (hasChanged || hasEndedTurn) outboxSender.report({ type: "activity", ...runOf(record), activity });
    if (hasChanged) happened.push({ type: "activity_changed", activity });
    if (hasEndedTurn) {
      changes.workingMilliseconds = stopwatch.read();
      happened.push({ type: "turn_ended", hasError });
    }
    if (happened.length > 0) events.publish(record, changes, ...happened);
  }

  /** For any sign of the program itself, which starts only after its setup has succeeded. */
  private markSetupDone(record: SessionRecord): void {
    if (!record.isSettingUp) return;
    this.parts.setups.markDone(record.folder);
    this.parts.records.change(record, { isSettingUp: false });
  }

  private onConversation(id: string, conversationId: string): void {
    const record = this.parts.records.launchedBy(id);
    if (!record || record.conversationId === conversationId) return;
    this.parts.records.change(record, { conversationId, conversations: afterSwitch(record, conversationId) });
  }

  private takeExit(id: string): void {
    try {
      this.recordExit(id);
    } catch (error) {
      this.parts.log(`The end of a session could not be recorded, and will be tried again: ${messageOf(error)}`);
      setTimeout(() => this.takeExit(id), RETRY_MILLISECONDS).unref();
    }
  }

  private recordExit(id: string): void {
    const file = exitFolder(this.parts.paths).file(id);
    const record = this.parts.records.launchedBy(id);
    let exit: Exit | undefined;
    try {
      exit = file.read();
    } catch (error) {
      this.parts.log(messageOf(error));
    }
    if (exit?.conversationId) this.onConversation(id, exit.conversationId);
    if (record && exit && !exit.isOfSetup) this.markSetupDone(record);
    if (record) this.end(record, endingOf(record, exit, this.parts.clock.now()), exit?.workingMilliseconds);
    if (exit) file.remove();
  }

  private end(record: SessionRecord, { privateOutput, ...ending }: Ending, keepersCount?: number): void {
    if (record.process === "ended") return;
    const { outboxSender, events, log } = this.parts;
    const { how, ...details } = ending;
    const hasFailed = ending.reason !== undefined;
    const stopwatch = this.workingTime(record);
    stopwatch.set(false, keepersCount);
    outboxSender.report({ type: "ended", ...runOf(record), ...ending });
    const step = hasFailed
      ? "failed"
      : record.where === "cloud"
        ? "opened"
        : record.review?.opinion
          ? "reviewed"
          : "stopped";
    // With no task it counted as running from its launch.
    const state = hasFailed && !record.brief ? "failed" : stateAfter(record, step);
    const changes = {
      lastOutput: privateOutput,
      ...details,
      state,
      wasLost: how === "lost" || undefined,
      activity: undefined,
      workingMilliseconds: stopwatch.read(),
    };
    events.publish(
      record,
      { ...changes, process: "ended" },
      { type: "ended", hasFailed, wasStopped: how === "stopped" && !record.supervised?.isClosing },
    );
    log(`Session ${shortId(record.sessionId)} ended: ${how}${ending.exitCode ? `, code ${ending.exitCode}` : ""}.`);
  }
}
