/** Runs a launched session's tool call where the catalogue says: here, through the outbox, or straight on the server. */

import { setTimeout as sleep } from "node:timers/promises";
import { formatFiles } from "@handback/protocol/attachments/wording";
import { Refusal } from "@handback/protocol/refusal";
import { attachmentsOf, formatBrief } from "@handback/protocol/tasks/brief";
import { parseArguments } from "@handback/protocol/tools/arguments";
import { TOOLS, type ToolName } from "@handback/protocol/tools/catalogue";
import { isManagingTool } from "@handback/protocol/tools/managing-tools";
import { briefData } from "@handback/protocol/tools/outputs";
import type { ToolRequest } from "@handback/protocol/tools/server";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { paragraphs } from "@handback/protocol/wording";
import { fetchAttachments } from "../images/fetch-attachments.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { noteRevisionRead, type RevisionParts } from "../messages/revisions.ts";
import type { Opinions } from "../opinions/opinions.ts";
import type { AskParts } from "../policy/agent-requests.ts";
import { distrustsServer, marked } from "../policy/untrusted-server.ts";
import { messageOf } from "../printable.ts";
import type { Questions } from "../sessions/questions.ts";
import { callerOf, requireTask, type SessionRecord } from "../sessions/records.ts";
import { formatTaskFiles } from "../store/session-files.ts";
import { forwardTool, RECONNECT_MILLISECONDS, REQUEST_TYPES } from "./forward-tool.ts";
import { type Call, nameOf } from "./managing/call.ts";
import { logged, type ManagingParts, runManagingTool } from "./managing/run-managing-tool.ts";
import { listOwnSessions } from "./managing/views.ts";
import { proposeQueue } from "./propose-queue.ts";
import { CUT_OFF, checkOwn, isCutOff, namesOwnTask, type QueueParts, runQueued } from "./queued-tools.ts";

type Parts = ManagingParts &
  AskParts &
  RevisionParts &
  QueueParts & {
    link: CloudLink;
    questions: Pick<Questions, "ask" | "post" | "takeAnswers">;
    opinions: Pick<Opinions, "finish">;
  };
type Given = Record<string, unknown>;
type ToolCall = Call<Parts> & Pick<ToolRequest, "wantsData">;

/** A link that has died unnoticed must not hold up a list that the relay can give itself. */
const LISTING_MILLISECONDS = 5000;

async function requireServer({ link }: Parts, tool: ToolName): Promise<void> {
  await link.reach(RECONNECT_MILLISECONDS);
  if (link.connection) return;
  throw new Refusal(
    "unavailable",
    `The Handback server is unreachable, so ${tool} did nothing. Go on with your work and try it later. ` +
      "Reports on a task that you have, and the tools for worktrees and sessions, still work.",
  );
}

async function runOnServer(call: ToolCall, tool: ToolName, given: Given): Promise<ToolAnswer> {
  const { parts, caller, wantsData, signal } = call;
  await requireServer(parts, tool);
  const sent = { caller: callerOf(caller), tool, arguments: given, wantsData };
  return marked(parts, forwardTool(parts, sent, nameOf(caller), signal));
}

async function queueTasks({ parts, caller, signal }: Call<Parts>, given: Given): Promise<ToolAnswer> {
  await requireServer(parts, "queue_tasks");
  const proposal = proposeQueue(parts, { name: nameOf(caller), workspaceId: caller.workspaceId }, given, signal);
  return marked(
    parts,
    proposal.then((text) => ({ text })),
  );
}

/** Only the server knows whether a task is free. The call is not cancelled, so that its answer is never missed. */
async function takeTask({ parts, caller }: Call<Parts>, given: Given): Promise<string> {
  const tool = "start_task";
  if (distrustsServer(parts)) {
    const mend =
      "Ask the user to start the task, or read it with get_task and ask them whether that is what they want.";
    throw new Refusal("refused", `This computer takes a task's text only from its owner. ${mend}`);
  }
  await requireServer(parts, tool);
  const { text, took } = await parts.link.call("call_tool", { caller: callerOf(caller), tool, arguments: given });
  if (!took) return text;
  parts.records.change(caller, { brief: took });
  const files = await fetchAttachments(parts, caller, attachmentsOf(took)).then(
    formatFiles,
    (error: unknown) => `The attached files did not arrive. Tell the user: ${messageOf(error)}`,
  );
  return paragraphs(text, files, ...parts.checks.notesFor(caller, tool));
}

async function readOwnTask(call: ToolCall, given: Given): Promise<ToolAnswer> {
  const { parts, caller } = call;
  const brief = requireTask(caller);
  const { text, data } = distrustsServer(parts)
    ? { text: formatBrief(brief), data: briefData(brief) }
    : await runOnServer(call, "get_task", given);
  const files = formatTaskFiles(parts.paths, caller);
  return { text: paragraphs(text, files), data: data && { ...data, notice: files || undefined } };
}

async function listSessions(call: ToolCall, given: Given): Promise<ToolAnswer> {
  const own = (): ToolAnswer => listOwnSessions(call, parseArguments("list_sessions", given));
  const fromServer = runOnServer(call, "list_sessions", given).catch((error: unknown) => {
    if (call.parts.link.connection) throw error;
    return undefined;
  });
  return (await Promise.race([fromServer, sleep(LISTING_MILLISECONDS, undefined, { ref: false })])) ?? own();
}

/** A call about the session's task also carries the answers that the agent has not had yet. */
async function runOnTask({ parts, caller, signal }: Call<Parts>, tool: ToolName, given: Given): Promise<string> {
  const { unreadRevision } = caller;
  const text = paragraphs(
    await runQueued(parts, caller, tool, given),
    tool === "start_task" && formatTaskFiles(parts.paths, caller),
    ...parts.checks.notesFor(caller, tool),
    ...(tool === "start_task" && !signal.aborted ? parts.pullRequests.takeFeedback(caller) : []),
  );
  if (tool === "start_task" && !signal.aborted) noteRevisionRead(parts, caller, unreadRevision);
  if (tool === "report_progress") {
    const { kind, message } = parseArguments(tool, given);
    if (kind === "question" && message) parts.questions.post(caller, message);
  }
  return signal.aborted ? text : paragraphs(text, ...(await parts.questions.takeAnswers(caller)));
}

export async function runTool(
  parts: Parts,
  caller: SessionRecord,
  tool: ToolName,
  { given, wantsData, signal: gone }: ToolRequest,
): Promise<ToolAnswer> {
  if (tool === "finish_review") return { text: await parts.opinions.finish(caller, parseArguments(tool, given)) };
  const signal = AbortSignal.any([gone, parts.records.endOf(caller)]);
  const call = { parts, caller, wantsData, signal };
  if (isManagingTool(tool) || (tool === "start_session" && given.session)) return runManagingTool(call, tool, given);
  if (tool === "start_task" && !caller.brief && !isCutOff(parts, caller))
    return { text: await logged(call, tool, given, () => takeTask(call, given)) };
  if (TOOLS[tool].queued) return { text: await runOnTask(call, tool, given) };
  if (isCutOff(parts, caller)) throw new Refusal("refused", `${CUT_OFF}, so ${tool} did nothing. Tell the user.`);
  if (tool === "ask_user")
    return { text: await parts.questions.ask(caller, checkOwn(caller, parseArguments(tool, given)), signal) };
  if (tool === "get_task" && namesOwnTask(caller, parseArguments(tool, given).task)) return readOwnTask(call, given);
  if (tool === "list_sessions") return listSessions(call, given);
  if (tool === "queue_tasks") return logged(call, tool, given, () => queueTasks(call, given));
  const forward = (): Promise<ToolAnswer> => runOnServer(call, tool, given);
  return tool in REQUEST_TYPES ? logged(call, tool, given, forward) : forward();
}
