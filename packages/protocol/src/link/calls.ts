/** What a relay asks of the cloud and waits for. These need the link to be up. */

import { z } from "zod";
import {
  authenticatorIdentity,
  gitName,
  projectIdentity,
  queuedTask,
  requestedAction,
  startAction,
} from "../commands/order.ts";
import { line, list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { hold, holdQuery, taskRevision } from "../queue/holds.ts";
import { sessionPrompt } from "../sessions/prompts.ts";
import { SESSION_STATES } from "../sessions/vocabulary.ts";
import { brief, reply } from "../tasks/brief.ts";
import { branchName, modelChoice, newProject, taskReference } from "../tasks/fields.ts";
import { importRequest, importResult, undoRequest, undoResult } from "../tasks/import.ts";
import { TASK_RESULTS } from "../tasks/results.ts";
import { AGENTS, PLACES } from "../tasks/vocabulary.ts";
import { OUTPUTS } from "../tools/outputs.ts";
import { passkeyIdentity } from "../trust/passkeys.ts";
import { asker, launchedCaller, runIdentity, toolCall } from "./facts.ts";

/** The user's own agent, in the workspace of the project whose folder it runs in, else the personal one. */
const localCaller = z.object({ local: z.literal(true), workspaceId: z.uuid().optional() });

/** By name or id. Left out, it is the one workspace that has the project, else the personal one. */
const workspace = line(LIMITS.name).optional();

/** The parameters of the tool that does the same. */
const taskCall = z.object({ workspace, arguments: toolCall.shape.arguments });

export const CALLS = {
  /** For `handback project add`: the project with that key (else that name), made if there is none. `sharedIn` names its workspace, unless that is the personal one. */
  ensure_project: {
    input: newProject.extend({ workspace }),
    output: z.object({ project: projectIdentity, created: z.boolean(), sharedIn: z.string().optional() }),
  },
  /** For `handback task`. */
  read_tasks: { input: taskCall, output: OUTPUTS.list_tasks },
  read_task: { input: taskCall, output: z.object({ text: z.string(), task: OUTPUTS.get_task }) },
  add_task: { input: taskCall, output: OUTPUTS.get_task },
  edit_task: { input: taskCall, output: OUTPUTS.get_task },
  /** With the `id` from an earlier answer, it follows that task through a move or a deletion. */
  task_result: {
    input: z.object({ task: taskReference, id: z.uuid().optional(), workspace }),
    output: z.object({
      result: z.enum(TASK_RESULTS),
      words: z.string(),
      /** Left out for a deleted task. */
      task: z.object({ id: z.uuid(), workspaceId: z.uuid(), key: z.string() }).optional(),
    }),
  },
  /** For `handback task import`. */
  import_tasks: { input: importRequest.extend({ workspace }), output: importResult },
  /** `project` only chooses the workspace. */
  undo_import: { input: undoRequest.extend({ project: importRequest.shape.project, workspace }), output: undoResult },
  /** For `handback start`: what a start of this task would carry. */
  prepare_start: {
    input: z.object({ task: taskReference, agent: z.enum(AGENTS).optional(), ...modelChoice.shape, workspace }),
    output: startAction,
  },
  /** For `handback queue add` and `queue_tasks`: what a queue of these tasks would carry, each after what it waits for. */
  prepare_queue: {
    input: z.object({
      tasks: list(taskReference, LIMITS.queuedTasks),
      /** Adds the unmet tasks that those wait for. */
      withPrerequisites: z.boolean().optional(),
      agent: z.enum(AGENTS).optional(),
      ...modelChoice.shape,
      workspace,
    }),
    output: z.object({
      workspaceId: z.uuid(),
      entries: list(queuedTask, LIMITS.queuedTasks),
      /** The tasks that cannot be queued, and why. */
      leftOut: z.array(z.object({ key: text(LIMITS.name), reason: text(LIMITS.summary) })),
    }),
  },
  /** By entry's id. The computer also asks about entries that have started, and heeds only a `drop` for those. */
  queue_holds: {
    input: z.object({ entries: list(holdQuery, LIMITS.queueEntries) }),
    output: z.record(z.uuid(), hold),
  },
  /** Makes the session, or with `sendBack` or `resume` reopens that one. Repeating a command's id gives the same run again. */
  claim_run: {
    input: z.object({
      commandId: z.uuid(),
      workspaceId: z.uuid(),
      taskId: z.uuid(),
      /** As the launch has it. The server refuses if the task has moved since, as the folder is then the wrong one. */
      taskKey: taskReference.optional(),
      agent: z.enum(AGENTS),
      where: z.enum(PLACES),
      ...modelChoice.shape,
      folder: text(LIMITS.path),
      /** Left out for the project's own folder. */
      worktree: gitName.optional(),
      base: branchName.optional(),
      /** What the user may have expected a new worktree to hold, and it does not. */
      remarks: z
        .array(text(LIMITS.summary))
        .max(LIMITS.list + 1)
        .optional(),
      /** The id of a stopped or failed session of the task. */
      resume: z.uuid().optional(),
      askedBy: asker,
      /** Who allowed it, if the computer asked first. */
      allowedBy: asker.optional(),
      /** For a queue's start. Unless the command has its run already, the server refuses if the entry is not `free`. */
      queued: z.object({ revision: taskRevision }).optional(),
      sendBack: z.object({ sessionId: z.uuid(), reportId: z.uuid().nullable(), reply }).optional(),
    }),
    output: runIdentity,
  },
  /** For `handback sessions`: the state of the work, which the cloud owns. */
  session_states: {
    input: z.object({ workspaceId: z.uuid(), sessionIds: z.array(z.uuid()).max(LIMITS.page) }),
    output: z.record(z.uuid(), z.enum(SESSION_STATES)),
  },
  /** Any tool for a local agent; for a launched one, those that the catalogue marks neither `queued` nor `atRelay`. */
  call_tool: {
    input: toolCall.extend({ caller: z.union([launchedCaller, localCaller]), wantsData: z.boolean().optional() }),
    /**
     * With a `request`, the relay first makes it wait for the owner, as its own agent's. A launch returns `text` at once.
     * A `close` returns it only once it was allowed and done.
     */
    output: z.object({
      text: z.string(),
      /** A reading tool's structured content, if it was wanted. */
      data: z.record(z.string(), z.unknown()).optional(),
      request: requestedAction.optional(),
      /** From the `start_task` of a session that had no task, which is called and not queued: its brief from now on. */
      took: brief.optional(),
    }),
  },
  /** The path to PUT one image's bytes to, after a tool has named it. Null if the cloud does not wait for it. */
  upload_path: {
    input: z.object({ workspaceId: z.uuid().optional(), imageId: z.uuid() }),
    output: z.string().startsWith("/").nullable(),
  },
  /** The path to GET an attachment's bytes from. Null if the cloud does not have it. */
  download_path: {
    input: z.object({ workspaceId: z.uuid(), attachmentId: z.uuid() }),
    output: z.string().startsWith("/").nullable(),
  },
  /** For a `close` request that the owner allowed. */
  close_session: { input: z.object({ workspaceId: z.uuid(), sessionId: z.uuid() }), output: z.null() },
  /** All the prompts that wait on this computer now. The cloud forgets them when the link drops. */
  show_prompts: { input: z.object({ prompts: z.array(sessionPrompt).max(LIMITS.prompts) }), output: z.null() },
  /** Whether the owner would learn of a request: from an open dashboard, or a push message. */
  is_watched: { input: z.object({}), output: z.boolean() },
  /** For `handback keys`. */
  list_authenticators: { input: z.object({}), output: z.array(authenticatorIdentity) },
  /** For `handback keys`, which accepts one only by a fingerprint that the owner gives it. */
  list_passkeys: { input: z.object({}), output: z.array(passkeyIdentity).max(LIMITS.passkeys) },
  /** Removes this computer from the account. The cloud may close the link before it answers. */
  unpair: { input: z.object({}), output: z.null() },
} as const;

export type CallName = keyof typeof CALLS;
export type CallInput<Name extends CallName> = z.output<(typeof CALLS)[Name]["input"]>;
export type CallOutput<Name extends CallName> = z.output<(typeof CALLS)[Name]["output"]>;
