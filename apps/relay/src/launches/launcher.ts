/** Launches a session: check, make its worktree, number its run, end its task's earlier process, spawn. */

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { RunIdentity } from "@handback/protocol/link/facts";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import type { Reviewed } from "@handback/protocol/review/changes";
import { firstMessage, REVIEW_FILES, reviewerMessage, sentBackMessage } from "@handback/protocol/sessions/guidance";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Brief } from "@handback/protocol/tasks/brief";
import { excerpt } from "@handback/protocol/wording";
import pLimit from "p-limit";
import { exactly } from "../agents/autonomy.ts";
import { requestFor, sessionRequest } from "../agents/spawn-request.ts";
import type { ProgramToRun, SpawnRequest } from "../keeper/contract.ts";
import { Unanswered } from "../link/connection.ts";
import { Postponed } from "../policy/job-runner.ts";
import { taskOf } from "../policy/launch-action.ts";
import type { Proofs } from "../policy/proofs.ts";
import { messageOf, printableLine } from "../printable.ts";
import { openLink } from "../programs/open-link.ts";
import type { Meter } from "../sessions/meter.ts";
import type { Processes } from "../sessions/processes.ts";
import { type SessionRecord, stateAfter } from "../sessions/records.ts";
import { filesFolder } from "../store/session-files.ts";
import { continuedBy, planApp } from "./app-launch.ts";
import {
  type Assignment,
  agentAdapter,
  type CheckParts,
  findAuthor,
  type LaunchPlan,
  noSuchPlace,
  prepareLaunch,
} from "./check-launch.ts";
import { cloudMessage } from "./cloud-message.ts";
import { type LaunchFiles, withLaunchFiles } from "./launch-files.ts";
import { findStartCommit, type Location, pendingSetup } from "./location.ts";
import {
  addRecord,
  claimRun,
  type LaunchJob,
  type RunParts,
  reportOpened,
  runWithoutTask,
  type Traits,
} from "./open-run.ts";

type Parts = CheckParts &
  RunParts & {
    processes: Processes;
    meter: Pick<Meter, "read">;
    proofs: Pick<Proofs, "checkStillAllowed">;
    readAssignment(author: SessionRecord): Promise<Assignment>;
    /** It does not throw. */
    keepReviewed(sessionId: string, reviewed: Reviewed): Promise<void>;
  };

/** What fits a terminal's title. */
const NAME_CHARACTERS = 80;

function traitsOf(plan: LaunchPlan, setup?: ProgramToRun): Traits {
  if (plan.assignment) return { autonomy: exactly("asks"), isSettingUp: false, review: plan.assignment.review };
  return {
    autonomy: plan.adapter.modes.predict(plan, plan.userArguments),
    isSettingUp: setup !== undefined,
  };
}

export class Launcher {
  private readonly queue = pLimit(1);

  constructor(private readonly parts: Parts) {}

  /** Launches take turns, so that two cannot both take the last place. */
  launch(job: LaunchJob, wasInterrupted: boolean): Promise<SessionRecord> {
    return withLaunchFiles(this.parts, job, (files) => this.inTurn(() => this.launchNow(job, wasInterrupted, files)));
  }

  /** Asks only when its turn has come, so the answer counts every launch before it. */
  launchUnless(job: LaunchJob, isHeldBack: () => Promise<boolean>): Promise<SessionRecord | undefined> {
    return withLaunchFiles(this.parts, job, (files) =>
      this.inTurn(async () => ((await isHeldBack()) ? undefined : this.launchNow(job, false, files))),
    );
  }

  /** For whatever else must not happen in the middle of a launch. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.queue(() =>
      work().catch((error: unknown) => {
        // A dropped link is no reason to ask the login shell again, for each launch that waits.
        if (!(error instanceof Unanswered)) this.parts.environments.forget();
        throw error;
      }),
    );
  }

  /** Waits for the launches under way. */
  settled(): Promise<void> {
    return this.queue(() => undefined);
  }

  private async launchNow(job: LaunchJob, wasInterrupted: boolean, files?: LaunchFiles): Promise<SessionRecord> {
    const { parts } = this;
    const { records, processes, clock, projects } = parts;
    const { action } = job;
    const task = taskOf(action);
    let record = records.launchedBy(job.id);
    if (record && record.process !== "launching") return record;
    const resumed = continuedBy(parts, action);
    if (!record && resumed && resumed.process !== "ended") return resumed;
    let run: RunIdentity | undefined;
    try {
      if (clock.now() >= job.expiresAt) throw new Refusal("conflict", "The start was held up too long. Start again.");
      parts.proofs.checkStillAllowed(job);
      job.checkWanted?.();
      await files?.fetched;
      const plan = await prepareLaunch(parts, action);
      if (action.type === "second_opinion") plan.assignment = await parts.readAssignment(findAuthor(parts, action));
      if (action.type === "send_back") plan.isSentBackInto = action.sameConversation;
      if (!record) {
        // Git is asked while the server works.
        const [numbered, startCommit, app] = await Promise.all([
          task ? claimRun(parts, job, task, plan) : runWithoutTask(parts, job),
          findStartCommit(parts, plan),
          planApp(parts, action, plan.environment),
        ]);
        run = numbered;
        // The server chooses how long its answer takes.
        parts.proofs.checkStillAllowed(job);
        await this.endEarlier(task);
        if (action.type === "send_back" && action.reviewed) await parts.keepReviewed(action.sessionId, action.reviewed);
        job.checkWanted?.();
        const transcriptFolder = agentAdapter(plan.adapter.agent)?.transcriptFolder(plan);
        record = addRecord(parts, job, run, { ...plan, startCommit, transcriptFolder, app }, traitsOf(plan));
      }
      files?.giveTo(record.sessionId);
      if (!task) reportOpened(parts, job, record);
      await (task && record.where === "desktop" ? this.openApp(record, task, plan) : this.spawn(record, plan));
      return record;
    } catch (error) {
      if (error instanceof Unanswered) throw error;
      const fallback = { folder: projects.find(action.project.id)?.folder ?? "" };
      if (task && wasInterrupted && !record) run ??= await this.recoverClaim(job, task, resumed ?? fallback);
      try {
        if (run && !record) {
          await this.endEarlier(task).catch(() => undefined);
          record = addRecord(parts, job, run, records.get(run.sessionId) ?? fallback);
        }
        if (record) processes.reportUnstarted(record, messageOf(error));
      } catch (unrecorded) {
        // As on a full disk. Were the job to end here, the server's session would be starting for good.
        throw task ? new Postponed(unrecorded) : unrecorded;
      }
      throw error;
    }
  }

  /** The interrupted try may have made a session, which must not be left starting. Claiming again names it. */
  private async recoverClaim(job: LaunchJob, task: Brief, location: Location): Promise<RunIdentity | undefined> {
    try {
      return await claimRun(this.parts, job, task, location);
    } catch (error) {
      if (error instanceof Unanswered || !isRefusal(error)) throw error;
      return undefined;
    }
  }

  /** Before the new record is added, since work that is sent back takes the place of its earlier run's. */
  private async endEarlier(task: Brief | null): Promise<void> {
    const { records, processes, meter } = this.parts;
    for (const earlier of records.withProcess("live").filter(({ brief }) => task && brief?.id === task.id)) {
      await processes.stop(earlier);
      await meter.read(earlier);
    }
  }

  /** The link only fills in the app's prompt, so opening it a second time after a crash starts nothing twice. */
  private async openApp(record: SessionRecord, task: Brief, plan: LaunchPlan): Promise<void> {
    const link = agentAdapter(record.agent)?.desktopLink?.(firstMessage(task.key, record.sessionId), plan.folder);
    if (!link) throw noSuchPlace(record.agent, "desktop");
    await openLink(plan.executable, link, plan.environment);
    this.parts.records.change(record, { process: "ended", state: stateAfter(record, "opened") });
  }

  private request(record: SessionRecord, plan: LaunchPlan, mcpUrl: string): SpawnRequest {
    const { paths } = this.parts;
    const { commandId: id, agent, brief, label, project, sessionId, conversationId } = record;
    if (brief && record.where === "cloud") {
      const invocation = agentAdapter(agent)?.cloudInvocation?.(cloudMessage(brief, sessionId), plan.userArguments);
      if (!invocation) throw noSuchPlace(agent, "cloud");
      return requestFor({ ...plan, id }, invocation);
    }
    const name = brief ? `${brief.key} ${brief.title}` : `${project.key} ${label ?? shortId(sessionId)}`;
    const privately = (file: string): string => join(paths.runs, id, file);
    const asReviewer = plan.assignment && {
      isReviewer: true,
      files: plan.assignment.files,
      setup: undefined,
      firstMessage: reviewerMessage(privately(REVIEW_FILES.task), privately(REVIEW_FILES.diff)),
    };
    return sessionRequest(paths, {
      ...plan,
      id,
      environment: { ...plan.environment, ...(record.app && { PORT: String(record.app.port) }) },
      mcpUrl: plan.whyUnconnected ? undefined : mcpUrl,
      setup: this.setupFor(record),
      // A reviewer reads the files that its author was given.
      filesFolder: agent === "shell" ? undefined : filesFolder(paths, record.review?.sessionId ?? sessionId),
      conversationId,
      conversationName: excerpt(printableLine(name), NAME_CHARACTERS),
      firstMessage: brief ? (plan.isSentBackInto ? sentBackMessage : firstMessage)(brief.key, sessionId) : undefined,
      ...asReviewer,
    });
  }

  /** Not while another session's is under way there, since two installs in one folder spoil each other. */
  private setupFor({ project, folder }: SessionRecord): string | undefined {
    const isUnderWay = this.parts.records
      .withProcess("live")
      .some((each) => each.isSettingUp && each.folder === folder);
    return isUnderWay ? undefined : pendingSetup(this.parts, project.id, folder);
  }

  private async spawn(record: SessionRecord, plan: LaunchPlan): Promise<void> {
    const { processes, records, projects, setups, log } = this.parts;
    const { keeper, mcpUrl } = await processes.reachKeeper();
    const request = this.request(record, plan, mcpUrl);
    if (plan.whyUnconnected) log(`Session ${shortId(record.sessionId)} starts unconnected: ${plan.whyUnconnected}`);
    if (!projects.find(record.project.id)?.setup) setups.markDone(plan.folder);
    const traits = traitsOf(plan, request.setup);
    // Most records have them already, and the agent would wait for the disk a second time.
    if (!isDeepStrictEqual({ ...record, ...traits }, record)) records.change(record, traits);
    await keeper.call("spawn", request);
    processes.markLive(record);
  }
}
