/** Runs a launched session's tool call where the catalogue says: here, through the outbox, or straight on the server. */

import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { checkImageCount } from "@handback/protocol/reports/images";
import type { Step } from "@handback/protocol/sessions/transitions";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { parseArguments } from "@handback/protocol/tools/arguments";
import { TOOLS, type ToolName } from "@handback/protocol/tools/catalogue";
import { isManagingTool } from "@handback/protocol/tools/managing-tools";
import { distrustsServer, marked, refusalOf } from "../policy/untrusted-server.ts";
import { messageOf } from "../printable.ts";
import type { Relay } from "../relay.ts";
import { callerOf, requireTask, type SessionRecord, stateAfter } from "../sessions/records.ts";
import { forwardTool, RECONNECT_MILLISECONDS, REQUEST_TYPES } from "./forward-tool.ts";
import { type Call, nameOf } from "./managing/call.ts";
import { logged, runManagingTool } from "./managing/run-managing-tool.ts";
import { listOwnSessions } from "./managing/views.ts";
import { answerQueued, checkOwn, namesOwnTask, QUEUED } from "./queued-tools.ts";
import { readImages } from "./read-images.ts";

type Given = Record<string, unknown>;

/** A link that has died unnoticed must not hold up a list that the relay can give itself. */
const LISTING_MILLISECONDS = 5000;

const CUT_OFF = "This computer is no longer paired with the account that started your session";

function isCutOff({ link, records }: Pick<Relay, "link" | "records">, { sessionId }: SessionRecord): boolean {
  return link.isRemoved || records.isOfEndedPairing(sessionId);
}

/** What a call that is with the server, or in the outbox, does to its session's record. */
function recordCall({ events, log }: Relay, record: SessionRecord, step: Step | undefined, imageCount: number): void {
  const state = step ? stateAfter(record, step) : record.state;
  const coming = state === "finished" ? 0 : record.images.coming + imageCount;
  const changes = { state, images: { total: record.images.total + imageCount, coming } };
  try {
    if (step !== "handed_back") events.publish(record, changes);
    else events.publish(record, { ...changes, brief: { ...requireTask(record), reply: null } }, { type: step });
  } catch (error) {
    // The call itself is safe by now, and an agent that was told otherwise would make it twice.
    log(messageOf(error));
  }
}

/** An earlier relay may have ended while it waited for the server to answer a hand-back. */
export function recoverHandBacks(relay: Relay): void {
  for (const record of relay.records.list().filter(({ state }) => state !== "finished")) {
    const last = relay.outboxSender.waitingCalls(record.sessionId).at(-1);
    if (last?.tool !== "finish_task" || last.caller.run !== record.run) continue;
    recordCall(relay, record, "handed_back", last.images?.length ?? 0);
  }
}

async function runQueued(relay: Relay, record: SessionRecord, tool: ToolName, given: Given): Promise<string> {
  const { link, outboxSender, records, meter } = relay;
  const images = await readImages(tool, given, record.folder);
  const own = answerQueued(record, tool, given, images, [QUEUED]);
  const delivered = distrustsServer(relay) ? answerQueued(record, tool, given, images, []).text : undefined;
  await meter.read(record);
  // The server's count is the better one, since it knows a retried hand-back from a new one.
  if (images.length > 0 && !link.connection) checkImageCount(record.images.total + images.length);
  const waiting = outboxSender.waitingCalls(record.sessionId).filter((call) => call.tool === tool);
  if (waiting.length >= LIMITS.updatesPerSession) {
    throw new Refusal("throttled", `${LIMITS.updatesPerSession} calls of ${tool} are queued already. Make no more.`);
  }
  if (isCutOff({ link, records }, record)) {
    if (tool === "start_task") return own.text;
    outboxSender.keepToolAside({ caller: callerOf(record), tool, arguments: given }, images);
    throw new Refusal("refused", `${CUT_OFF}, so this will not be delivered. A copy is kept here. Tell the user.`);
  }
  const answer = await outboxSender.reportTool({ caller: callerOf(record), tool, arguments: given }, images);
  if (answer?.ok === false) throw refusalOf(relay, answer);

  recordCall(relay, record, own.step, images.length);
  return typeof answer?.value === "string" ? (delivered ?? answer.value) : own.text;
}

async function requireServer({ link }: Relay, tool: ToolName): Promise<void> {
  await link.reach(RECONNECT_MILLISECONDS);
  if (link.connection) return;
  throw new Refusal(
    "unavailable",
    `The Handback server is unreachable, so ${tool} did nothing. Go on with your work and try it later. ` +
      "Reports on a task that you have, and the tools for worktrees and sessions, still work.",
  );
}

async function runOnServer({ relay, caller, signal }: Call, tool: ToolName, given: Given): Promise<string> {
  await requireServer(relay, tool);
  const call = { caller: callerOf(caller), tool, arguments: given };
  return marked(relay, forwardTool(relay, call, nameOf(caller), signal));
}

/** Only the server knows whether a task is free. The call is not cancelled, so that its answer is never missed. */
async function takeTask({ relay, caller }: Call, given: Given): Promise<string> {
  const tool = "start_task";
  if (distrustsServer(relay)) {
    const mend =
      "Ask the user to start the task, or read it with get_task and ask them whether that is what they want.";
    throw new Refusal("refused", `This computer takes a task's text only from its owner. ${mend}`);
  }
  await requireServer(relay, tool);
  const { text, took } = await relay.link.call("call_tool", { caller: callerOf(caller), tool, arguments: given });
  if (took) relay.records.change(caller, { brief: took });
  return text;
}

async function listSessions(call: Call, given: Given): Promise<string> {
  const own = (): string => listOwnSessions(call, parseArguments("list_sessions", given));
  const fromServer = runOnServer(call, "list_sessions", given).catch((error: unknown) => {
    if (call.relay.link.connection) throw error;
    return undefined;
  });
  return (await Promise.race([fromServer, sleep(LISTING_MILLISECONDS, undefined, { ref: false })])) ?? own();
}

export async function runTool(
  relay: Relay,
  caller: SessionRecord,
  tool: ToolName,
  given: Given,
  gone: AbortSignal,
): Promise<string> {
  const signal = AbortSignal.any([gone, relay.records.endOf(caller)]);
  const call = { relay, caller, signal };
  if (isManagingTool(tool) || (tool === "start_session" && given.session)) return runManagingTool(call, tool, given);
  if (tool === "start_task" && !caller.brief && !isCutOff(relay, caller))
    return logged(call, tool, given, () => takeTask(call, given));
  if (TOOLS[tool].queued) return runQueued(relay, caller, tool, given);
  if (isCutOff(relay, caller)) throw new Refusal("refused", `${CUT_OFF}, so ${tool} did nothing. Tell the user.`);
  if (tool === "ask_user") return relay.questions.ask(caller, checkOwn(caller, parseArguments(tool, given)), signal);
  if (tool === "get_task" && distrustsServer(relay) && namesOwnTask(caller, parseArguments(tool, given).task)) {
    return formatBrief(requireTask(caller));
  }
  if (tool === "list_sessions") return listSessions(call, given);
  const forward = (): Promise<string> => runOnServer(call, tool, given);
  return tool in REQUEST_TYPES ? logged(call, tool, given, forward) : forward();
}
