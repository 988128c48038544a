/** What people and agents do to a session that exists: read it, type into it, interrupt it and delete it. */
import { Refusal } from "@handback/protocol/refusal";
import { shortId, stateInWords } from "@handback/protocol/sessions/vocabulary";
import type { KeeperPeer } from "../keeper/client.ts";
import type { Output } from "../keeper/contract.ts";
import { notSent } from "../keeper/message.ts";
import type { Launcher } from "../launches/launcher.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Mailbox, NewMessage } from "../messages/mailbox.ts";
import type { Processes } from "../sessions/processes.ts";
import { runOf, type SessionRecord, type SessionRecords } from "../sessions/records.ts";

type Parts = { processes: Processes };
export type DeletionParts = Parts & {
  launcher: Pick<Launcher, "inTurn">;
  records: SessionRecords;
  outboxSender: Reporter;
};

export function checkLive({ process, state, sessionId }: SessionRecord): void {
  if (process === "live") return;
  const name = `Session ${shortId(sessionId)}`;
  if (process === "launching") throw new Refusal("conflict", `${name} is still starting. Try again in a moment.`);
  throw new Refusal("conflict", `${name} is ${stateInWords(state)} and has no terminal.`, {
    hint: "Resume it with start_session.",
  });
}

/** Refuses where the session's activity already shows that nothing would be typed. */
export function checkTypable(record: SessionRecord): void {
  checkLive(record);
  if (record.activity === "waiting_trust") throw notSent("trust");
  if (record.activity === "waiting_permission") throw notSent("permission");
}

async function keeperOf({ processes }: Parts, record: SessionRecord): Promise<KeeperPeer> {
  checkLive(record);
  return (await processes.reachKeeper()).keeper;
}

export async function readOutput(parts: Parts, record: SessionRecord, lines: number): Promise<Output> {
  return (await keeperOf(parts, record)).call("read", { id: record.commandId, lines });
}

export async function interruptSession(parts: Parts, record: SessionRecord): Promise<void> {
  await (await keeperOf(parts, record)).call("interrupt", { id: record.commandId });
}

/** For a sender who waits. The message is delivered within that time or never, and then this throws why not. */
export async function sendMessage(
  { mailbox }: { mailbox: Pick<Mailbox, "deliver"> },
  record: SessionRecord,
  message: NewMessage,
  patienceMilliseconds: number,
  signal?: AbortSignal,
): Promise<void> {
  checkTypable(record);
  const problem = await mailbox.deliver(record, message, patienceMilliseconds, signal);
  if (problem) throw new Refusal("conflict", `The message was not sent. ${problem}`);
}

/** Takes its turn with launches, so that a resume cannot bring it back. Repeating it does nothing. */
export function deleteSession(
  { launcher, processes, records, outboxSender }: DeletionParts,
  sessionId: string,
  by: string | undefined,
): Promise<void> {
  return launcher.inTurn(async () => {
    const record = records.get(sessionId);
    if (!record) return;
    await processes.stop(record);
    outboxSender.report({ type: "deleted", ...runOf(record), by });
    records.remove(record);
  });
}
