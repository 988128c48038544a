/** Finds and stops sessions. It uses the records and the keeper, so it works with no relay and no server. */
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import { isUnfinished } from "@handback/protocol/queue/vocabulary";
import { Refusal } from "@handback/protocol/refusal";
import { isActive, namesSession, type SessionState, shortId } from "@handback/protocol/sessions/vocabulary";
import { count } from "@handback/protocol/wording";
import { connectToKeeper, requireKeeper } from "../keeper/client.ts";
import { messageOf } from "../printable.ts";
import { readRecords, type SessionRecord } from "../sessions/records.ts";
import { ProjectFolders } from "../store/project-folders.ts";
import { commandLine, type JsonOption, paths, show, warn } from "./context.ts";
import { ifRelayRuns } from "./relay-client.ts";

const ENDED_SHOWN = 20;
/** A relay that hangs must not keep anyone from stopping their agents. */
const PAUSE_MILLISECONDS = 5000;

/** Empty when the server cannot be asked. */
async function serverStates(sessions: KnownSession[]): Promise<Record<string, SessionState>> {
  const workspaces = [...new Set(sessions.map(({ workspaceId }) => workspaceId))];
  const answers = await ifRelayRuns((relay) =>
    Promise.all(
      workspaces.map((workspaceId) => {
        const own = sessions.filter((session) => session.workspaceId === workspaceId).slice(0, LIMITS.page);
        const sessionIds = own.map(({ sessionId }) => sessionId);
        return relay.call("sessionStates", { workspaceId, sessionIds }).catch(() => ({}));
      }),
    ),
  );
  return Object.assign({}, ...(answers ?? []));
}

/** With no relay running, a record may not know yet that its process has gone. */
function ownState({ state, live, process }: KnownSession): SessionState {
  return isActive(state) && process === "live" && !live ? "stopped" : state;
}

/** For `handback sessions`. `faults` name the records that are damaged. */
export async function readSessions({
  all,
}: {
  all?: boolean;
}): Promise<{ sessions: KnownSession[]; faults: string[] }> {
  const faults: string[] = [];
  const every = await knownSessions((fault) => faults.push(fault));
  const known = every.filter(({ live }, index) => all || live || index < ENDED_SHOWN);
  const states = await serverStates(known);
  const sessions = known.map((session) => ({ ...session, state: states[session.sessionId] ?? ownState(session) }));
  return { sessions, faults };
}

export interface KnownSession extends SessionRecord {
  live: boolean;
}

export async function liveProcesses(): Promise<string[]> {
  const keeper = await connectToKeeper(paths);
  // A keeper that leaves before it answers had none.
  const ids = await keeper?.call("list", null).catch(() => []);
  keeper?.close();
  return ids ?? [];
}

/** Newest first. */
async function knownSessions(onDamaged: (fault: string) => void = warn): Promise<KnownSession[]> {
  const live = await liveProcesses();
  return readRecords(paths, onDamaged).map((record) => ({ ...record, live: live.includes(record.commandId) }));
}

/** By its id, or as the latest session of the task with that key, which two workspaces may both have. */
export async function findSession(typed: string): Promise<KnownSession> {
  const isNamed = ({ sessionId, brief }: KnownSession): boolean =>
    namesSession(typed, sessionId) || brief?.key === typed.trim().toUpperCase();
  const named = (await knownSessions()).filter(isNamed);
  const isAmbiguous = new Set(named.map(({ project }) => project.id)).size > 1;
  const meant = isAmbiguous && named[0] && new ProjectFolders(paths).withKey(named[0].project.key);
  const found = named.find(({ project }) => !meant || project.id === meant.id);
  if (found) return found;
  throw new Refusal("not_found", `This computer has no session "${typed}". To list them: ${commandLine("sessions")}`);
}

async function stopProcesses(ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const keeper = await requireKeeper(paths);
  await Promise.all(ids.map((id) => keeper.call("stop", { id }))).finally(() => keeper.close());
}

/** Otherwise the queue would fill the places that `stop --all` frees. */
async function pauseQueue(): Promise<void> {
  await ifRelayRuns(async (relay) => {
    const { queue } = await relay.call("status", null);
    if (!queue || queue.isPaused || !queue.entries.some(({ state }) => isUnfinished(state))) return;
    await relay.call("changeQueue", { type: "pause_queue" });
    warn(`The queue is paused. To go on, run:\n  ${commandLine("queue resume")}`);
  });
}

export async function stop(typed: string | undefined, options: JsonOption & { all?: boolean }): Promise<void> {
  if ((typed === undefined) === !options.all) {
    throw new Refusal("invalid_input", "Name one session to stop, or give --all.");
  }
  if (typed === undefined) {
    const pausing = pauseQueue().catch((error: unknown) => warn(`The queue was not paused. ${messageOf(error)}`));
    await Promise.race([pausing, sleep(PAUSE_MILLISECONDS, undefined, { ref: false })]);
    const ids = await liveProcesses();
    const sessions = (await knownSessions()).filter(({ commandId }) => ids.includes(commandId));
    await stopProcesses(ids);
    const stopped = sessions.map(({ sessionId }) => shortId(sessionId));
    show(options, { stopped }, ids.length > 0 ? `Stopped ${count(ids.length, "session")}.` : "No session is running.");
    return;
  }
  const { sessionId, commandId, live } = await findSession(typed);
  const session = shortId(sessionId);
  await stopProcesses(live ? [commandId] : []);
  const text = live ? `Stopped session ${session}.` : `Session ${session} had already ended.`;
  show(options, { stopped: live ? [session] : [] }, text);
}
