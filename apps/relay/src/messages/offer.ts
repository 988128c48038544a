/** One try at giving a message to a program: by its CLI's own route if it has one, and otherwise by the keeper's keys. */
import { join } from "node:path";
import { formatFiles } from "@handback/protocol/attachments/wording";
import { paragraphs } from "@handback/protocol/wording";
import type { DeliveryOutcome } from "../agents/adapter.ts";
import { PROGRAM_ADAPTERS } from "../agents/adapters.ts";
import type { Obstacle } from "../keeper/contract.ts";
import { checkMessage } from "../keeper/message.ts";
import type { Processes } from "../sessions/processes.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Paths } from "../store/paths.ts";
import type { StoredMessage } from "./message-list.ts";

export interface OfferParts {
  paths: Paths;
  processes: Pick<Processes, "reachKeeper">;
}

/** A route that hangs must not keep a message from being withdrawn for good. */
const ROUTE_MILLISECONDS = 30_000;

const IN_TURN: Partial<Record<string, Obstacle>> = {
  working: "working",
  waiting_permission: "permission",
  waiting_answer: "dialog",
};

/** What the program is doing in the middle of its turn. Undefined between turns. */
export function turnObstacle({ activity = "idle" }: Pick<SessionRecord, "activity">): Obstacle | undefined {
  return IN_TURN[activity];
}

/** What the agent reads. Refuses a text that could not be typed. */
export function wordsOf({ text, files }: Pick<StoredMessage, "text" | "files">): string {
  return checkMessage(paragraphs(text.trim(), formatFiles(files)));
}

/** A route would not wait for the first message of a task or a review, which the CLI has as an argument. */
function isAboutToBegin(record: SessionRecord): boolean {
  const hasFirstMessage = record.state === "starting" || record.review !== undefined;
  return hasFirstMessage && !turnObstacle(record) && record.workingMilliseconds === undefined;
}

/** Null if the program has taken it. `chooseKeys` must store that choice before it returns. */
export async function offer(
  { paths, processes }: OfferParts,
  record: SessionRecord,
  message: StoredMessage,
  isMidTurn: boolean,
  chooseKeys: () => void,
): Promise<Exclude<DeliveryOutcome, "no_route">> {
  const { commandId: id, conversationId, activity } = record;
  if (record.process !== "live") return "not_ready";
  const { keeper } = await processes.reachKeeper();
  const given = { id, text: wordsOf(message), messageId: message.deliveryId };
  const { deliverMessage } = PROGRAM_ADAPTERS[record.agent];
  if (deliverMessage && !message.isForKeys) {
    if (activity === "waiting_trust") return "trust";
    if (!activity || isAboutToBegin(record)) return "not_ready";
    const inTurn = turnObstacle(record);
    if (inTurn && !isMidTurn && message.state !== "held") return inTurn;
    const signal = AbortSignal.timeout(ROUTE_MILLISECONDS);
    const outcome = await deliverMessage({
      ...given,
      keeper,
      conversationId,
      privateFolder: join(paths.runs, id),
      signal,
    });
    if (outcome !== "no_route") return outcome;
    chooseKeys();
  }
  return keeper.call("send", { ...given, isMidTurn });
}
