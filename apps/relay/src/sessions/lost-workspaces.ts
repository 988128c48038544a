/**
 * Stops the sessions of a workspace that was deleted, or that this computer's owner has left, since no page shows them.
 * The server sends a stop for those that it knew of. It never heard of one that was launched while the link was down.
 */
import { isRefusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Log } from "../store/log.ts";
import type { Processes } from "./processes.ts";
import type { SessionRecord, SessionRecords } from "./records.ts";

interface Parts {
  records: Pick<SessionRecords, "withProcess" | "isOfEndedPairing">;
  link: Pick<CloudLink, "call">;
  processes: Pick<Processes, "stop">;
  log: Log;
}

function listLive({ records }: Parts): SessionRecord[] {
  return records.withProcess("live").filter(({ sessionId }) => !records.isOfEndedPairing(sessionId));
}

/** A deleted account takes its commands with it, so no stop comes. */
export async function stopWithAccount(parts: Parts): Promise<void> {
  await Promise.all(listLive(parts).map((record) => parts.processes.stop(record)));
}

export async function stopInLostWorkspaces(parts: Parts): Promise<void> {
  const { link, processes, log } = parts;
  const live = listLive(parts);
  for (const workspaceId of new Set(live.map((record) => record.workspaceId))) {
    // Any other failure says nothing of the workspace, and the next link asks again.
    const isLost = await link.call("session_states", { workspaceId, sessionIds: [] }).then(
      () => false,
      (error: unknown) => isRefusal(error) && error.code === "not_found",
    );
    for (const record of live.filter((each) => isLost && each.workspaceId === workspaceId)) {
      log(
        `Session ${shortId(record.sessionId)} is being stopped: its workspace was deleted, or you are no longer in it.`,
      );
      await processes.stop(record);
    }
  }
}
