/** Computers, and what came of asking one, as plain text for a model. A computer also comes as data. */
import { shortId } from "@handback/protocol/sessions/vocabulary";
import {
  describeElsewhere,
  describeLag,
  expectedBase,
  repositoryOn,
  workElsewhere,
} from "@handback/protocol/tasks/starting-point";
import type { ComputerData } from "@handback/protocol/tools/outputs";
import { type Decision, decide } from "@handback/protocol/trust/decide";
import { paragraphs } from "@handback/protocol/wording";
import { type Actor, computerOf } from "../core/actor.ts";
import type { ComputerView } from "../core/computers/list-computers.ts";
import type { Context } from "../core/context.ts";
import { taskUrl } from "../core/links.ts";
import type { StartRequest } from "../core/sessions/request-start.ts";
import { columns, formatTime } from "./format-task.ts";

export const ASKED_USER =
  "The request waits for the user, for up to 10 minutes. Do not ask again; get_task shows what came of it.";

function formatDecision(decision: Decision): string {
  if (decision.verdict === "run") return "would start your request at once";
  if (decision.verdict === "wait") return "would ask the user about your request";
  return decision.needs === "here"
    ? "would refuse your request"
    : "needs a second factor, so the user has to start tasks there";
}

export function computerData(actor: Actor, computer: ComputerView): ComputerData {
  const { id, name, online, lastSeenAt, isDefault, description } = computer;
  const isHere = id === computerOf(actor);
  return {
    id: shortId(id),
    name,
    is_here: isHere,
    is_default: isDefault,
    online,
    last_seen_at: online ? null : (lastSeenAt?.toISOString() ?? null),
    your_start: description && formatDecision(decide("start", isHere ? "agent_here" : "agent", description.trust)),
    agents: description?.agents.map((agent) => ({ name: agent.name, mcp_servers: agent.mcpServers })) ?? [],
  };
}

export function formatComputer(computer: ComputerData): string {
  const { id, name, online, last_seen_at: lastSeenAt } = computer;
  const heading = columns(
    `${name} (${id})`,
    computer.is_here && "this computer",
    online ? "online" : lastSeenAt ? `offline, last seen ${formatTime(new Date(lastSeenAt))}` : "never connected",
    computer.is_default && "default",
    computer.your_start,
  );
  const agents = computer.agents.map((agent) => `  ${agent.name}: ${agent.mcp_servers.join(", ") || "no MCP servers"}`);
  return [heading, ...(agents.length > 0 ? agents : ["  no agent CLI found"])].join("\n");
}

function formatOutcome(ctx: Context, request: StartRequest): { text: string; mayRun: boolean } {
  const { name, online } = request.computer;
  const byUser = `The user can start it at ${taskUrl(ctx, request.action.task.key)}`;
  if (request.route === "here") return { text: ASKED_USER, mayRun: true };
  if (request.route === "unsent")
    return { text: `Not sent: ${name} is offline, and takes no start from an agent. ${byUser}`, mayRun: false };
  const { state, reason, needs, sessionId } = request.command;
  if (state === "done") return { text: `Started session ${shortId(sessionId ?? "")} on ${name}.`, mayRun: true };
  if (state === "waiting") return { text: `Sent to ${name}. ${ASKED_USER}`, mayRun: true };
  if (state === "pending") {
    const why = online ? "which has not answered yet" : "which is offline. The request waits 10 minutes for it";
    return { text: `Sent to ${name}, ${why}. Do not ask again; get_task shows what came of it.`, mayRun: true };
  }
  if (needs && needs !== "here")
    return { text: `${name} needs a second factor, which an agent never has. ${byUser}`, mayRun: false };
  return {
    text: `The start ${state === "failed" ? "failed" : `was ${state}`} on ${name}${reason ? `: ${reason}` : "."}`,
    mayRun: false,
  };
}

export function formatStartRequest(ctx: Context, request: StartRequest): string {
  const { text, mayRun } = formatOutcome(ctx, request);
  const { where } = request.action;
  const elsewhere = `A ${where} session reports back only if the user connected that app to Handback. Otherwise the user moves the task to review.`;
  const { action, computer } = request;
  const base = expectedBase(repositoryOn(computer.description, action.project.id), action);
  const lag =
    base?.lag &&
    !action.fromUpstream &&
    `${describeLag(base)} The task starts without those, since from_upstream was not given.`;
  const remarks = [lag, ...workElsewhere(action, computer.id).map(describeElsewhere)];
  return paragraphs(text, mayRun && where !== "terminal" && elsewhere, ...(mayRun ? remarks : []));
}
