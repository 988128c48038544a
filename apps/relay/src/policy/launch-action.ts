/** What the actions that give a session a process have in common. */
import type { LaunchAction, WaitingAction } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Brief } from "@handback/protocol/tasks/brief";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import type { Place } from "@handback/protocol/tasks/vocabulary";

export function placeOf(action: LaunchAction): Place {
  return action.type === "start" ? action.where : "terminal";
}

export function taskOf(action: RequestedAction): Brief | null {
  return "task" in action ? action.task : null;
}

/** Whether what someone typed is that task's key or id. */
export function namesTask(typed: string, task: Pick<Brief, "id" | "key">): boolean {
  const [asked, given] = [parseTaskKey(typed), parseTaskKey(task.key)];
  return asked
    ? asked.projectKey === given?.projectKey && asked.number === given.number
    : typed.trim().toLowerCase() === task.id;
}

/** What only one launch at a time can be about. */
export function subjectOf(action: WaitingAction): { id: string; name: string } | undefined {
  if (action.type === "queue") {
    const ids = action.entries.map(({ start }) => start.task.id);
    return { id: `queue of ${ids.sort().join()}`, name: "that queue" };
  }
  const task = taskOf(action);
  if (task) return { id: task.id, name: task.key };
  if (action.type === "run_app") return { id: `app beside ${action.beside}`, name: `the app of ${action.taskKey}` };
  if (action.type === "second_opinion") return { id: action.sessionId, name: `a reviewer for ${action.taskKey}` };
  return action.type === "resume" ? { id: action.sessionId, name: `session ${shortId(action.sessionId)}` } : undefined;
}
