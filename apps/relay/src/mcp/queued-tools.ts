/** The tools that go through the outbox, with the relay's own answers for while the server is unreachable. */

import { LIMITS } from "@handback/protocol/limits";
import type { FactOf } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { checkHandBack, formatReceipt } from "@handback/protocol/reports/hand-back";
import { checkImageCount, formatAttached } from "@handback/protocol/reports/images";
import { workGuidance } from "@handback/protocol/sessions/guidance";
import { checkProgress } from "@handback/protocol/sessions/progress";
import type { Step } from "@handback/protocol/sessions/transitions";
import { namesSession, shortId } from "@handback/protocol/sessions/vocabulary";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import { parseArguments } from "@handback/protocol/tools/arguments";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import type { Checks } from "../checks/checks.ts";
import { type Image, readImages } from "../images/read-images.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { OutboxSender } from "../link/outbox-sender.ts";
import { checkRevisionRead } from "../messages/revisions.ts";
import { type DistrustParts, distrustsServer, refusalOf } from "../policy/untrusted-server.ts";
import { messageOf } from "../printable.ts";
import type { PullRequests } from "../pull-requests/pull-requests.ts";
import type { Standings } from "../review/standings.ts";
import type { SessionEvents } from "../sessions/events.ts";
import type { Meter } from "../sessions/meter.ts";
import { callerOf, requireTask, type SessionRecord, type SessionRecords, stateAfter } from "../sessions/records.ts";
import type { Paths } from "../store/paths.ts";

export interface QueueParts extends DistrustParts {
  paths: Paths;
  link: Pick<CloudLink, "connection" | "isRemoved">;
  outboxSender: OutboxSender;
  records: SessionRecords;
  events: Pick<SessionEvents, "publish">;
  meter: Pick<Meter, "read">;
  standings: Pick<Standings, "check">;
  checks: Pick<Checks, "handBack" | "notesFor">;
  pullRequests: Pick<PullRequests, "takeFeedback">;
}

const QUEUED =
  "The Handback server is out of reach just now, so this is queued and will be delivered. Do not repeat it.";

interface OwnAnswer {
  text: string;
  /** What the call does to the session. */
  step?: Step;
}

export function namesOwnTask({ brief }: SessionRecord, reference: string): boolean {
  const named = parseTaskKey(reference);
  return named ? taskKey(named.projectKey, named.number) === brief?.key : false;
}

export function checkOwn<Input extends { task: string; session?: string }>(record: SessionRecord, input: Input): Input {
  const { key } = requireTask(record);
  if (!namesOwnTask(record, input.task)) {
    throw new Refusal("refused", `This session works on ${key} only. Pass that as \`task\`.`);
  }
  if (input.session !== undefined && !namesSession(input.session, record.sessionId)) {
    throw new Refusal("refused", `Your session is ${shortId(record.sessionId)}. Pass that as \`session\`, or none.`);
  }
  return input;
}

/** Refuses what the server would refuse, as far as the session's own copy of its task can tell. `notes` end the text. */
function answerQueued(
  record: SessionRecord,
  name: ToolName,
  given: Record<string, unknown>,
  images: Image[],
  notes: string[],
): OwnAnswer {
  const { sessionId, agent, worktree } = record;
  const brief = requireTask(record);
  switch (name) {
    case "start_task":
      checkOwn(record, parseArguments(name, given));
      return {
        text: paragraphs(
          formatBrief(brief),
          workGuidance(brief, sessionId, { agent, isInWorktree: worktree !== undefined }),
          ...notes,
        ),
        step: "checked_in",
      };
    case "report_progress":
      return { text: paragraphs(checkProgress(checkOwn(record, parseArguments(name, given))), ...notes) };
    case "attach_image": {
      const { caption } = checkOwn(record, parseArguments(name, given));
      return { text: paragraphs(...images.map(({ facts }) => formatAttached(facts, caption)), ...notes) };
    }
    case "finish_task": {
      const handBack = checkHandBack(brief.doneWhen, checkOwn(record, parseArguments(name, given)));
      return {
        text: formatReceipt(brief.key, handBack, record.images.coming + images.length, notes),
        step: "handed_back",
      };
    }
    default:
      throw new Error(`The catalogue marks ${name} as queued, but the relay has no answer to it.`);
  }
}

export const CUT_OFF = "This computer is no longer paired with the account that started your session";

export function isCutOff({ link, records }: QueueParts, { sessionId }: SessionRecord): boolean {
  return link.isRemoved || records.isOfEndedPairing(sessionId);
}

/** What a call that is with the server, or in the outbox, does to its session's record. */
function recordCall(
  { events, log }: QueueParts,
  record: SessionRecord,
  step: Step | undefined,
  call: Pick<FactOf<"tool">, "arguments" | "images">,
): void {
  const imageCount = call.images?.length ?? 0;
  const state = step ? stateAfter(record, step) : record.state;
  const coming = state === "finished" ? 0 : record.images.coming + imageCount;
  const changes = { state, images: { total: record.images.total + imageCount, coming } };
  try {
    if (step !== "handed_back") {
      events.publish(record, changes);
      return;
    }
    const { outcome = "done" } = parseArguments("finish_task", call.arguments);
    events.publish(record, { ...changes, outcome, brief: { ...requireTask(record), reply: null } }, { type: step });
  } catch (error) {
    // The call itself is safe by now, and an agent that was told otherwise would make it twice.
    log(messageOf(error));
  }
}

/** An earlier relay may have ended while it waited for the server to answer a hand-back. */
export function recoverHandBacks(parts: QueueParts): void {
  for (const record of parts.records.list().filter(({ state }) => state !== "finished")) {
    const last = parts.outboxSender.waitingCalls(record.sessionId).at(-1);
    if (last?.tool !== "finish_task" || last.caller.run !== record.run) continue;
    recordCall(parts, record, "handed_back", last);
  }
}

export async function runQueued(
  parts: QueueParts,
  record: SessionRecord,
  tool: ToolName,
  given: Record<string, unknown>,
): Promise<string> {
  const images = await readImages(parts.paths, tool, given, record.folder);
  return queueCall(parts, record, tool, given, images).finally(() => parts.outboxSender.discardImages(images));
}

async function queueCall(
  parts: QueueParts,
  record: SessionRecord,
  tool: ToolName,
  given: Record<string, unknown>,
  images: Image[],
): Promise<string> {
  const { link, outboxSender, meter } = parts;
  if (tool === "finish_task") checkRevisionRead(record);
  // The call answers the copy of the task that stands now, even if that is replaced before the call is sent.
  const caller = callerOf(record);
  const own = answerQueued(record, tool, given, images, [QUEUED]);
  const delivered = distrustsServer(parts) ? answerQueued(record, tool, given, images, []).text : undefined;
  await meter.read(record);
  // What the server was told after an earlier turn must not pass for the standing of the work that is handed back.
  if (tool === "finish_task" && record.standing) await parts.standings.check(record);
  // The server's count is the better one, since it knows a retried hand-back from a new one.
  if (images.length > 0 && !link.connection) checkImageCount(record.images.total + images.length);
  const waiting = outboxSender.waitingCalls(record.sessionId).filter((queued) => queued.tool === tool);
  if (waiting.length >= LIMITS.updatesPerSession) {
    throw new Refusal("throttled", `${LIMITS.updatesPerSession} calls of ${tool} are queued already. Make no more.`);
  }
  const call = { caller, tool, arguments: given, images: images.length > 0 ? images : undefined };
  if (isCutOff(parts, record)) {
    if (tool === "start_task") return own.text;
    outboxSender.keepToolAside(call);
    throw new Refusal("refused", `${CUT_OFF}, so this will not be delivered. A copy is kept here. Tell the user.`);
  }
  const answer = await (tool === "finish_task"
    ? parts.checks.handBack(record, parseArguments(tool, given).outcome, (checks) =>
        outboxSender.reportTool({ ...call, checks }),
      )
    : outboxSender.reportTool(call));
  if (answer?.ok === false) throw refusalOf(parts, answer);

  recordCall(parts, record, own.step, call);
  return typeof answer?.value === "string" ? (delivered ?? answer.value) : own.text;
}
