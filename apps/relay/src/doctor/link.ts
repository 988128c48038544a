/** Checks the way to the server: the pairing, the relay, the clock and what was not delivered. */
import { quoted } from "@handback/protocol/shell-word";
import { count } from "@handback/protocol/wording";
import type { RelayStatus } from "../control/contract.ts";
import { programLine } from "../installation.ts";
import { summarizeOutbox } from "../link/outbox.ts";
import { requestWithin } from "../link/request.ts";
import { messageOf } from "../printable.ts";
import { serviceFor, serviceState } from "../service/install.ts";
import { notPaired, pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import { broken, type Finding, fine, warning } from "./finding.ts";

const SERVER_MILLISECONDS = 5000;
const MINUTE = 60_000;

const CLOCK_MENDS: Partial<Record<NodeJS.Platform, string>> = {
  linux: "sudo timedatectl set-ntp true",
  darwin: "sudo systemsetup -setusingnetworktime on",
  win32: "w32tm /resync",
};

export function checkLink(paths: Paths, relay: RelayStatus | null): Finding[] {
  const program = programLine(paths.home);
  const pairing = pairingFile(paths).read();
  if (!pairing) return [broken("link", notPaired(paths), null)];
  if (relay?.connected) return [fine("link", `Connected to ${pairing.url} as ${relay.name}.`)];
  if (relay) return [broken("link", `Not connected to ${pairing.url}. ${relay.problem}`, `${program} logs`)];
  const hasService = serviceState(serviceFor(paths.home), paths.home) !== "absent";
  return [broken("link", "The relay is not running.", `${program} ${hasService ? "service install" : "run"}`)];
}

export async function checkClock(paths: Paths): Promise<Finding[]> {
  const pairing = pairingFile(paths).read();
  if (!pairing) return [];
  let lead: number;
  try {
    const { status, headers } = await requestWithin(SERVER_MILLISECONDS, new URL("/healthz", pairing.url));
    lead = Date.now() - Date.parse(headers.date ?? "");
    if (status !== 200 || Number.isNaN(lead)) throw new Error(`it answered ${status} without its time`);
  } catch (error) {
    const reason = messageOf(error);
    return [
      warning(
        "clock",
        `Not compared with ${pairing.url}: ${reason}. Check that the server is running, and can be reached from here.`,
        null,
      ),
    ];
  }
  if (Math.abs(lead) < MINUTE) return [fine("clock", "Within a minute of the server's.")];
  const gap = `${count(Math.round(Math.abs(lead) / MINUTE), "minute")} ${lead > 0 ? "ahead of" : "behind"}`;
  const message = `About ${gap} the server's. Handback goes by the server's, but commits and logs go by this one.`;
  return [warning("clock", message, CLOCK_MENDS[process.platform] ?? null)];
}

export function checkOutbox(paths: Paths): Finding[] {
  const { waiting, rejected } = summarizeOutbox(paths);
  if (rejected.length === 0) return [fine("outbox", `${waiting} waiting to be sent, and nothing kept aside.`)];
  return rejected.map(({ file, reason }) =>
    warning(
      "outbox",
      `Not delivered. ${reason}\nTake what you need from its file, then delete that.`,
      `cat ${quoted(file)}`,
    ),
  );
}
