/** `handback doctor`: checks all that a session needs of this computer, and says how to mend what is wrong. */
import { count } from "@handback/protocol/wording";
import { checkFiles } from "../doctor/files.ts";
import { attempt, type Finding, warning } from "../doctor/finding.ts";
import { examineFromHere } from "../doctor/from-relay.ts";
import { checkClock, checkLink, checkOutbox } from "../doctor/link.ts";
import { checkService } from "../doctor/service.ts";
import { messageOf } from "../printable.ts";
import { type JsonOption, paths, show, table, warn } from "./context.ts";
import { ifRelayRuns } from "./relay-client.ts";

/** With no relay to ask, this process is the nearest thing to one. */
async function askRelay(): Promise<Finding[]> {
  try {
    return (await ifRelayRuns((relay) => relay.call("examine", null))) ?? (await examineFromHere(paths));
  } catch (error) {
    const message = `Programs and folders were checked from this terminal, not by the relay. ${messageOf(error)}`;
    return [warning("relay", `${message}\nRestart the relay.`, null), ...(await examineFromHere(paths))];
  }
}

async function examine(): Promise<Finding[]> {
  const findings = await Promise.all([
    attempt("link", async () => checkLink(paths, await ifRelayRuns((relay) => relay.call("status", null)))),
    attempt("service", () => checkService(paths.home)),
    attempt("clock", () => checkClock(paths)),
    askRelay(),
    attempt("files", () => checkFiles(paths)),
    attempt("outbox", () => checkOutbox(paths)),
  ]);
  return findings.flat();
}

function rowsOf({ state, check, message, mend }: Finding): string[][] {
  const [first = "", ...others] = message.split("\n");
  return [[state, check, first], ...[...others, ...(mend ? [`  ${mend}`] : [])].map((line) => ["", "", line])];
}

export async function doctor(options: JsonOption): Promise<void> {
  const checks = await examine();
  const failed = checks.filter(({ state }) => state === "broken").length;
  show(options, { ok: failed === 0, checks }, table(checks.flatMap(rowsOf)));
  if (failed === 0) return;
  warn(`${count(failed, "check")} failed.`);
  process.exitCode = 1;
}
