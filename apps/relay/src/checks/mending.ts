/** Types a failure into its agent's conversation, and waits for as long as the agent may be mending it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Processes } from "../sessions/processes.ts";
import type { SessionRecord } from "../sessions/records.ts";

const PAUSE_MILLISECONDS = 500;
const MINUTE = 60_000;
/** The report does not call its person meanwhile, so each wait has an end. */
const PATIENCE = {
  /** For an empty input box between turns. */
  typing: 2 * MINUTE,
  /** A CLI says that it works a moment after it has taken a message. */
  idle: 5000,
  /** For one turn, with its prompts, which the person is told of. */
  busy: 60 * MINUTE,
};

/** False if the agent could not be told. The keeper types each `messageId` once, whichever relay asks. */
export async function typeFailure(
  processes: Pick<Processes, "reachKeeper">,
  record: SessionRecord,
  message: { text: string; messageId: string },
  signal: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + PATIENCE.typing;
  while (record.process === "live" && performance.now() < deadline) {
    const { keeper } = await processes.reachKeeper();
    signal.throwIfAborted();
    const obstacle = await keeper.call("send", { id: record.commandId, ...message });
    // After `unconfirmed` the text may be in the terminal already.
    if (obstacle === null || obstacle === "unconfirmed") return obstacle === null;
    await sleep(PAUSE_MILLISECONDS, undefined, { signal });
  }
  return false;
}

/** Returns when the agent has given up or gone. One that hands back again fires `signal` instead. */
export async function awaitMending(record: SessionRecord, signal: AbortSignal): Promise<void> {
  let phase: keyof typeof PATIENCE = "idle";
  let since = performance.now();
  while (record.process === "live" && performance.now() - since < PATIENCE[phase]) {
    await sleep(PAUSE_MILLISECONDS, undefined, { signal });
    const present = (record.activity ?? "idle") === "idle" ? "idle" : "busy";
    if (present !== phase) [phase, since] = [present, performance.now()];
  }
}
