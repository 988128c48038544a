/** Why a session needs its user, in the words that the Inbox and a session's page share. */
import type { Prompt } from "@handback/protocol/sessions/prompts";
import { CHECK_IN_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { isOverdue } from "../../core/sessions/view-session.ts";
import { agentName } from "./session-words.ts";

export interface SessionProblem {
  tone: "warn" | "bad";
  title: string;
  text: string;
  /** It is mended by typing in the session's terminal. */
  inTerminal: boolean;
}

/** A card then says what the agent asks and takes the answer, so nothing else sends the user to the terminal. */
export function isAskedOnCard({ activity, questions }: SessionView, prompts: readonly Prompt[]): boolean {
  return prompts.length > 0 || (activity === "waiting_answer" && questions.length > 0);
}

export function problemOf(session: SessionView, now: Date): SessionProblem | null {
  const agent = agentName(session);
  const waits = (title: string, text: string): SessionProblem => ({
    tone: "warn",
    title,
    text,
    inTerminal: session.live,
  });
  if (session.state === "failed") {
    return { tone: "bad", title: `${agent} could not start`, text: session.note ?? "", inTerminal: false };
  }
  if (session.state === "stopped" && session.taskId !== null) {
    return waits(
      `${agent} stopped without handing back`,
      "Resume the session, mark it finished or close it, or start the task again.",
    );
  }
  if (session.activity === "waiting_trust") {
    return waits(
      `${agent} asks whether to trust this folder`,
      "It has not worked there before, and goes on once you have answered.",
    );
  }
  if (session.activity === "waiting_permission") {
    return waits(`${agent} is waiting for a permission`, "It goes on once you have allowed or denied what it asks.");
  }
  if (session.activity === "waiting_answer") {
    return waits(
      `${agent} has a question`,
      session.question ?? session.questions[0]?.text ?? "It goes on once you have answered.",
    );
  }
  if (isOverdue(session, now)) {
    const title = `${agent} has not checked in after ${CHECK_IN_MILLISECONDS / 1000} seconds`;
    return waits(title, "Look at its terminal: it may want you to sign in, or be showing a menu.");
  }
  return null;
}
