/** Follows each session's process through the keeper, and tells the server what becomes of it. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { type Activity, shortId } from "@handback/protocol/sessions/vocabulary";
import { promptHookHandlers } from "../agents/prompt-hooks.ts";
import { KEEPER_SCRIPT } from "../installation.ts";
import type { Handlers } from "../ipc/peer.ts";
import { connectToKeeper, type KeeperPeer, startKeeper } from "../keeper/client.ts";
import { type Exit, KEEPER_VERSION, type ProgramStatus, type RelayMethods } from "../keeper/contract.ts";
import { endProcesses } from "../keeper/end-processes.ts";
import { messageOf } from "../printable.ts";
import type { Relay } from "../relay.ts";
import { type Ending, endingOf, exitFolder } from "./endings.ts";
import { runOf, type SessionRecord, stateAfter } from "./records.ts";

type Parts = Pick<
  Relay,
  | "paths"
  | "program"
  | "records"
  | "outboxSender"
  | "environments"
  | "questions"
  | "prompts"
  | "meter"
  | "setups"
  | "clock"
  | "log"
>;

/** Time for someone to make room on a full disk. */
const RETRY_MILLISECONDS = 15_000;

interface Adopted {
  keeper: KeeperPeer;
  mcpUrl: string;
}

function activityOf({ state, kind }: ProgramStatus): Activity {
  if (state === "blocked" && kind === "trust") return "waiting_trust";
  if (state === "blocked") return kind === "permission" ? "waiting_permission" : "waiting_answer";
  return state === "working" ? "working" : "idle";
}

export class Processes {
  private adopted: Adopted | undefined;
  private turn: Promise<unknown> = Promise.resolve();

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
    if (record.process === "launching") this.parts.records.change(record, { process: "live" });
  }

  setActivity(record: SessionRecord, activity: Activity): void {
    if (record.process === "ended") return;
    this.parts.meter.hear(record, activity);
    if (record.activity === activity) return;
    this.parts.outboxSender.report({ type: "activity", ...runOf(record), activity });
    this.parts.records.change(record, { activity });
  }

  reportUnstarted(record: SessionRecord, reason: string): void {
    this.end(record, { how: "unstarted", reason: storableTail(reason, LIMITS.summary) });
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }

  private async takeOver(keeper: KeeperPeer | null): Promise<void> {
    keeper?.serve<RelayMethods>({
      status: ({ id, status }) => this.hearStatus(id, status),
      conversation: ({ id, conversationId }) => this.hearConversation(id, conversationId),
      prompts: ({ id, prompts }) => {
        const record = this.parts.records.launchedBy(id);
        if (record) this.parts.prompts.hear(record, prompts);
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

  private hearStatus(id: string, status: ProgramStatus): void {
    const record = this.parts.records.launchedBy(id);
    if (!record) return;
    this.markSetupDone(record);
    this.setActivity(record, activityOf(status));
  }

  /** For any sign of the program itself, which starts only after its setup has succeeded. */
  private markSetupDone(record: SessionRecord): void {
    if (!record.isSettingUp) return;
    this.parts.setups.markDone(record.folder);
    this.parts.records.change(record, { isSettingUp: false });
  }

  private hearConversation(id: string, conversationId: string): void {
    const record = this.parts.records.launchedBy(id);
    if (record && record.conversationId !== conversationId) this.parts.records.change(record, { conversationId });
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
    if (exit?.conversationId) this.hearConversation(id, exit.conversationId);
    if (record && exit && !exit.isOfSetup) this.markSetupDone(record);
    if (record) this.end(record, endingOf(record, exit, this.parts.clock.now()));
    if (exit) file.remove();
  }

  private end(record: SessionRecord, ending: Ending): void {
    if (record.process === "ended") return;
    const { outboxSender, records, environments, questions, meter, log } = this.parts;
    const { how, ...details } = ending;
    const hasFailed = ending.reason !== undefined;
    if (hasFailed) environments.forget();
    outboxSender.report({ type: "ended", ...runOf(record), ...ending });
    const step = hasFailed ? "failed" : record.where === "cloud" ? "opened" : "stopped";
    // With no task it counted as running from its launch.
    const state = hasFailed && !record.brief ? "failed" : stateAfter(record, step);
    records.change(record, { process: "ended", state, activity: undefined, ...details });
    questions.forget(record);
    this.parts.prompts.hear(record, []);
    meter.hear(record, undefined);
    log(`Session ${shortId(record.sessionId)} ended: ${how}${ending.exitCode ? `, code ${ending.exitCode}` : ""}.`);
  }
}
