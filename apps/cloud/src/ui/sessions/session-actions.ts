/** What can be done to a session: each action's name, what it keeps, and when it fits. */
import { nextState } from "@handback/protocol/sessions/transitions";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { SessionView } from "../../core/sessions/view-session.ts";

/** In the menu's order, from what keeps the most to what keeps the least. */
export const SESSION_ACTIONS = {
  resume: { label: "Resume", keeps: "Goes on with its files and conversation." },
  interrupt: { label: "Interrupt", keeps: "Cuts this step short. Keeps it running." },
  stop: { label: "Stop", keeps: "Ends its process. Keeps its files and conversation." },
  review: { label: "Move to review", keeps: "Keeps its files for you to review, without a report." },
  close: { label: "Close session", keeps: "Gives it up for good. Keeps its files and history." },
  delete: { label: "Delete session", keeps: "Removes it for good. Keeps its files and reports." },
};
export type SessionAction = keyof typeof SESSION_ACTIONS;

export interface Situation {
  session: Pick<
    SessionView,
    | "agent"
    | "state"
    | "live"
    | "activity"
    | "place"
    | "worktreeState"
    | "reviewedSessionId"
    | "isStopWaiting"
    | "isTeammates"
  >;
  /** Left out unless it runs on one of the viewer's own. */
  computer?: { online: boolean } | undefined;
  /** Left out where the page does not move its task. */
  task?: { isCurrent: boolean; isClosed: boolean } | null | undefined;
  /** The page has what a resumed agent would read, or leads there. */
  offersResume: boolean;
}

function possibleActions({ session, computer, task, offersResume }: Situation): SessionAction[] {
  const { state, live } = session;
  const canRunAgain = session.place === "terminal" && session.worktreeState !== "gone" && !session.reviewedSessionId;
  const isPossible: Record<SessionAction, unknown> = {
    resume: computer && offersResume && canRunAgain && nextState(state, "resumed"),
    // A shell counts as idle while a command that prints nothing runs in it.
    interrupt: computer?.online && live && (session.agent === "shell" || session.activity !== "idle"),
    stop: computer && live && !session.isStopWaiting,
    review: task?.isCurrent && !task.isClosed && nextState(state, "marked_finished"),
    close: task && nextState(state, "closed"),
    delete: computer?.online,
  };
  return (Object.keys(SESSION_ACTIONS) as SessionAction[]).filter((action) => isPossible[action]);
}

function likelyActions({ session }: Situation): SessionAction[] {
  // After a hand-back the next steps are the task's, and a teammate's work is theirs to end.
  if (session.state === "finished" || (session.isTeammates && isActive(session.state))) return [];
  return session.live ? ["stop"] : ["resume", "review", "close"];
}

/** At most two are `shown` as buttons. The others that can succeed are `inMenu`. */
export function actionsFor(situation: Situation): { shown: SessionAction[]; inMenu: SessionAction[] } {
  const possible = possibleActions(situation);
  const shown = likelyActions(situation)
    .filter((action) => possible.includes(action))
    .slice(0, 2);
  return { shown, inMenu: possible.filter((action) => !shown.includes(action)) };
}
