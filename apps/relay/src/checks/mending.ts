/** Gives a failure to its agent as a message, and waits for as long as the agent may be mending it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Mailbox } from "../messages/mailbox.ts";
import type { SessionRecord } from "../sessions/records.ts";

const PAUSE_MILLISECONDS = 500;
const MINUTE = 60_000;
/** The report does not call its person meanwhile, so each wait has an end. */
const PATIENCE = {
  /** For the end of the turn that handed back. */
  delivery: 2 * MINUTE,
  /** A CLI says that it works a moment after it has taken a message. */
  idle: 5000,
  /** For one turn, with its prompts, which the person is told of. */
  busy: 60 * MINUTE,
};

/** False if the agent could not be told. The mailbox delivers each id once, whichever relay asks. */
export async function sendFailure(
  mailbox: Pick<Mailbox, "deliver">,
  record: SessionRecord,
  failure: { id: string; text: string },
  signal: AbortSignal,
): Promise<boolean> {
  const message = { ...failure, from: { kind: "handback" }, isAfterTurn: true } as const;
  return (await mailbox.deliver(record, message, PATIENCE.delivery, signal)) === null;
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
