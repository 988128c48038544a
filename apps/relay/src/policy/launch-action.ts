/** The actions that give a session a process, and what they have in common. */
import type { Action, RequestedAction } from "@handback/protocol/commands/order";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Brief } from "@handback/protocol/tasks/brief";
import type { Place } from "@handback/protocol/tasks/vocabulary";

const LAUNCH_TYPES = ["start", "send_back", "new_session", "resume"] as const;
export type LaunchAction = Extract<Action, { type: (typeof LAUNCH_TYPES)[number] }>;

export function isLaunch(action: Action | RequestedAction): action is LaunchAction {
  return LAUNCH_TYPES.some((type) => type === action.type);
}

export function placeOf(action: LaunchAction): Place {
  return action.type === "start" ? action.where : "terminal";
}

export function taskOf(action: RequestedAction): Brief | null {
  return "task" in action ? action.task : null;
}

/** What only one launch at a time can be about. */
export function subjectOf(action: LaunchAction): { id: string; name: string } | undefined {
  const task = taskOf(action);
  if (task) return { id: task.id, name: task.key };
  return action.type === "resume" ? { id: action.sessionId, name: `session ${shortId(action.sessionId)}` } : undefined;
}
