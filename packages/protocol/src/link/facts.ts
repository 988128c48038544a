/** What a relay tells the cloud through its outbox. Each is applied once, in order. */

import { z } from "zod";
import { attachments } from "../attachments/attachment.ts";
import { checkedMerge } from "../checks/checked-merge.ts";
import { checkRun } from "../checks/results.ts";
import { gitName } from "../commands/order.ts";
import { commandOutcome } from "../commands/outcome.ts";
import { waitingRequest } from "../commands/request.ts";
import { filled, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { opinion } from "../opinions/opinion.ts";
import { pullRequestStatus } from "../pull-requests/status.ts";
import { queueState } from "../queue/state.ts";
import { imageRefusal, namedImage } from "../reports/images.ts";
import { changeSummary, DELIVERIES, outdatedPrerequisite, standing } from "../review/changes.ts";
import { SERVER_STATES } from "../sessions/environment.ts";
import { ACTIVITIES, SUPERVISIONS } from "../sessions/vocabulary.ts";
import { brief } from "../tasks/brief.ts";
import { PROGRAMS } from "../tasks/vocabulary.ts";
import { PROOFS } from "../trust/decide.ts";

/** One process of one session. What a replaced process says no longer moves anything. */
export const runIdentity = z.object({ workspaceId: z.uuid(), sessionId: z.uuid(), run: z.int() });
export type RunIdentity = z.output<typeof runIdentity>;

/** A launched session that calls a tool. Its copy of the task comes from the relay, never from the database. */
export const launchedCaller = runIdentity.extend({ brief: brief.nullable() });
export type LaunchedCaller = z.output<typeof launchedCaller>;

export const asker = z.object({
  /** As the command's sender or the agent is named. Left out for the `handback` command. */
  name: text(LIMITS.title).optional(),
  proof: z.enum(PROOFS),
});
export type Asker = z.output<typeof asker>;

export const toolCall = z.object({
  tool: text(LIMITS.name),
  arguments: z.record(z.string(), z.unknown()),
  /** For each path in the arguments, in order, the file that the relay sends once the server has taken the call. */
  images: z.array(namedImage).max(LIMITS.imagesPerSession).optional(),
});

const amount = z.int().min(0);

export const fact = z.discriminatedUnion("type", [
  /** A session with no task was launched or resumed. The relay makes its id and counts its runs. */
  runIdentity.extend({
    type: z.literal("opened"),
    projectId: z.uuid(),
    agent: z.enum(PROGRAMS),
    label: text(LIMITS.name).optional(),
    folder: text(LIMITS.path),
    /** Left out for the project's own folder. */
    worktree: gitName.optional(),
    /** The task whose app it runs. */
    appTaskId: z.uuid().optional(),
    askedBy: asker,
    allowedBy: asker.optional(),
    /** For a reviewer: the session whose work it judges. */
    reviewedSessionId: z.uuid().optional(),
  }),
  /** A reviewer's opinion. It is sent again whenever it becomes stale, or stops being so. */
  runIdentity.extend({ type: z.literal("opinion"), opinion }),
  /** The run's approved copy of its task was replaced by this one. */
  runIdentity.extend({ type: z.literal("revised"), brief, by: text(LIMITS.title).optional() }),
  /** The session was removed, after its process had ended. */
  runIdentity.extend({ type: z.literal("deleted"), by: text(LIMITS.title).optional() }),
  z.object({
    type: z.literal("worktree_renamed"),
    workspaceId: z.uuid(),
    projectId: z.uuid(),
    from: gitName,
    to: gitName,
  }),
  /** An image that a call named will never come. The workspace is left out for the personal one. */
  z.object({
    type: z.literal("image_refused"),
    workspaceId: z.uuid().optional(),
    imageId: z.uuid(),
    reason: imageRefusal,
  }),
  /** For the report that the run has just handed back. */
  runIdentity.extend({ type: z.literal("changes"), changes: changeSummary }),
  /** Where the work of a session with a worktree stands, whenever that changes. */
  runIdentity.extend({ type: z.literal("standing"), standing }),
  /** All the prerequisites whose present work the session's worktree lacks, whenever that changes. */
  runIdentity.extend({ type: z.literal("outdated"), prerequisites: list(outdatedPrerequisite, LIMITS.list) }),
  /** All the sessions whose work conflicts with this one's, whenever that changes. */
  runIdentity.extend({ type: z.literal("conflicts"), sessionIds: list(z.uuid(), LIMITS.queuedTasks) }),
  /** The latest run of the project's checks on the session's work, whole, whenever it changes. */
  runIdentity.extend({ type: z.literal("checks"), checks: checkRun.nullable() }),
  /** The session's work was merged or pushed. For a pull request, `text` is its URL. */
  runIdentity.omit({ run: true }).extend({
    type: z.literal("delivered"),
    how: z.enum(DELIVERIES),
    text: text(LIMITS.url),
    by: text(LIMITS.title).optional(),
    /** For a merge with `anyway`: what was wrong with its checks. */
    despite: text(LIMITS.summary).optional(),
  }),
  /** How the pull request of the session's task stands, whenever that changes. */
  runIdentity.omit({ run: true }).extend({ type: z.literal("pull_request"), status: pullRequestStatus }),
  /** It is sent whole at each change. */
  runIdentity.extend({ type: z.literal("checked_merge"), merge: checkedMerge, by: text(LIMITS.title).optional() }),
  /** The computer's whole queue, at each change and after each welcome. A computer that has never had one sends none. */
  z.object({ type: z.literal("queue"), queue: queueState }),
  /** It ends with an `outcome` under its id. */
  z.object({ type: z.literal("request"), request: waitingRequest }),
  /** A launched agent's question. The relay keeps it, and the answer that it is sent. */
  z.object({
    type: z.literal("question"),
    caller: launchedCaller,
    id: z.uuid(),
    text: filled(LIMITS.summary),
    /** It is from `report_progress`, and not from `ask_user`. */
    lasts: z.boolean().optional(),
  }),
  runIdentity.extend({
    type: z.literal("answered"),
    questionId: z.uuid(),
    text: filled(LIMITS.document),
    attachments: attachments.optional(),
    by: text(LIMITS.title),
  }),
  /** The session's totals, over all its conversations. */
  runIdentity.extend({
    type: z.literal("usage"),
    usage: z.object({ inputTokens: amount, cachedTokens: amount, outputTokens: amount, workingMilliseconds: amount }),
  }),
  /** From the CLI's own transcript. */
  runIdentity.extend({
    type: z.literal("environment"),
    model: text(LIMITS.name).optional(),
    servers: list(z.object({ name: z.string(), state: z.enum(SERVER_STATES) }), LIMITS.page),
  }),
  z.object({ type: z.literal("outcome"), commandId: z.uuid(), outcome: commandOutcome }),
  runIdentity.extend({ type: z.literal("activity"), activity: z.enum(ACTIVITIES) }),
  /** For a queued run, whenever that changes. Null leaves the run to its person, like any other. */
  runIdentity.extend({ type: z.literal("supervision"), supervision: z.enum(SUPERVISIONS).nullable() }),
  /** A person is typing in the run's terminal. */
  runIdentity.extend({ type: z.literal("typing") }),
  /** The run has no process any more, or never got one. */
  runIdentity.extend({
    type: z.literal("ended"),
    /** `exited` by itself, `stopped` on request, `lost` with the keeper or the computer, or `unstarted`. */
    how: z.enum(["exited", "stopped", "lost", "unstarted"]),
    exitCode: z.int32().optional(),
    /** What happened and what to do, if the start failed. A session with no task has failed exactly if this is given. */
    reason: text(LIMITS.summary).optional(),
    /** Sent only if the agent never checked in: no other terminal output is stored in the cloud. */
    lastOutput: text(LIMITS.lastOutput).optional(),
  }),
  /** A call of a tool that the catalogue marks `queued`. */
  toolCall.extend({
    type: z.literal("tool"),
    caller: launchedCaller,
    /** The relay has answered the agent itself, so the cloud may not ask it to try again. */
    late: z.boolean(),
    /** For `finish_task`: the checks that follow, all waiting. Left out if the project has none. */
    checks: checkRun.optional(),
  }),
]);
export type Fact = z.output<typeof fact>;
export type FactOf<Type extends Fact["type"]> = Extract<Fact, { type: Type }>;
