/** Makes a change of settings, keys or pairing count at once, also for those who were let in before it. */
import type { Relay } from "../relay.ts";

/** Nothing that one account asked for, or was to be told, passes to the next. */
export function leavePairing({ requests, outboxSender, runner, records, processes }: Relay): void {
  runner.abandonAll();
  for (const record of records.withProcess("launching")) {
    if (!runner.isUnderWay(record.commandId)) processes.reportUnstarted(record, "Its pairing ended.");
  }
  requests.withdrawAll();
  outboxSender.abandonAll();
}

export function reviewTrust({ proofs, requests, channels, terminals, describer }: Relay): void {
  proofs.review();
  requests.review();
  channels.closeUnless((viewer) => proofs.decideAgain("view", viewer).verdict === "run");
  terminals.closeInputUnless((typist) => proofs.decideAgain("steer", typist).verdict === "run");
  describer.describe();
}
