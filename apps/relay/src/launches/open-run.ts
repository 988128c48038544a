/** Numbers a launch's run and records it. The server numbers a task's runs, and the relay all others. */

import { randomUUID } from "node:crypto";
import type { LaunchAction } from "@handback/protocol/commands/actions";
import type { CallInput } from "@handback/protocol/link/calls";
import type { Asker, RunIdentity } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";
import type { Clock } from "../link/cloud-clock.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { Unanswered } from "../link/connection.ts";
import type { OutboxSender } from "../link/outbox-sender.ts";
import { placeOf, taskOf } from "../policy/launch-action.ts";
import type { Identity, Job } from "../policy/ledger.ts";
import { runOf, type SessionRecord, type SessionRecords } from "../sessions/records.ts";
import { pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { Settings } from "../store/settings.ts";
import { continuedBy } from "./app-launch.ts";
import { agentOf, keepsConversation, modelOf } from "./check-launch.ts";
import type { Location } from "./location.ts";

export interface RunParts {
  paths: Paths;
  settings: Pick<Settings, "hasAgentTools">;
  records: SessionRecords;
  link: Pick<CloudLink, "connection">;
  outboxSender: Pick<OutboxSender, "report" | "caughtUp">;
  clock: Clock;
}

export interface LaunchJob extends Omit<Job, "action"> {
  action: LaunchAction;
  /** How many agents lie between the user and the session. None unless given. */
  depth?: number;
  /** For a queue's start: what its claim tells the server. */
  queued?: CallInput<"claim_run">["queued"];
  /** Throws if whoever launches it no longer wants to. */
  checkWanted?(): void;
}

export type Traits = Pick<SessionRecord, "autonomy" | "isSettingUp" | "review">;

function askersOf({ askedBy, allowedBy }: LaunchJob): { askedBy: Asker; allowedBy: Asker | undefined } {
  const asAsker = ({ name, proof }: Identity): Asker => ({ name, proof });
  return { askedBy: asAsker(askedBy), allowedBy: allowedBy && asAsker(allowedBy) };
}

/** Any other session's record would be replaced, its conversation resumed, and the orders for it sent to this process. */
function fitsLaunch({ records }: RunParts, action: LaunchAction, { workspaceId, sessionId }: RunIdentity): boolean {
  if (workspaceId !== action.project.workspaceId) return false;
  return "sessionId" in action ? sessionId === action.sessionId : !records.get(sessionId);
}

export async function claimRun(parts: RunParts, job: LaunchJob, task: Brief, location: Location): Promise<RunIdentity> {
  const { action } = job;
  const { link, outboxSender } = parts;
  const agent = agentOf(parts, action);
  if (agent === "shell") throw new Error("A shell is never on a task.");
  await outboxSender.caughtUp();
  // A launch that was allowed outlasts a link that drops before its claim.
  if (!link.connection) throw new Unanswered("The link to the Handback server dropped.");
  const run = await link.connection.call("claim_run", {
    commandId: job.id,
    workspaceId: action.project.workspaceId,
    taskId: task.id,
    taskKey: task.key,
    agent,
    ...modelOf(parts, action),
    where: placeOf(action),
    folder: location.folder,
    worktree: location.worktree,
    base: location.base,
    remarks: location.remarks,
    ...askersOf(job),
    queued: job.queued,
    resume: action.type === "resume" ? action.sessionId : undefined,
    sendBack:
      action.type === "send_back"
        ? { sessionId: action.sessionId, reportId: action.reportId, reply: action.task.reply }
        : undefined,
  });
  if (fitsLaunch(parts, action, run)) return run;
  throw new Refusal("refused", "The server answered with another session than this launch is for.");
}

export function runWithoutTask(parts: RunParts, { action }: LaunchJob): RunIdentity {
  const earlier = continuedBy(parts, action);
  if (earlier) return { ...runOf(earlier), run: earlier.run + 1 };
  return { workspaceId: action.project.workspaceId, sessionId: randomUUID(), run: 1 };
}

function labelOf(action: LaunchAction): string | undefined {
  if (action.type === "second_opinion") return `Second opinion on ${action.taskKey}`;
  return action.type === "new_session" ? action.label : undefined;
}

export function addRecord(
  parts: RunParts,
  { id, action, depth = 0 }: LaunchJob,
  run: RunIdentity,
  {
    folder,
    worktree,
    worktreeId,
    startCommit,
    base,
    builtOn,
    remarks,
    transcriptFolder,
    app,
  }: Location & Pick<SessionRecord, "transcriptFolder" | "app">,
  traits?: Traits,
): SessionRecord {
  const { records, clock, settings } = parts;
  const earlier = records.get(run.sessionId);
  const resumed = action.type === "resume" ? earlier : undefined;
  const brief = taskOf(action);
  return records.add({
    ...run,
    commandId: id,
    computerId: pairingFile(parts.paths).read()?.computerId,
    project: action.project,
    brief,
    label: labelOf(action) ?? (app ? `App of ${app.task.key}` : earlier?.label),
    app,
    agent: agentOf(parts, action),
    ...modelOf(parts, action),
    where: placeOf(action),
    folder,
    worktree,
    worktreeId,
    startCommit,
    base,
    builtOn: builtOn ?? earlier?.builtOn,
    remarks,
    seenWork: earlier?.seenWork,
    sentBackChecks: action.type === "send_back" ? action.checkRunId : resumed?.sentBackChecks,
    sentBackFeedback: action.type === "send_back" ? action.feedback : resumed?.sentBackFeedback,
    depth,
    hasAgentTools: settings.hasAgentTools(),
    conversationId: earlier && keepsConversation(action) ? earlier.conversationId : randomUUID(),
    transcriptFolder,
    ...traits,
    startedAt: clock.now(),
    process: "launching",
    state: brief ? "starting" : "running",
    images: { total: earlier?.images.total ?? 0, coming: resumed?.images.coming ?? 0 },
    conversationTokens: earlier?.conversationTokens,
    usage: earlier?.usage,
  });
}

/** For a session with no task. The server takes a repeat as the same. */
export function reportOpened({ outboxSender }: RunParts, job: LaunchJob, record: SessionRecord): void {
  const { project, agent, label, folder, worktree, review } = record;
  const described = {
    projectId: project.id,
    agent,
    label,
    folder,
    worktree,
    appTaskId: record.app?.task.id,
    reviewedSessionId: review?.sessionId,
  };
  outboxSender.report({ type: "opened", ...runOf(record), ...described, ...askersOf(job) });
}
