/** Each call and each fact from a relay as a call of one operation. */

import { parseInput } from "@handback/protocol/input";
import { CALLS, type CallInput, type CallName, type CallOutput } from "@handback/protocol/link/calls";
import { fact } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { findTool, TOOLS } from "@handback/protocol/tools/catalogue";
import { listFactors } from "../core/accounts/authenticators.ts";
import { hasOpenPage } from "../core/accounts/open-pages.ts";
import { offerPasskeys } from "../core/accounts/passkeys.ts";
import { requireActor } from "../core/actor.ts";
import { relayDownloadPath } from "../core/attachments/downloads.ts";
import { recordOutcome } from "../core/commands/delivery.ts";
import { recordRequest } from "../core/commands/requests.ts";
import { removeComputer } from "../core/computers/manage-computer.ts";
import type { AccountContext, Context } from "../core/context.ts";
import { showPrompts } from "../core/inbox/prompts.ts";
import { isNotifiedOfRequests } from "../core/notifications/preferences.ts";
import { ensureProject } from "../core/projects/create-project.ts";
import { identityOf } from "../core/projects/find-project.ts";
import { recordPullRequest } from "../core/pull-requests/record-pull-request.ts";
import { listHolds } from "../core/queue/holds.ts";
import { prepareQueue } from "../core/queue/prepare-queue.ts";
import { recordQueue } from "../core/queue/record-queue.ts";
import { recordImageRefused } from "../core/reports/awaited-images.ts";
import {
  recordChanges,
  recordCheckedMerge,
  recordChecks,
  recordConflicts,
  recordDelivery,
  recordOutdated,
  recordStanding,
} from "../core/reports/record-review.ts";
import { relayUploadPath } from "../core/reports/uploads.ts";
import { claimRun } from "../core/sessions/claim-run.ts";
import { closeSession } from "../core/sessions/end-session.ts";
import { prepareStart } from "../core/sessions/launch.ts";
import { recordRevised } from "../core/sessions/older-text.ts";
import { recordOpinion } from "../core/sessions/opinions.ts";
import { recordAnswer, recordQuestion } from "../core/sessions/questions.ts";
import { recordDeleted, recordEnd, recordOpened, recordWorktreeRenamed } from "../core/sessions/relay-changes.ts";
import {
  launchedContext,
  recordActivity,
  recordEnvironment,
  recordSupervision,
  recordTyping,
  sessionStates,
} from "../core/sessions/runs.ts";
import { recordUsage } from "../core/usage/record-usage.ts";
import { chooseWorkspace } from "../core/workspaces/choose-workspace.ts";
import { listWorkspaces } from "../core/workspaces/list-workspaces.ts";
import { runTool, type ToolResult } from "../mcp/run-tool.ts";
import { TASK_CALLS } from "./task-calls.ts";

/** In that workspace, or else the personal one. */
async function within(ctx: AccountContext, workspaceId?: string): Promise<Context> {
  return { ...ctx, workspaceId: workspaceId ?? (await listWorkspaces(ctx))[0].id };
}

async function callTool(
  ctx: AccountContext,
  call: CallInput<"call_tool"> & { late?: boolean },
  signal: AbortSignal,
): Promise<ToolResult> {
  const { caller, tool, late = false } = call;
  if (!("local" in caller))
    return runTool(await launchedContext(ctx, caller, late), findTool("launched", tool), { ...call, signal });
  const computer = requireActor(ctx.actor, "computer");
  const actor = { ...computer, kind: "local", name: `An agent on ${computer.name}` } as const;
  return runTool({ ...(await within(ctx, caller.workspaceId)), actor }, findTool("local", tool), { ...call, signal });
}

type Handler<Name extends CallName> = (
  ctx: AccountContext,
  input: CallInput<Name>,
  signal: AbortSignal,
) => Promise<CallOutput<Name>>;

const HANDLERS: { [Name in CallName]: Handler<Name> } = {
  async ensure_project(ctx, input) {
    const { id: workspaceId, name, personal } = await chooseWorkspace(ctx, input);
    const { project, created } = await ensureProject({ ...ctx, workspaceId }, input);
    return { project: identityOf(project), created, sharedIn: personal ? undefined : name };
  },
  ...TASK_CALLS,
  async prepare_start(ctx, input) {
    const { id } = await chooseWorkspace(ctx, { ...input, key: parseTaskKey(input.task)?.projectKey });
    return prepareStart({ ...ctx, workspaceId: id }, input);
  },
  async prepare_queue(ctx, input) {
    const { computerId } = requireActor(ctx.actor, "computer");
    const { id } = await chooseWorkspace(ctx, { ...input, key: parseTaskKey(input.tasks[0] ?? "")?.projectKey });
    return prepareQueue({ ...ctx, workspaceId: id }, { ...input, computerId });
  },
  queue_holds: listHolds,
  claim_run: (ctx, input) => claimRun({ ...ctx, workspaceId: input.workspaceId }, input),
  session_states: (ctx, { workspaceId, sessionIds }) => sessionStates({ ...ctx, workspaceId }, sessionIds),
  call_tool: callTool,
  upload_path: async (ctx, { workspaceId, imageId }) => relayUploadPath(await within(ctx, workspaceId), imageId),
  download_path: (ctx, { workspaceId, attachmentId }) => relayDownloadPath({ ...ctx, workspaceId }, attachmentId),
  close_session: (ctx, { workspaceId, sessionId }) =>
    closeSession({ ...ctx, workspaceId }, { session: sessionId }).then(() => null),
  show_prompts: (ctx, { prompts }) => showPrompts(ctx, prompts).then(() => null),
  is_watched: async (ctx) => (await hasOpenPage(ctx)) || isNotifiedOfRequests(ctx),
  list_passkeys: offerPasskeys,
  list_authenticators: async (ctx) =>
    (await listFactors(ctx)).authenticators.map(({ identity, name }) => ({ id: identity, name })),
  unpair: (ctx) => removeComputer(ctx, requireActor(ctx.actor, "computer")).then(() => null),
};

function run<Name extends CallName>(
  ctx: AccountContext,
  name: Name,
  input: unknown,
  signal: AbortSignal,
): Promise<CallOutput<Name>> {
  const handler: Handler<Name> = HANDLERS[name];
  return handler(ctx, parseInput(CALLS[name].input, input) as CallInput<Name>, signal);
}

export async function answerCall(
  ctx: AccountContext,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  if (!Object.hasOwn(CALLS, name)) throw new Refusal("not_found", "The server has no such call. Upgrade it.");
  return run(ctx, name as CallName, input, signal);
}

/** For a tool, gives the text for the agent. */
export async function applyFact(ctx: AccountContext, given: unknown): Promise<unknown> {
  const parsed = parseInput(fact, given);
  switch (parsed.type) {
    case "outcome":
      return recordOutcome(ctx, parsed);
    case "request":
      return recordRequest(ctx, parsed.request);
    case "queue":
      return recordQueue(ctx, parsed.queue);
    case "opened":
      return recordOpened(ctx, parsed);
    case "revised":
      return recordRevised(ctx, parsed);
    case "deleted":
      return recordDeleted(ctx, parsed);
    case "worktree_renamed":
      return recordWorktreeRenamed(ctx, parsed);
    case "image_refused":
      return recordImageRefused(await within(ctx, parsed.workspaceId), parsed);
    case "changes":
      return recordChanges(ctx, parsed);
    case "opinion":
      return recordOpinion(ctx, parsed);
    case "standing":
      return recordStanding(ctx, parsed);
    case "conflicts":
      return recordConflicts(ctx, parsed);
    case "outdated":
      return recordOutdated(ctx, parsed);
    case "checks":
      return recordChecks(ctx, parsed);
    case "checked_merge":
      return recordCheckedMerge(ctx, parsed);
    case "pull_request":
      return recordPullRequest(ctx, parsed);
    case "delivered":
      return recordDelivery(ctx, parsed);
    case "activity":
      return recordActivity(ctx, parsed);
    case "supervision":
      return recordSupervision(ctx, parsed);
    case "typing":
      return recordTyping(ctx, parsed);
    case "usage":
      return recordUsage(ctx, parsed);
    case "environment":
      return recordEnvironment(ctx, parsed);
    case "question":
      return recordQuestion(await launchedContext(ctx, parsed.caller, false), parsed);
    case "answered":
      return recordAnswer(ctx, parsed);
    case "ended":
      return recordEnd(ctx, parsed);
    case "tool":
      // It runs inside the entry's transaction, where a tool that waits would hold up the whole outbox.
      if (!TOOLS[findTool("launched", parsed.tool)].queued)
        throw new Refusal("invalid_input", "That tool is never queued.");
      return (await callTool(ctx, parsed, AbortSignal.abort())).text;
  }
}
