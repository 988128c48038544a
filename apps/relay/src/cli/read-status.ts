/** What `handback status` shows. */
import { exportPublicKey, fingerprint } from "@handback/protocol/commands/signatures";
import { summarizeQueue } from "@handback/protocol/queue/summary";
import { paragraphs } from "@handback/protocol/wording";
import type { RelayStatus } from "../control/contract.ts";
import { checkFiles } from "../doctor/files.ts";
import { summarizeOutbox } from "../link/outbox.ts";
import { identityKey, notPaired, type Pairing, pairingFile } from "../store/pairing.ts";
import { paths, table } from "./context.ts";
import { summarizeState } from "./describe-queue.ts";
import { ifRelayRuns, notRunning } from "./relay-client.ts";
import { liveProcesses } from "./sessions.ts";

function findProblem(pairing: Pairing | undefined, relay: RelayStatus | null): string | null {
  if (!pairing) return notPaired(paths);
  if (!relay) return notRunning();
  return relay.connected ? null : `The relay is not connected to ${pairing.url}. ${relay.problem}`;
}

export function readFaults(): string[] {
  return checkFiles(paths).map(({ message }) => message);
}

export async function readStatus(faults: string[]): Promise<{ data: object; text: string; problem: string | null }> {
  const pairing = pairingFile(paths).read();
  const [relay, live] = await Promise.all([ifRelayRuns((peer) => peer.call("status", null)), liveProcesses()]);
  const problem = findProblem(pairing, relay);
  const outbox = summarizeOutbox(paths);
  const computer = pairing && {
    id: pairing.computerId,
    name: relay?.name ?? pairing.name,
    fingerprint: fingerprint(exportPublicKey(identityKey(pairing))),
  };
  const queue = relay?.queue?.entries.length ? relay.queue : null;
  const data = {
    running: relay !== null,
    connected: problem === null,
    problem,
    faults,
    pid: relay?.pid ?? null,
    url: pairing?.url ?? null,
    account: pairing?.account ?? null,
    computer: computer ?? null,
    liveSessions: live.length,
    queue: queue && { isPaused: queue.isPaused, summary: summarizeQueue(queue.entries) },
    outbox,
    log: paths.log,
  };
  const rows = [
    ["Relay", relay ? `running, ${data.connected ? "connected" : "not connected"}` : "not running"],
    ["Server", pairing ? `${pairing.url} (${pairing.account})` : "not paired"],
    ...(computer ? [["Computer", `${computer.name} (${computer.fingerprint})`]] : []),
    ["Open terminals", String(live.length)],
    ...(queue ? [["Queue", summarizeState(queue)]] : []),
    ["Waiting to send", String(outbox.waiting)],
    ["Log", paths.log],
  ];
  const rejected = outbox.rejected.map(({ file, reason }) => `  ${reason}\n    ${file}`).join("\n");
  const aside = rejected && `Not delivered, and kept until you delete the file:\n${rejected}`;
  return { data, text: paragraphs(table(rows), aside), problem };
}
