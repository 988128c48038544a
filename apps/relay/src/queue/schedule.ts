/** Decides which entry starts next, and why each other one waits. It is a pure function of what it is given. */
import type { Hold } from "@handback/protocol/queue/holds";
import type { AgentPause, EntryStatus, WaitReason } from "@handback/protocol/queue/state";
import { type EntryState, isUnfinished } from "@handback/protocol/queue/vocabulary";
import type { Agent } from "@handback/protocol/tasks/vocabulary";

export interface Candidate {
  id: string;
  workspaceId: string;
  key: string;
  agent: Agent;
  state: EntryState;
  buildsOn: readonly string[];
  /** Prerequisites that its approval counts as met. */
  met: readonly string[];
  /** This computer has seen its work pass, or be merged. */
  isProven: boolean;
  /** It has started before, and lost its process. */
  isLost: boolean;
  beginsAt: number;
  time: "early" | "valid" | "expired";
  /** Today's settings and keys still take its approval. */
  isTrusted: boolean;
  /** Undefined until the server has answered. */
  hold: Hold | undefined;
  /** The user's own folder for it, and whether its agent works right there and not in a worktree. */
  folder: string | undefined;
  isInFolder: boolean;
  /** Its CLI is asking whether to trust that folder. */
  asksTrust: boolean;
}

export interface Situation {
  /** In the order in which they are given places. */
  entries: readonly Candidate[];
  atOnce: number;
  isPaused: boolean;
  pausedAgents: readonly AgentPause[];
  isOnline: boolean;
  /** How many more `max-sessions` allows, and whether any that is open will close by itself. */
  freeTerminals: number;
  willFreeTerminal: boolean;
}

export interface Schedule {
  /** By id, for each entry that was waiting. */
  statuses: Map<string, EntryStatus>;
  /** One at a time, since a launch shows whether its task gets a worktree, and whether its agent is at a limit. */
  start: string | undefined;
  /** Nothing runs, and nothing will start until someone acts. */
  isAtRest: boolean;
}

function endingOf({ hold, time }: Candidate): EntryStatus | undefined {
  if (hold?.type === "drop") return { state: "dropped", cause: hold.cause };
  return time === "expired" ? { state: "expired" } : undefined;
}

/** The server can add to what an entry waits for. It can take away no prerequisite that is in the queue. */
function prerequisiteReason(entry: Candidate, entries: readonly Candidate[]): WaitReason | undefined {
  const { workspaceId, buildsOn, met, hold } = entry;
  const unmet = entries.filter((other) => {
    if (other.workspaceId !== workspaceId || !buildsOn.includes(other.key)) return false;
    return isUnfinished(other.state) || !(other.isProven || met.includes(other.key));
  });
  const keys = buildsOn.filter(
    (key) => unmet.some((other) => other.key === key) || (hold?.type === "prerequisites" && hold.keys.includes(key)),
  );
  if (keys.length === 0) return hold?.type === "prerequisites" ? hold : undefined;
  const isDealtWith = hold?.type === "free" && !unmet.some(({ state }) => isUnfinished(state));
  return { type: isDealtWith ? "unproven" : "prerequisites", keys };
}

/** What only its person, or another task, can clear away. A lost session goes on with the text that it began with. */
function ownReason(entry: Candidate, entries: readonly Candidate[]): WaitReason | undefined {
  const { hold } = entry;
  if (!entry.isTrusted) return { type: "trust" };
  if (entry.isLost) return undefined;
  const isHeld = hold?.type === "edited" || hold?.type === "prerequisites_changed" || hold?.type === "taken";
  return isHeld ? hold : prerequisiteReason(entry, entries);
}

function sharedReason(entry: Candidate, situation: Situation): WaitReason | undefined {
  const { entries, isPaused, pausedAgents, isOnline } = situation;
  const { agent, hold, folder } = entry;
  if (isPaused) return { type: "paused" };
  if (entry.time === "early") return { type: "begins", at: entry.beginsAt };
  const pause = pausedAgents.find((paused) => paused.agent === agent);
  if (pause) return { type: "agent", ...pause };
  if (entries.some((other) => other.state === "paused" && other.agent === agent)) {
    return { type: "agent", agent, cause: "limit" };
  }
  if (!isOnline || !hold || hold.type === "ordered") return { type: "server" };
  const asker = entries.find((other) => other.asksTrust && other.agent === agent && other.folder === folder);
  if (asker) return { type: "untrusted_folder", key: asker.key };
  const occupant = entries.find((other) => other.isInFolder && other.folder === folder);
  return occupant && { type: "folder", key: occupant.key };
}

function passesByItself(reason: WaitReason, { willFreeTerminal }: Situation): boolean {
  if (reason.type === "agent") return reason.cause === "limit";
  if (reason.type === "max_sessions") return willFreeTerminal;
  return reason.type === "next" || reason.type === "begins" || reason.type === "server";
}

export function schedule(situation: Situation): Schedule {
  const statuses = new Map<string, EntryStatus>();
  const entries = situation.entries.map((entry): Candidate => {
    const ending = entry.state === "waiting" && endingOf(entry);
    if (!ending) return entry;
    statuses.set(entry.id, ending);
    return { ...entry, state: ending.state };
  });
  const freePlaces = situation.atOnce - entries.filter(({ state }) => state === "running").length;
  const next: string[] = [];
  let isAtRest = !entries.some(({ state }) => state === "running" || state === "paused");

  function roomReason(): WaitReason {
    if (next.length >= freePlaces) return { type: "place" };
    return next.length >= situation.freeTerminals ? { type: "max_sessions" } : { type: "next" };
  }

  const waiting = entries.filter(({ state }) => state === "waiting");
  // Work that was under way takes its place back before any new work begins.
  for (const entry of waiting.sort((one, other) => Number(other.isLost) - Number(one.isLost))) {
    const reason = ownReason(entry, entries) ?? sharedReason(entry, situation) ?? roomReason();
    statuses.set(entry.id, { state: "waiting", reason });
    if (reason.type === "next") next.push(entry.id);
    if (passesByItself(reason, situation)) isAtRest = false;
  }
  return { statuses, start: next[0], isAtRest };
}
