/** The prompt that a session without a task is started with. */
import { randomUUID } from "node:crypto";
import type { MessageSender } from "@handback/protocol/link/message";
import { OBSTACLE_WORDS } from "../keeper/message.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Mailbox } from "./mailbox.ts";

/** For a CLI to start on a busy computer. */
const READY_MILLISECONDS = 60_000;

function notSent(problem: string | null | undefined): string | null {
  return problem ? `The session's prompt was not sent, and will not be. ${problem}` : null;
}

/** A person's prompt stays until the CLI can take it. Null unless it never will, and then this says why. */
export async function postFirstPrompt(
  mailbox: Mailbox,
  record: SessionRecord,
  text: string,
  from: MessageSender,
): Promise<string | null> {
  if (record.process === "ended") return notSent(OBSTACLE_WORDS.ended);
  // A launch that is taken up again after a crash posts under the same id.
  const id = record.commandId;
  mailbox.post(record, { id, text, from });
  const message = await mailbox.awaitDelivery(record, id, READY_MILLISECONDS, (waitsFor) => waitsFor === "trust");
  return notSent(message?.problem);
}

/** An agent's prompt is sent during its call or never. Null once the CLI has it. */
export async function deliverFirstPrompt(
  mailbox: Mailbox,
  record: SessionRecord,
  text: string,
  from: MessageSender,
  signal: AbortSignal,
): Promise<string | null> {
  return notSent(await mailbox.deliver(record, { id: randomUUID(), text, from }, READY_MILLISECONDS, signal));
}
