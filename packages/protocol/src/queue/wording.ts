/** The words for an entry's state, which the pages and the `handback` command share. It imports only types from the schemas. */

import { describeOutcome } from "../reports/vocabulary.ts";
import { DOER_NAMES } from "../tasks/vocabulary.ts";
import type { AgentPause, EntryStatus, WaitReason } from "./state.ts";
import type { DropCause, EntryNeed, EntryState } from "./vocabulary.ts";

/** Writes a time in its reader's zone. */
export type FormatTime = (milliseconds: number) => string;

export const ENTRY_STATE_NAMES: Record<EntryState, string> = {
  waiting: "Waiting",
  running: "Running",
  paused: "At a usage limit",
  needs_person: "Needs you",
  failed_start: "Could not start",
  passed: "Passed",
  unchecked: "Handed back without checks",
  failed_checks: "Failed its checks",
  partial: describeOutcome("partial"),
  blocked: describeOutcome("blocked"),
  removed: "Removed",
  dropped: "Left the queue",
  expired: "Expired",
};

const NEED_WORDS: Record<EntryNeed, string> = {
  answer: "Waits for your answer",
  permission: "Waits for a permission",
  trust: "Waits for you to trust its folder",
  sign_in: "Waits for you to sign its agent in",
  error: "Hit an API error",
  quiet: "Has gone quiet",
  silent: "Has not been heard from",
  stopped: "Stopped without handing back",
  stale_checks: "Changed after its checks ran",
};

const DROP_WORDS: Record<DropCause, string> = {
  done: "Marked done",
  canceled: "Canceled",
  gone: "The task is gone",
  moved: "The task moved to another project",
  archived: "Its project was archived",
};

const listed = (keys: string[]): string => new Intl.ListFormat("en").format(keys);

export function describePause({ agent, cause, until }: AgentPause, formatTime: FormatTime): string {
  const name = DOER_NAMES[agent];
  if (cause === "sign_in") return `${name} needs you to sign in on the computer`;
  return `${name} is at a usage limit${until === undefined ? "" : `, and is tried again at ${formatTime(until)}`}`;
}

function describeChange({ canceled, elsewhere }: Extract<WaitReason, { type: "prerequisites_changed" }>): string {
  if (canceled.length > 0) return `${listed(canceled)} ${canceled.length === 1 ? "was" : "were"} canceled`;
  if (elsewhere.length > 0) return `the work of ${listed(elsewhere)} is on another computer`;
  return "what it waits for has changed";
}

export function describeReason(reason: WaitReason, formatTime: FormatTime): string {
  switch (reason.type) {
    case "trust":
      return "Needs a new approval, since the computer's settings or keys have changed";
    case "edited":
      return "Needs a new approval, since it was edited";
    case "prerequisites_changed":
      return `Needs a new approval, since ${describeChange(reason)}`;
    case "unproven":
      return `Needs a new approval, since the computer did not see ${listed(reason.keys)} pass`;
    case "taken":
      return "Was taken up elsewhere";
    case "prerequisites":
      return `Waits for ${listed(reason.keys)}`;
    case "paused":
      return "The queue is paused";
    case "begins":
      return `Begins at ${formatTime(reason.at)}`;
    case "agent":
      return describePause(reason, formatTime);
    case "server":
      return "Waits for the server";
    case "folder":
      return `Waits for ${reason.key} to leave their shared folder`;
    case "untrusted_folder":
      return `Waits until you have trusted the folder for ${reason.key}`;
    case "place":
      return "Waits for a free place";
    case "max_sessions":
      return "Waits for a terminal to close, since max-sessions allows no more";
    case "next":
      return "Starts next";
  }
}

/** One line without a full stop, for any entry. A `problem` is shown beside it. */
export function describeEntry({ state, reason, need, cause }: EntryStatus, formatTime: FormatTime): string {
  if (reason) return describeReason(reason, formatTime);
  if (need) return NEED_WORDS[need];
  return cause ? DROP_WORDS[cause] : ENTRY_STATE_NAMES[state];
}

export function describeLeaving(computerName: string): string {
  return `Leaves the queue as soon as ${computerName} hears of it`;
}

/** Whether approving the task again lets it go on. */
export function needsApproval({ reason }: EntryStatus): boolean {
  const type = reason?.type;
  return type === "trust" || type === "edited" || type === "prerequisites_changed" || type === "unproven";
}
