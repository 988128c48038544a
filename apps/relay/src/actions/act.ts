/** Passes each allowed command to the handler of its action. */
import { ACTIONS, type ActionOf, type ActionType, type ResultOf } from "@handback/protocol/commands/actions";
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import { Refusal } from "@handback/protocol/refusal";
import type { Job } from "../policy/ledger.ts";
import type { SessionRecords } from "../sessions/records.ts";

type Handler<Type extends ActionType> = (
  job: Job & { action: ActionOf<Type> },
  wasInterrupted: boolean,
) => ResultOf<Type> | Promise<ResultOf<Type>>;

export type ActionHandlers = { [Type in ActionType]: Handler<Type> };
type Parts = { handlers: ActionHandlers; records: Pick<SessionRecords, "isOfEndedPairing"> };

export async function act(
  { handlers, records }: Parts,
  job: Job,
  wasInterrupted: boolean,
): Promise<CommandOutcome["result"]> {
  const { action } = job;
  if (wasInterrupted && !ACTIONS[action.type].isRepeatable) {
    throw new Refusal("unavailable", "The relay restarted meanwhile. If this has not taken effect, send it again.");
  }
  if ("sessionId" in action && action.type !== "close" && records.isOfEndedPairing(action.sessionId)) {
    throw new Refusal("refused", "That session was launched under an earlier pairing of this computer.");
  }
  return (handlers[action.type] as Handler<ActionType>)(job, wasInterrupted);
}
