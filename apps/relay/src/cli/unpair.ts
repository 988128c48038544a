/** `handback unpair`: takes this computer out of its account. */
import { Refusal } from "@handback/protocol/refusal";
import { count, paragraphs } from "@handback/protocol/wording";
import { countQueuedCalls } from "../link/outbox.ts";
import { pairingFile, requirePairing } from "../store/pairing.ts";
import { commandLine, type JsonOption, paths, show } from "./context.ts";
import { liveProcesses } from "./known-sessions.ts";
import { callServer, refreshRelay } from "./relay-client.ts";

export interface ForceOption {
  force?: boolean;
}

/** Only the pairing under which agents' reports were queued can deliver them. */
export function checkNothingQueued({ force }: ForceOption): void {
  const queued = countQueuedCalls(paths);
  if (queued === 0 || force) return;
  throw new Refusal(
    "conflict",
    `The server has yet to get ${count(queued, "report")} from this computer's agents, which no other pairing can deliver. ` +
      `Let the relay connect first. Or add --force: ${commandLine("status")} will then name the files that keep them.`,
  );
}

export async function unpair(options: JsonOption & ForceOption): Promise<void> {
  const { url, account, name } = requirePairing(paths);
  checkNothingQueued(options);
  const removed = await callServer("unpair", {}).then(
    () => true,
    // The server cuts a removed computer's link, perhaps before it has answered.
    () => callServer("is_watched", {}).then(() => false, isUnknownComputer),
  );
  pairingFile(paths).remove();
  await refreshRelay();
  const live = (await liveProcesses()).length;
  show(
    options,
    { removed, liveSessions: live },
    paragraphs(
      `This computer takes no more commands from ${account} at ${url}.`,
      !removed && `The server could not be told. Remove "${name}" there yourself, under Computers.`,
      live > 0 && `Agents go on in ${count(live, "session")}, unconnected. To end them: ${commandLine("stop --all")}`,
    ),
  );
}

function isUnknownComputer(error: unknown): boolean {
  return error instanceof Refusal && error.code === "unauthenticated";
}
