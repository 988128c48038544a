/** `handback requests`, `allow` and `deny`: what waits for the owner of this computer. */
import { setTimeout as sleep } from "node:timers/promises";
import { isLaunch, summarize } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import type { WaitingRequest } from "@handback/protocol/commands/request";
import { Refusal } from "@handback/protocol/refusal";
import { formatDuration } from "@handback/protocol/sessions/usage";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { describeModel } from "@handback/protocol/tasks/models";
import { describeBase } from "@handback/protocol/tasks/starting-point";
import { type Place, programName } from "@handback/protocol/tasks/vocabulary";
import { PROOF_WORDS } from "@handback/protocol/trust/decide";
import { paragraphs } from "@handback/protocol/wording";
import type { RequestList } from "../control/contract.ts";
import { placeOf } from "../policy/launch-action.ts";
import { printableLine } from "../printable.ts";
import { commandLine, type JsonOption, pick, quote, requireOwner, show, table, warn } from "./context.ts";
import { describeTasks, scheduleRows } from "./describe-queue.ts";
import { ifRelayRuns, type RelayPeer, withRelay } from "./relay-client.ts";

const RECONNECT_MILLISECONDS = 1000;
const NONE = "Nothing is waiting for you.";

const PLACE_WORDS: Record<Place, string> = {
  terminal: "in a terminal on this computer",
  desktop: "in its desktop app",
  cloud: "in its vendor's cloud, which sends the task and your code there",
};

function quotedText(action: RequestedAction): string | undefined {
  if (action.type === "confirm") return action.details;
  if (action.type === "new_session") return action.prompt;
  return "task" in action && action.task ? formatBrief(action.task) : undefined;
}

/** Every line of the task is marked as a quotation, so that none can pass for Handback's own. */
function describe({ id, action, askedBy, proof, folder, expiresAt }: WaitingRequest, now: number): string {
  const quotation = quotedText(action);
  const model = (action.type === "start" || action.type === "send_back") && describeModel(action);
  const rows = [
    ["  Asked by", `${askedBy}, ${PROOF_WORDS[proof]}`],
    ...("agent" in action ? [["  Agent", `${programName(action.agent)}, ${PLACE_WORDS[placeOf(action)]}`]] : []),
    ...(model ? [["  Model", model]] : []),
    ...("sameConversation" in action && action.sameConversation ? [["  Conversation", "The one that it had"]] : []),
    ...(action.type === "start" && describeBase(action) ? [["  Base", describeBase(action)]] : []),
    ...(action.type === "queue" ? scheduleRows(action) : []),
    ...(folder ? [["  Folder", folder]] : []),
    ["  Expires in", formatDuration(expiresAt - now)],
  ];
  return paragraphs(
    `${shortId(id)}  ${printableLine(summarize(action))}\n${table(rows)}`,
    quotation && quote(quotation),
    action.type === "queue" && describeTasks(action),
    `  ${commandLine(`allow ${shortId(id)}`)}\n  ${commandLine(`deny ${shortId(id)}`)}`,
  );
}

function showChanges(options: JsonOption, before: WaitingRequest[], { requests, now }: RequestList): void {
  const lacking = (list: WaitingRequest[]) => (request: WaitingRequest) => !list.some(({ id }) => id === request.id);
  const gone = before.filter(lacking(requests)).map(({ id }) => `${shortId(id)} waits no more.`);
  const added = requests.filter(lacking(before)).map((request) => describe(request, now));
  show(options, requests, `${paragraphs(...gone, ...added) || NONE}\n`);
}

async function watch(options: JsonOption): Promise<void> {
  // Watching tells agents that the owner is there to ask.
  requireOwner();
  let shown: WaitingRequest[] | undefined;
  const follow = async (relay: RelayPeer): Promise<never> => {
    relay.call("watchRequests", null).catch(() => undefined);
    while (true) {
      const list = await relay.call("requests", { unlike: shown?.map(({ id }) => id) });
      showChanges(options, shown ?? [], list);
      shown = list.requests;
    }
  };
  await withRelay(follow).catch((error: unknown) => {
    if (!shown) throw error;
  });
  warn("The relay has stopped. Watching goes on when it is back.");
  while (true) {
    await sleep(RECONNECT_MILLISECONDS);
    await ifRelayRuns(follow).catch(() => undefined);
  }
}

export async function listRequests(options: JsonOption & { watch?: boolean }): Promise<void> {
  if (options.watch) return watch(options);
  const { requests, now } = await withRelay((relay) => relay.call("requests", {}));
  show(options, requests, paragraphs(...requests.map((request) => describe(request, now))) || NONE);
}

async function findRequest(relay: RelayPeer, typed: string): Promise<WaitingRequest> {
  await relay.call("checkNotEnded", { id: typed.trim().toLowerCase() });
  const found = pick((await relay.call("requests", {})).requests, typed, "waiting request", "requests");
  if (typed.trim().length >= shortId(found.id).length) return found;
  throw new Refusal("invalid_input", `Give the request's whole ID, as shown by: ${commandLine("requests")}`);
}

export async function allow(typed: string, options: JsonOption): Promise<void> {
  await withRelay(async (relay) => {
    const { id, action } = await findRequest(relay, typed);
    const { state, reason, sessionId } = await relay.call("allow", { id, action });
    if (state !== "done") throw new Refusal("conflict", `It was allowed, but did not work. ${reason}`);
    const session = sessionId && shortId(sessionId);
    const hasTerminal = session && isLaunch(action) && placeOf(action) !== "desktop";
    const next = hasTerminal ? `\nTo watch or type, run:\n  ${commandLine(`attach ${session}`)}` : "";
    const follow = action.type === "queue" ? `\nTo follow it, run:\n  ${commandLine("queue list")}` : "";
    show(options, { id, session }, `Allowed: ${summarize(action)}.${next}${follow}`);
  });
}

export async function deny(typed: string, options: JsonOption): Promise<void> {
  await withRelay(async (relay) => {
    const { id, action } = await findRequest(relay, typed);
    await relay.call("deny", { id });
    show(options, { id }, `Denied: ${summarize(action)}.`);
  });
}
