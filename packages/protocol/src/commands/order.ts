/**
 * An order is what a sender wants of one computer. A command is an order, as the exact text that the sender
 * wrote, together with who the cloud says sent it. Signatures cover these texts, so nothing is serialised twice.
 */

import { z } from "zod";
import { attachments } from "../attachments/attachment.ts";
import { checkName } from "../checks/results.ts";
import { filled, line, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { taskKeys, taskRevision } from "../queue/holds.ts";
import { queueTime } from "../queue/state.ts";
import { objectId, remote, reviewed, shownWork } from "../review/changes.ts";
import { WORK_STATES } from "../review/vocabulary.ts";
import { promptAnswer } from "../sessions/prompts.ts";
import { brief, reply } from "../tasks/brief.ts";
import { branchName, modelChoice } from "../tasks/fields.ts";
import { AGENTS, PLACES, PROGRAMS } from "../tasks/vocabulary.ts";
import { passkeyAssertion } from "../trust/passkeys.ts";
import { REMOTE_START_VALUES, TWO_FACTOR_VALUES } from "../trust/settings.ts";
import { CREATE_MODES } from "../worktrees/vocabulary.ts";

/** A public key as SPKI, a signature, a nonce or a digest. */
export const encodedBytes = z.base64url().min(1).max(512);

export const projectIdentity = z.object({
  id: z.uuid(),
  workspaceId: z.uuid(),
  key: text(LIMITS.name),
  name: text(LIMITS.name),
});
export type ProjectIdentity = z.output<typeof projectIdentity>;

/** Where a prerequisite was last worked on, as the server knows it. */
const prerequisiteWork = z.object({
  task: text(LIMITS.name),
  computerId: z.uuid().nullable(),
  computerName: text(LIMITS.name).nullable(),
  state: z.enum(WORK_STATES).nullable(),
  base: branchName.nullable(),
});
export type PrerequisiteWork = z.output<typeof prerequisiteWork>;

export const startAction = z.object({
  type: z.literal("start"),
  project: projectIdentity,
  task: brief,
  agent: z.enum(AGENTS),
  where: z.enum(PLACES),
  ...modelChoice.shape,
  /** Keys of the tasks whose branches a new worktree begins with; see `keysToBuildOn`. */
  buildsOn: list(text(LIMITS.name), LIMITS.list),
  prerequisiteWork: list(prerequisiteWork, LIMITS.list).optional(),
  /** The task starts even if some of that work is on another computer and cannot be fetched. */
  allowMissing: z.boolean().optional(),
  /** If left out: the base that the task's branch has, else the project's on that computer, else the branch checked out. */
  base: branchName.optional(),
  /** A new branch begins at the base's upstream. The base stays the local branch. */
  fromUpstream: z.boolean().optional(),
});
export type StartAction = z.output<typeof startAction>;

export const queuedTask = z.object({
  /** It waits for the tasks in its `buildsOn`. */
  start: startAction,
  /**
   * Those of `buildsOn` that were met when this was approved, as by Move to review. Any other that is in the queue counts
   * only once the computer itself has seen it pass, or has seen its work merged.
   */
  met: taskKeys,
  revision: taskRevision,
});
export type QueuedTask = z.output<typeof queuedTask>;

/** Adds tasks to the computer's queue. One that waits there already is replaced in its place. See `whyQueueUnfit`. */
export const queueAction = z.object({
  type: z.literal("queue"),
  workspaceId: z.uuid(),
  entries: list(queuedTask, LIMITS.queuedTasks).min(1, "must name a task"),
  /** For the whole queue. If left out: what an unfinished queue has, else `DEFAULT_AT_ONCE`. */
  atOnce: z.int().min(1).max(LIMITS.queuedAtOnce).optional(),
  /** If left out: when the computer takes the order. */
  beginsAt: queueTime.optional(),
  /** How long after that beginning these tasks may still be started. */
  hours: z.int().min(1).max(LIMITS.queueHours),
});
export type QueueAction = z.output<typeof queueAction>;

/** Launches a session again, with what the user wrote back to its report. */
export const sendBackAction = z.object({
  type: z.literal("send_back"),
  project: projectIdentity,
  task: brief.extend({ reply }),
  agent: z.enum(AGENTS),
  /** If left out: what the session ran with before. */
  ...modelChoice.shape,
  sessionId: z.uuid(),
  /** Null for work that was moved to review without a report. */
  reportId: z.uuid().nullable(),
  /** The agent goes on in the conversation that it had, and not in a new one. */
  sameConversation: z.boolean().optional(),
  /** The computer adds the end of that run's failing output to what the agent reads. */
  checkRunId: z.uuid().optional(),
  /** The computer keeps the work as it is, to show later what has changed since. */
  reviewed: reviewed.optional(),
  /** The digest of a text from `view_feedback`, which the computer adds to what the agent reads. */
  feedback: z.hash("sha256").optional(),
});
export type SendBackAction = z.output<typeof sendBackAction>;

/** A worktree's shown name, or a branch's. */
export const gitName = filled(LIMITS.title);

/** A session with no task. */
export const newSessionAction = z.object({
  type: z.literal("new_session"),
  project: projectIdentity,
  worktree: gitName,
  agent: z.enum(PROGRAMS),
  label: line(LIMITS.name).optional(),
  prompt: filled(LIMITS.document).optional(),
  /** A session in that worktree. The new one gets its folder, which may be its task's own. */
  beside: z.uuid().optional(),
});
export type NewSessionAction = z.output<typeof newSessionAction>;

/** Runs the project's `run` line in the folder of the task's session `beside`. Only the computer knows that line. */
export const runAppAction = z.object({
  type: z.literal("run_app"),
  project: projectIdentity,
  beside: z.uuid(),
  taskKey: text(LIMITS.name),
});

/** Starts a stopped or failed session again, in its conversation. `task` is its task's text as the sender saw it. */
export const resumeAction = z.object({
  type: z.literal("resume"),
  project: projectIdentity,
  sessionId: z.uuid(),
  task: brief.nullable(),
});
export type ResumeAction = z.output<typeof resumeAction>;

/** Launches a fresh agent to judge that session's work. It reads the task that the computer has kept for that session. */
export const secondOpinionAction = z.object({
  type: z.literal("second_opinion"),
  project: projectIdentity,
  sessionId: z.uuid(),
  taskKey: text(LIMITS.name),
  agent: z.enum(AGENTS),
});
export type SecondOpinionAction = z.output<typeof secondOpinionAction>;

/** A launched session's call that waits for the owner. The relay holds the call; this is what the owner is shown. */
export const confirmAction = z.object({
  type: z.literal("confirm"),
  project: projectIdentity,
  /** The row of the trust table that allowing it falls under. */
  power: z.enum(["stop", "steer", "view", "relaunch"]),
  /** What is asked, on what, such as "Delete the worktree docs". It is logged, so it holds no prompt or typed text. */
  title: text(LIMITS.summary),
  /** Whatever else the owner must see: the text to be typed, or what is uncommitted. */
  details: text(LIMITS.document),
});
export type ConfirmAction = z.output<typeof confirmAction>;

/** What can wait for the owner. `close` and `confirm` are only ever a launched session's requests. */
export const requestedAction = z.discriminatedUnion("type", [
  startAction,
  newSessionAction,
  runAppAction,
  resumeAction,
  secondOpinionAction,
  confirmAction,
  sendBackAction,
  queueAction,
  z.object({ type: z.literal("close"), project: projectIdentity, sessionId: z.uuid(), taskKey: text(LIMITS.name) }),
]);
export type RequestedAction = z.output<typeof requestedAction>;

export const trustSettings = z.object({
  twoFactor: z.enum(TWO_FACTOR_VALUES),
  remoteStart: z.enum(REMOTE_START_VALUES),
});

/** `id` is a keyed hash of its secret, which no edited row can imitate. */
export const authenticatorIdentity = z.object({ id: encodedBytes, name: text(LIMITS.name) });
export type AuthenticatorIdentity = z.output<typeof authenticatorIdentity>;

/** It counts only if the work is still what was `shown`, and `target` is still the branch that it is for. */
const reviewedWork = { project: projectIdentity, sessionId: z.uuid(), shown: shownWork, target: gitName };

export const mergeAction = z.object({
  type: z.literal("merge"),
  ...reviewedWork,
  squash: z.boolean().optional(),
  /** For the squash or the merge commit. With one, the work is never fast-forwarded. */
  message: filled(LIMITS.summary).optional(),
  /** Where `target` is pushed afterwards. It counts only if that is still its remote. */
  pushTo: remote.optional(),
  /** Lands at once, whatever the project's checks say. */
  anyway: z.boolean().optional(),
});

/** Each has a row in actions.ts. */
export const action = z.discriminatedUnion("type", [
  startAction,
  sendBackAction,
  newSessionAction,
  runAppAction,
  resumeAction,
  secondOpinionAction,
  queueAction,
  /** Starts nothing more. What runs goes on. */
  z.object({ type: z.literal("pause_queue") }),
  /** Also tries the agents again that were paused by a usage limit or a lost sign-in. */
  z.object({ type: z.literal("resume_queue") }),
  /** It is refused if one of those entries has an agent at work. */
  z.object({ type: z.literal("remove_queued"), entryIds: list(z.uuid(), LIMITS.queueEntries) }),
  /** Removes every entry that has no result yet, and stops its session. */
  z.object({ type: z.literal("stop_queue") }),
  /**
   * Lets the viewer of that channel type and resize, until it closes or is idle for `INPUT_IDLE_MILLISECONDS`. `binding`
   * names the channel's keys, so the order is of no use to another that was given the same id.
   */
  z.object({ type: z.literal("open_input"), sessionId: z.uuid(), channel: z.uuid(), binding: encodedBytes }),
  z.object({ type: z.literal("interrupt"), sessionId: z.uuid() }),
  /** Opens a channel that carries one message for the session; see link/message.ts. */
  z.object({ type: z.literal("send_message"), sessionId: z.uuid() }),
  /** Takes back a message that the agent does not have yet. */
  z.object({ type: z.literal("withdraw_message"), sessionId: z.uuid(), messageId: z.uuid() }),
  /** Interrupts the turn that a message waits for, or sends an undelivered message again. */
  z.object({ type: z.literal("send_message_now"), sessionId: z.uuid(), messageId: z.uuid() }),
  /** Replaces the approved copy of a working session's task, and tells its agent to read it. */
  z.object({ type: z.literal("revise_task"), project: projectIdentity, sessionId: z.uuid(), brief }),
  /** Tells a session that has stopped working to go on, in the relay's own words. */
  z.object({ type: z.literal("carry_on"), sessionId: z.uuid() }),
  z.object({ type: z.literal("delete_session"), sessionId: z.uuid() }),
  z.object({
    type: z.literal("create_worktree"),
    project: projectIdentity,
    branch: gitName,
    mode: z.enum(CREATE_MODES),
    name: gitName.optional(),
  }),
  z.object({ type: z.literal("rename_worktree"), project: projectIdentity, worktree: gitName, name: gitName }),
  /** Says what is uncommitted or unmerged there, for the question before a deletion. */
  z.object({ type: z.literal("inspect_worktree"), project: projectIdentity, worktree: gitName }),
  z.object({
    type: z.literal("delete_worktree"),
    project: projectIdentity,
    worktree: gitName,
    keepBranch: z.boolean(),
    stopSessions: z.boolean(),
  }),
  /** `deleted` is the id of one of the deleted worktrees that the computer describes. */
  z.object({ type: z.literal("restore_worktree"), project: projectIdentity, deleted: gitName }),
  /** Answers an agent's question. It counts only if `question`, as the sender saw it, is what the agent asked. */
  z.object({
    type: z.literal("answer"),
    sessionId: z.uuid(),
    questionId: z.uuid(),
    question: text(LIMITS.summary),
    text: filled(LIMITS.document),
    attachments: attachments.optional(),
  }),
  /** Answers a CLI's own prompt. It counts only if `shown`, from `digestPrompt`, is of the prompt that waits. */
  z.object({
    type: z.literal("answer_prompt"),
    sessionId: z.uuid(),
    promptId: z.uuid(),
    shown: z.hash("sha256"),
    answer: promptAnswer,
  }),
  /** It counts only if `action`, as the sender saw it, is what waits. */
  z.object({ type: z.literal("allow"), requestId: z.uuid(), action: requestedAction }),
  /** With a `withdrawal`, the server has withdrawn the request for that reason, and nobody said no. */
  z.object({ type: z.literal("deny"), requestId: z.uuid(), withdrawal: text(LIMITS.title).optional() }),
  z.object({ type: z.literal("set_trust"), trust: trustSettings }),
  z.object({ type: z.literal("accept_authenticator"), authenticator: authenticatorIdentity }),
  /** Ends that run's process. A later run of the session is left alone. */
  z.object({ type: z.literal("stop"), sessionId: z.uuid(), run: z.int() }),
  /** Opens a channel, named by the order's id, that carries the session's terminal. */
  z.object({ type: z.literal("view_terminal"), sessionId: z.uuid() }),
  /** Like `view_terminal`, for the session's conversation; see conversation/channel.ts. */
  z.object({ type: z.literal("view_conversation"), sessionId: z.uuid() }),
  /** Like `view_terminal`, for the session's diff. */
  z.object({ type: z.literal("view_diff"), sessionId: z.uuid() }),
  /** Runs the checks that are set on that computer. It is done as soon as they have been queued. */
  z.object({ type: z.literal("run_checks"), sessionId: z.uuid() }),
  /** Opens a channel of plain UTF-8 text: what that check has printed, and then the rest. It ends with the check. */
  z.object({ type: z.literal("view_check_output"), sessionId: z.uuid(), runId: z.uuid(), name: checkName }),
  mergeAction,
  z.object({ type: z.literal("withdraw_merge"), sessionId: z.uuid(), mergeId: z.uuid() }),
  /** Merges `target` into the session's branch. */
  z.object({ type: z.literal("update_from_base"), ...reviewedWork }),
  /** Merges their prerequisites' new work into the session's branch and those built on it, and checks each again. */
  z.object({ type: z.literal("update_from_prerequisites"), project: projectIdentity, sessionId: z.uuid() }),
  /** Pushes the session's branch, and opens a pull request for `target`. Without a title, it updates the open one. */
  z.object({
    type: z.literal("push"),
    ...reviewedWork,
    branch: gitName,
    remote,
    /** If `remote` is a fork: the repository that the pull request is for. */
    upstream: remote.optional(),
    /** The push replaces the remote's branch, but only if that is still at this commit. */
    lease: objectId.optional(),
    title: line(LIMITS.title).optional(),
    body: text(LIMITS.document).optional(),
    isDraft: z.boolean().optional(),
  }),
  /** Asks GitHub about the task's pull request now, unless a rate limit forbids that. */
  z.object({ type: z.literal("check_pull_request"), sessionId: z.uuid() }),
  /** Opens a channel for that pull request's failures and comments; see pull-requests/feedback.ts. */
  z.object({ type: z.literal("view_feedback"), sessionId: z.uuid() }),
  /** Does nothing but carry a touch, which lets the order's `viewingKey` view. */
  z.object({ type: z.literal("begin_viewing") }),
  z.object({ type: z.literal("set_folder"), project: projectIdentity, folder: filled(LIMITS.path) }),
  /** Offers a browser's key. `proof` is its HMAC under the secret from `handback open`; see linking.ts. */
  z.object({
    type: z.literal("link_browser"),
    publicKey: encodedBytes,
    proof: encodedBytes,
    label: text(LIMITS.name),
    /** Keys that this browser was linked with and has lost. */
    replaces: list(encodedBytes, LIMITS.list).optional(),
  }),
]);
export type Action = z.output<typeof action>;

export const order = z.object({
  /** `ORDER_VERSION`. The orders of release 0.1.0 have none. */
  version: z.int().optional(),
  id: z.uuid(),
  computerId: z.uuid(),
  /** Milliseconds since 1970, by the cloud's clock. */
  expiresAt: z.int(),
  action,
  /** For an action that opens a channel: the browser's ephemeral key. See link/key-agreement.ts. */
  channelKey: encodedBytes.optional(),
  /** For an order with a touch: a new key, whose signature is then enough to view for `VIEWING_MILLISECONDS`. */
  viewingKey: encodedBytes.optional(),
});
export type Order = z.output<typeof order>;

/** A browser's P-256 signature over `signedText("order", orderText)`, as WebCrypto makes it. */
export const browserSignature = z.object({ publicKey: encodedBytes, signature: encodedBytes });
export type BrowserSignature = z.output<typeof browserSignature>;

/** What a browser sends along with an order. The cloud passes these on, and the computer verifies them. */
export const orderProofs = z.object({
  browser: browserSignature.optional(),
  /** By a `viewingKey`. */
  viewing: browserSignature.optional(),
  /** Its challenge is `orderDigest(orderText)`. */
  passkey: passkeyAssertion.optional(),
});
export type OrderProofs = z.output<typeof orderProofs>;

export const sender = z.discriminatedUnion("kind", [
  orderProofs.extend({
    kind: z.literal("person"),
    name: text(LIMITS.title),
    /** The id of the authenticator that gave a code in the last 5 minutes, in the sign-in that sent this. */
    authenticator: encodedBytes.optional(),
  }),
  z.object({ kind: z.literal("agent"), name: text(LIMITS.title) }),
]);
export type Sender = z.output<typeof sender>;

export const command = z.object({ order: z.string(), sender });
export type Command = z.output<typeof command>;

/** A command's JSON and the cloud's signature over it. */
export const signedCommand = z.object({ body: z.string(), signature: encodedBytes });
export type SignedCommand = z.output<typeof signedCommand>;
