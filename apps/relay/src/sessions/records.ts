/** What this computer knows of each session that it launched. */

import { checkRun } from "@handback/protocol/checks/results";
import { projectIdentity } from "@handback/protocol/commands/order";
import { type LaunchedCaller, type RunIdentity, runIdentity } from "@handback/protocol/link/facts";
import { opinion } from "@handback/protocol/opinions/opinion";
import { Refusal } from "@handback/protocol/refusal";
import { OUTCOMES } from "@handback/protocol/reports/vocabulary";
import { objectId, outdatedPrerequisite, standing } from "@handback/protocol/review/changes";
import { APP_STATES } from "@handback/protocol/sessions/apps";
import { NO_TASK_YET } from "@handback/protocol/sessions/guidance";
import { nextState, type Step } from "@handback/protocol/sessions/transitions";
import { ACTIVITIES, SESSION_STATES, SUPERVISIONS } from "@handback/protocol/sessions/vocabulary";
import { type Brief, brief } from "@handback/protocol/tasks/brief";
import { modelChoice } from "@handback/protocol/tasks/fields";
import { PLACES, PROGRAMS } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { autonomy } from "../agents/autonomy.ts";
import type { Log } from "../store/log.ts";
import { pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import { removeFiles } from "../store/session-files.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { conversationsOf, listedConversation, withConversation } from "./conversation-list.ts";

/** Enough to look back over weeks of work, and few enough to read at every start. Those that can be resumed all stay. */
const ENDED_SESSIONS_KEPT = 200;

const tokens = z.object({ inputTokens: z.int(), cachedTokens: z.int(), outputTokens: z.int() });
const usage = tokens.extend({ workingMilliseconds: z.int() });

const sessionEvent = z.discriminatedUnion("type", [
  /** The run's process has started. A launch into a desktop app has no process, and so no events. */
  z.object({ type: z.literal("launched") }),
  z.object({ type: z.literal("activity_changed"), activity: z.enum(ACTIVITIES) }),
  /** The program has worked, and has stopped. `hasError` is what its status says, and not every CLI's does. */
  z.object({ type: z.literal("turn_ended"), hasError: z.boolean().optional() }),
  /** The agent waits for the answer to a new question. */
  z.object({ type: z.literal("asked") }),
  /** One of the agent's questions has an answer, which the agent may not have had yet. */
  z.object({ type: z.literal("answered") }),
  /** The agent's report is with the server, or in the outbox. */
  z.object({ type: z.literal("handed_back") }),
  /** The record's `checks` have their result, and no failure is with the agent. A project with no checks never has this. */
  z.object({ type: z.literal("checks_settled") }),
  /** The run has no process any more, or never got one. */
  z.object({ type: z.literal("ended"), hasFailed: z.boolean(), wasStopped: z.boolean().optional() }),
]);
export type SessionEvent = z.output<typeof sessionEvent>;

/** Work on an event that the subscriber of that name has yet to finish. */
const followUp = z.object({ name: z.string(), event: sessionEvent });
export type FollowUp = z.output<typeof followUp>;

/** The last changes that a session's worktree was seen to hold, and where they are known to have gone. */
const seenWork = z.object({
  head: objectId,
  tree: objectId,
  isPushed: z.boolean().optional(),
  /** A branch, and a commit of it that has the work. With `isRemote`, GitHub made that commit, and it may not be here yet. */
  mergedAt: z.object({ branch: z.string(), commit: objectId, isRemote: z.boolean().optional() }).optional(),
});
export type SeenWork = z.output<typeof seenWork>;

const app = z.object({ task: z.object({ id: z.uuid(), key: z.string() }), port: z.int(), state: z.enum(APP_STATES) });
export type App = z.output<typeof app>;

/** What a reviewer judges, and what has come of that. */
const review = z.object({
  /** The author's. */
  sessionId: z.uuid(),
  tree: objectId,
  doneWhen: brief.shape.doneWhen,
  opinion: opinion.optional(),
  /** How many of its turns have ended without an opinion. */
  silentTurns: z.int().optional(),
});
export type Review = z.output<typeof review>;

/** What the queue's supervisor keeps of a run, so that a new relay neither repeats nor forgets what it has done. */
const supervised = z.object({
  /** What the server was last told. */
  told: z.enum(SUPERVISIONS).nullable(),
  carryOns: z.int(),
  /** The run is left to its person for as long as its `sign` of life stays the same. */
  left: z.object({ need: z.enum(["quiet", "error", "silent"]), sign: z.string() }).optional(),
  /** The model's service has turned the agent away, and has not answered it since. Times are by the server's clock. */
  outage: z
    .object({
      cause: z.enum(["limit", "sign_in"]),
      since: z.int(),
      outputTokens: z.int(),
      tries: z.int(),
      retryAt: z.int().optional(),
    })
    .optional(),
  /** Its terminal is being closed because its work has settled, which calls nothing off. */
  isClosing: z.boolean().optional(),
});
export type Supervised = z.output<typeof supervised>;

const sessionRecord = runIdentity.extend({
  /** The command that launched this run. The keeper knows the process by it. */
  commandId: z.uuid(),
  /** The pairing that it was launched under. */
  computerId: z.uuid().optional(),
  project: projectIdentity,
  /** The task as it was approved, or as it was when the session took it. */
  brief: brief.nullable(),
  /** Set while the agent has not read a `brief` that replaced the one it had: the id of the message that says so. */
  unreadRevision: z.uuid().optional(),
  label: z.string().optional(),
  /** For a shell that runs a task's app. */
  app: app.optional(),
  /** For a reviewer, which has no `brief` since it is never the task's session. */
  review: review.optional(),
  agent: z.enum(PROGRAMS),
  ...modelChoice.shape,
  where: z.enum(PLACES),
  folder: z.string(),
  /** As the CLI last gave it, which for Codex is only the start of an id. */
  conversationId: z.string(),
  /** Those of all its runs. Read it with `conversationsOf`. */
  conversations: z.array(listedConversation).optional(),
  /** Its name. Left out for the project's or the task's own folder. */
  worktree: z.string().optional(),
  /** Tells that worktree from a later one in the same folder. */
  worktreeId: z.string().optional(),
  /** The local branch that a task's work is for. Without one, that is whichever the project's folder has checked out. */
  base: z.string().optional(),
  /** The keys of the tasks whose unmerged work its worktree began with, and those of them that have moved on since. */
  builtOn: z.array(z.string()).optional(),
  outdated: z.array(outdatedPrerequisite).optional(),
  /** What this run's start said that its worktree lacks. */
  remarks: z.array(z.string()).optional(),
  /** For one with no worktree: the folder's HEAD when its first run began. Null if there was no commit. */
  startCommit: z.string().nullable().optional(),
  seenWork: seenWork.optional(),
  /** What the server was last told in this run, and a digest of the repository as it was when that was checked. */
  standing: standing.optional(),
  standingDigest: z.string().optional(),
  /** The sessions whose work conflicts with its own, as the server was last told in this run. */
  conflictsWith: z.array(z.uuid()).optional(),
  /** The latest run of the project's checks on this run's work. */
  checks: checkRun.optional(),
  /** A digest of the lines that `checks` ran, and whether their failure may go back to the agent by itself. */
  checkedWith: z.string().optional(),
  mayMend: z.boolean().optional(),
  /** The run of checks whose failure its person sent back with this run. */
  sentBackChecks: z.uuid().optional(),
  /** The digest of the pull request's feedback that was sent back with it. */
  sentBackFeedback: z.string().optional(),
  /** As it was predicted at the launch. */
  autonomy: autonomy.optional(),
  /** It began with the project's `setup`, which is not yet known to have succeeded. */
  isSettingUp: z.boolean().optional(),
  /** 0 if the user launched this run, 1 if a session of theirs did, and so on. */
  depth: z.int(),
  /** `agent-tools` as it was at the launch. */
  hasAgentTools: z.boolean(),
  /** Where the CLI keeps its transcripts. */
  transcriptFolder: z.string().optional(),
  /** `coming` are those attached for the next report. */
  images: z.object({ total: z.int(), coming: z.int() }),
  /** The session's totals, and the tokens of each conversation that any of its runs has had, by id. */
  usage: usage.optional(),
  conversationTokens: z.record(z.string(), tokens).optional(),
  /** This run's working time as of its last finished turn, and how much of its working time `usage` includes. */
  workingMilliseconds: z.int().optional(),
  meteredMilliseconds: z.int().optional(),
  /** When a person last typed in its terminal or interrupted it, by this computer's clock. */
  touchedAt: z.int().optional(),
  supervised: supervised.optional(),
  followUps: z.array(followUp).optional(),
  startedAt: z.int(),
  process: z.enum(["launching", "live", "ended"]),
  /** As far as this computer has seen. The server has the last word. */
  state: z.enum(SESSION_STATES),
  /** Of this run's latest hand-back. */
  outcome: z.enum(OUTCOMES).optional(),
  /** Its process went down with the keeper or the computer. */
  wasLost: z.boolean().optional(),
  activity: z.enum(ACTIVITIES).optional(),
  exitCode: z.int().optional(),
  reason: z.string().optional(),
  lastOutput: z.string().optional(),
});
export type SessionRecord = z.output<typeof sessionRecord>;

function recordFolder(paths: Paths): StoredFolder<SessionRecord> {
  return new StoredFolder(paths.sessions, { version: 1, schema: sessionRecord });
}

function newestFirst(records: SessionRecord[]): SessionRecord[] {
  return records.sort((one, other) => other.startedAt - one.startedAt);
}

export function readRecords(paths: Paths, onDamaged: Log): SessionRecord[] {
  return newestFirst(recordFolder(paths).readAll(onDamaged));
}

export function readRecord(paths: Paths, sessionId: string): SessionRecord | undefined {
  return recordFolder(paths).file(sessionId).read();
}

export function runOf({ workspaceId, sessionId, run }: SessionRecord): RunIdentity {
  return { workspaceId, sessionId, run };
}

export function callerOf(record: SessionRecord): LaunchedCaller {
  return { ...runOf(record), brief: record.brief };
}

export function requireTask({ brief: task }: SessionRecord): Brief {
  if (task) return task;
  throw new Refusal("conflict", NO_TASK_YET);
}

export function stateAfter({ state }: SessionRecord, step: Step): SessionRecord["state"] {
  return nextState(state, step) ?? state;
}

/** The relay's own copy. It hands out one object for each session, which `change` keeps current. */
export class SessionRecords {
  private readonly folder: StoredFolder<SessionRecord>;
  private readonly records: Map<string, SessionRecord>;
  private readonly endings = new WeakMap<SessionRecord, AbortController>();
  private readonly handBacks = new WeakMap<SessionRecord, AbortController>();
  private readonly removals = new Map<string, AbortController>();

  constructor(
    private readonly paths: Paths,
    log: Log,
  ) {
    this.folder = recordFolder(paths);
    this.records = new Map(readRecords(paths, log).map((record) => [record.sessionId, record]));
  }

  get(sessionId: string): SessionRecord | undefined {
    return this.records.get(sessionId);
  }

  /** Newest first. */
  list(): SessionRecord[] {
    return newestFirst([...this.records.values()]);
  }

  /** Such a session goes on, but is none of the present account's business. */
  isOfEndedPairing(sessionId: string): boolean {
    const record = this.records.get(sessionId);
    return record !== undefined && record.computerId !== pairingFile(this.paths).read()?.computerId;
  }

  launchedBy(commandId: string): SessionRecord | undefined {
    return [...this.records.values()].find((record) => record.commandId === commandId);
  }

  withProcess(process: SessionRecord["process"]): SessionRecord[] {
    return [...this.records.values()].filter((record) => record.process === process);
  }

  add(record: SessionRecord): SessionRecord {
    const file = this.folder.file(record.sessionId);
    // Throws if an earlier run's file was left out for being damaged, which is not to be written over.
    if (!this.records.has(record.sessionId)) file.read();
    record.conversations = withConversation(conversationsOf(this.records.get(record.sessionId)), record);
    file.write(record);
    this.records.set(record.sessionId, record);
    const over = this.withProcess("ended").filter(({ state }) => !nextState(state, "resumed"));
    for (const old of newestFirst(over).slice(ENDED_SESSIONS_KEPT)) this.remove(old);
    return record;
  }

  remove({ sessionId }: SessionRecord): void {
    removeFiles(this.paths, sessionId);
    this.folder.file(sessionId).remove();
    this.records.delete(sessionId);
    this.removals.get(sessionId)?.abort();
    this.removals.delete(sessionId);
  }

  /** Fires when the session is deleted. */
  removalOf(sessionId: string): AbortSignal {
    if (!this.records.has(sessionId)) return AbortSignal.abort();
    const removal = this.removals.get(sessionId) ?? new AbortController();
    this.removals.set(sessionId, removal);
    return removal.signal;
  }

  /** Fires at the run's next hand-back. */
  handBackOf(record: SessionRecord): AbortSignal {
    const handBack = this.handBacks.get(record) ?? new AbortController();
    this.handBacks.set(record, handBack);
    return handBack.signal;
  }

  /** Fires when the run's process has ended. */
  endOf(record: SessionRecord): AbortSignal {
    if (record.process === "ended") return AbortSignal.abort();
    const ending = this.endings.get(record) ?? new AbortController();
    this.endings.set(record, ending);
    return ending.signal;
  }

  change(record: SessionRecord, changes: Partial<SessionRecord>): void {
    Object.assign(record, changes);
    if (record.process === "ended") this.endings.get(record)?.abort();
    if (changes.state === "finished") {
      this.handBacks.get(record)?.abort();
      this.handBacks.delete(record);
    }
    if (this.records.get(record.sessionId) === record) this.folder.file(record.sessionId).write(record);
  }
}
