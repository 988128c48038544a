/** What a request is about, in the words that its card, its dialog and the Inbox share. */
import { summarize } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { pathsIn } from "../paths.ts";
import type { Subject } from "../sessions/session-words.ts";

export type HeldCall = Extract<RequestedAction, { type: "close" | "confirm" }>;
export type Launch = Exclude<RequestedAction, HeldCall>;

/** An agent's tool call waits for the answer, so it is asked in a dialog. */
export function isHeldCall(action: RequestedAction): action is HeldCall {
  return action.type === "close" || action.type === "confirm";
}

export function launchName(action: Launch): string {
  switch (action.type) {
    case "start":
      return `Start ${action.task.key}`;
    case "send_back":
      return `Send ${action.task.key} back`;
    case "resume":
      return `Resume ${action.task?.key ?? `session ${shortId(action.sessionId)}`}`;
    case "run_app":
      return `Run the app of ${action.taskKey}`;
    case "second_opinion":
      return `Get a second opinion on ${action.taskKey}`;
    case "queue":
      return summarize(action);
    case "new_session":
      return `Start ${programName(action.agent)} in ${action.project.name}`;
  }
}

export function subjectOfRequest(action: RequestedAction): Subject {
  if (action.type === "queue") {
    const keys = action.entries.map(({ start }) => start.task.key);
    return { href: pathsIn(action.workspaceId).queue, code: "Queue", title: keys.join(", ") };
  }
  const { workspaceId, key, name } = action.project;
  const paths = pathsIn(workspaceId);
  if (action.type === "close") {
    return { href: paths.session(shortId(action.sessionId)), code: action.taskKey, title: "Close its session" };
  }
  if (action.type === "second_opinion") {
    return { href: paths.task(action.taskKey), code: action.taskKey, title: "A second opinion" };
  }
  if (!("task" in action && action.task)) return { href: paths.project(key), code: key, title: name };
  return { href: paths.task(action.task.key), code: action.task.key, title: action.task.title };
}
