/**
 * Gets a launch's attachments before its turn comes, so that a large one holds up no other launch and a wrong one
 * makes no session. They wait in a folder of their own until the server has named the session.
 */
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { attachmentsOf } from "@handback/protocol/tasks/brief";
import { type FetchParts, fetchAttachments, findMissing } from "../images/fetch-attachments.ts";
import { placeOf, taskOf } from "../policy/launch-action.ts";
import type { Paths } from "../store/paths.ts";
import { filesFolder, removeFiles } from "../store/session-files.ts";
import type { LaunchJob } from "./open-run.ts";

const INCOMING = "incoming";

export interface LaunchFiles {
  /** Rejects with why they could not be had. */
  fetched: Promise<unknown>;
  giveTo(sessionId: string): void;
}

/** An agent in a desktop app or a vendor's cloud is given addresses by the server instead. */
export async function withLaunchFiles<Value>(
  parts: FetchParts,
  { id, action }: LaunchJob,
  launch: (files?: LaunchFiles) => Promise<Value>,
): Promise<Value> {
  const { paths } = parts;
  const task = taskOf(action);
  const wanted = task && placeOf(action) === "terminal" ? attachmentsOf(task) : [];
  if (wanted.length === 0) return launch();
  const waiting = join(INCOMING, id);

  async function fetchMissing(): Promise<void> {
    const missing = "sessionId" in action ? await findMissing(paths, action.sessionId, wanted) : wanted;
    await fetchAttachments(parts, { workspaceId: action.project.workspaceId, sessionId: waiting }, missing);
  }

  function giveTo(sessionId: string): void {
    const [from, to] = [filesFolder(paths, waiting), filesFolder(paths, sessionId)];
    for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
  }

  try {
    const fetched = fetchMissing();
    // The launch itself fails with the error, since it may have an interrupted try to clear up.
    await fetched.catch(() => undefined);
    return await launch({ fetched, giveTo });
  } finally {
    removeFiles(paths, waiting);
  }
}

/** For a relay that starts. A launch that it takes up again fetches its files anew. */
export function removeLeftFiles(paths: Paths): void {
  removeFiles(paths, INCOMING);
}
