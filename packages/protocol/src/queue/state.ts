/** A computer's queue as the server and the `handback` command are told it: states and reasons, and none of the tasks' text. */
import { z } from "zod";
import { list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { branchName, modelChoice } from "../tasks/fields.ts";
import { AGENTS } from "../tasks/vocabulary.ts";
import { prerequisitesChanged, taskKeys, taskRevision } from "./holds.ts";
import { DROP_CAUSES, ENTRY_NEEDS, ENTRY_STATES } from "./vocabulary.ts";

/** Milliseconds since 1970, by the cloud's clock. */
export const queueTime = z.int().min(0).max(8e15);

/** No entry of that agent starts meanwhile. `until` is when the computer tries again. */
export const agentPause = z.object({
  agent: z.enum(AGENTS),
  cause: z.enum(["limit", "sign_in"]),
  until: queueTime.optional(),
});
export type AgentPause = z.output<typeof agentPause>;

/** `describeReason` says what each means. */
export const waitReason = z.discriminatedUnion("type", [
  z.object({ type: z.literal("trust") }),
  z.object({ type: z.literal("edited") }),
  prerequisitesChanged,
  z.object({ type: z.literal("taken") }),
  z.object({ type: z.literal("prerequisites"), keys: taskKeys }),
  /** The server counts these as met, and the computer did not see them pass. */
  z.object({ type: z.literal("unproven"), keys: taskKeys }),
  z.object({ type: z.literal("paused") }),
  z.object({ type: z.literal("begins"), at: queueTime }),
  agentPause.extend({ type: z.literal("agent") }),
  z.object({ type: z.literal("server") }),
  /** That task works in the same folder, since neither has a worktree. */
  z.object({ type: z.literal("folder"), key: text(LIMITS.name) }),
  /** The same CLI is asking in that task's terminal whether to trust the folder, and would ask again here. */
  z.object({ type: z.literal("untrusted_folder"), key: text(LIMITS.name) }),
  z.object({ type: z.literal("place") }),
  z.object({ type: z.literal("max_sessions") }),
  z.object({ type: z.literal("next") }),
]);
export type WaitReason = z.output<typeof waitReason>;

export const entryStatus = z.object({
  state: z.enum(ENTRY_STATES),
  /** Given exactly if it is `waiting`. */
  reason: waitReason.optional(),
  /** Given exactly if it `needs_person`. */
  need: z.enum(ENTRY_NEEDS).optional(),
  /** Given exactly if it was `dropped`. */
  cause: z.enum(DROP_CAUSES).optional(),
  /** Why it could not be started or resumed, and what to do about that. */
  problem: text(LIMITS.item).optional(),
});
export type EntryStatus = z.output<typeof entryStatus>;

export const queueEntry = entryStatus.extend({
  /** The computer makes it. It is also the id of the command that claims the task's run. */
  id: z.uuid(),
  workspaceId: z.uuid(),
  projectId: z.uuid(),
  taskId: z.uuid(),
  key: text(LIMITS.name),
  agent: z.enum(AGENTS),
  buildsOn: taskKeys,
  /** What a new approval of the task keeps, unless the task's own has changed since that revision. */
  approved: modelChoice
    .extend({ base: branchName.optional(), fromUpstream: z.boolean().optional(), revision: taskRevision })
    .optional(),
  beginsAt: queueTime,
  endsAt: queueTime,
  /** The task's latest session on that computer since it was queued. */
  sessionId: z.uuid().optional(),
});
export type QueueEntry = z.output<typeof queueEntry>;

export const queueState = z.object({
  /** An approval that keeps none of the earlier entries begins a new queue, with a new id. */
  id: z.uuid(),
  atOnce: z.int().min(1).max(LIMITS.queuedAtOnce),
  isPaused: z.boolean(),
  /** Nothing runs, and nothing will start until someone acts. */
  isAtRest: z.boolean(),
  pausedAgents: list(agentPause, AGENTS.length),
  /** In the order in which they are given places. A task has at most one. */
  entries: list(queueEntry, LIMITS.queueEntries),
});
export type QueueState = z.output<typeof queueState>;
